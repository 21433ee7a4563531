"""How the learning rate changes during training."""

import math
from collections.abc import Callable
from typing import Any

import torch

SCHEDULES = ("constant", "cosine", "one-cycle")
_RISE = 0.1  # the share of one cycle


def _scale_rate(optimizer: torch.optim.Optimizer, share: float) -> None:
    for group in optimizer.param_groups:
        group["lr"] = group.setdefault("peak_lr", group["lr"]) * share


def scheduled(
    step: Callable[[Any], Any], schedule: str, optimizer: torch.optim.Optimizer, epoch: int, epochs: int, n_batches: int
) -> Callable[[Any], Any]:
    """Set the rate for an epoch, and give the training `step` to use in it."""
    if schedule == "cosine":
        _scale_rate(optimizer, (1 + math.cos(math.pi * epoch / epochs)) / 2)
    if schedule != "one-cycle":
        return step
    places = ((epoch + (batch + 0.5) / n_batches) / epochs for batch in range(n_batches))

    def set_and_step(batch: Any) -> Any:
        place = next(places)
        _scale_rate(optimizer, min(place / _RISE, (1 - place) / (1 - _RISE)))
        return step(batch)

    return set_and_step
