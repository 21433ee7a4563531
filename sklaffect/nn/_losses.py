"""Losses on `(batch, frames, dimensions)`, in which a NaN target is a gap. Each is a mean over the dimensions."""

import torch
from torch import Tensor, nn


class _MaskedMeans:
    """Means over the rated frames of a whole batch."""

    def __init__(self, target: Tensor) -> None:
        self.is_rated = ~target.flatten(0, -2).isnan()
        self.counts = self.is_rated.sum(dim=0).clamp_min(1)

    def __call__(self, values: Tensor) -> Tensor:
        return torch.where(self.is_rated, values.flatten(0, -2), 0).sum(dim=0) / self.counts


class RMSELoss(nn.Module):
    """The root of the mean squared error."""

    def forward(self, input: Tensor, target: Tensor) -> Tensor:
        return (_MaskedMeans(target)((input - target.nan_to_num()).square()) + 1e-12).sqrt().mean()


class CCCLoss(nn.Module):
    """1 minus the concordance correlation, with the batch's sequences joined."""

    def forward(self, input: Tensor, target: Tensor) -> Tensor:
        mean, target = _MaskedMeans(target), target.nan_to_num()
        spread = mean(input.square() + target.square()) - 2 * mean(input) * mean(target)
        return (mean((input - target).square()) / (spread + 1e-6)).mean()
