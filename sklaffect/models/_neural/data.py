"""Datasets that hand out whole batches. A DataLoader would fetch and join them one row at a time."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import skorch
import torch
from torch import Tensor

from sklaffect._utils.runtime import has_room

Batch = tuple[Any, Tensor | None]


def count_batches(n_rows: int, batch_size: int) -> int:
    """How many batches of nearly equal size to make. None is left with one row, which would break batch norm."""
    return max(min(-(-n_rows // batch_size), n_rows // min(batch_size, 2)), 1) if batch_size > 0 else 1


def as_tensor(array: np.ndarray) -> Tensor:
    """A tensor on the same memory, unless that is read-only or out of order."""
    return torch.from_numpy(np.require(array, requirements=["C", "W"]))


class Rows(skorch.dataset.Dataset):
    """Rows of one shape. `X` and `y` are the arrays that skorch's callbacks expect."""

    def __init__(self, X: np.ndarray, y: np.ndarray | None, device: torch.device) -> None:
        super().__init__(X, y)
        self.device = device
        inputs = self._to_tensor(X)
        self.home = device if y is not None and has_room(device, inputs.nbytes) else inputs.device
        self.inputs = inputs.to(self.home)
        self.targets = None if y is None else self._to_targets(y).to(self.home)

    def _to_tensor(self, X: np.ndarray) -> Tensor:
        return as_tensor(X)

    def _to_targets(self, y: np.ndarray) -> Tensor:
        return as_tensor(y)

    def _targets(self, rows: Tensor) -> Tensor | None:
        return None if self.targets is None else self.targets.index_select(0, rows.to(self.home)).to(self.device)

    def order(self) -> np.ndarray | None:
        """The rows in the order of `batches` outside training, where that differs from their own."""
        return None

    def n_batches(self, batch_size: int) -> int:
        """How many batches a pass has in training."""
        return count_batches(len(self), batch_size)

    def batches(self, batch_size: int, *, training: bool) -> Iterator[Batch]:
        """One pass over the rows, shuffled in training."""
        n = len(self)
        rows = (torch.randperm(n) if training else torch.arange(n)).to(self.home)
        # Without gradients, a batch of four times the size takes about the same memory.
        for chosen in rows.tensor_split(count_batches(n, batch_size * (1 if training else 4))):
            yield self.inputs.index_select(0, chosen).to(self.device), self._targets(chosen)


class Epochs:
    """The batches of a dataset, drawn afresh on each pass."""

    def __init__(self, dataset: Rows, batch_size: int, *, training: bool) -> None:
        self.dataset, self.batch_size, self.training = dataset, batch_size, training

    def __iter__(self) -> Iterator[Batch]:
        return self.dataset.batches(self.batch_size, training=self.training)
