"""Hiding parts of a network's training batches."""

from sklearn.base import BaseEstimator
lazy import torch
lazy from torch import Tensor

from sklaffect._utils.messages import check_positive, check_share


class FeatureMasker(BaseEstimator):
    """Random time and frequency masks, for a sequence network's `augment`. It is not a step of a Pipeline.

    Masks are drawn afresh for each training sequence in each batch, and set features to their training mean. Held-out
    and predicted sequences are never masked. A search reaches these parameters as `augment__time_masks` and so on.

    Parameters
    ----------
    time_masks, feature_masks : int, default=2
        How many runs of frames, and of features, to hide.
    time_share, feature_share : float, default=0.15
        The widest that each can be, as a share of the sequence's frames or features.
    """

    def __init__(
        self, *, time_masks: int = 2, time_share: float = 0.15, feature_masks: int = 2, feature_share: float = 0.15
    ) -> None:
        self.time_masks = time_masks
        self.time_share = time_share
        self.feature_masks = feature_masks
        self.feature_share = feature_share

    def __call__(self, x: Tensor, lengths: Tensor) -> Tensor:
        """Mask `x`, `(batch, frames, features)`, whose sequences have these `lengths`."""
        for axis in ("time", "feature"):
            check_positive(f"{axis}_masks", getattr(self, f"{axis}_masks"), whole=True, or_zero=True)
            check_share(f"{axis}_share", getattr(self, f"{axis}_share"), or_zero=True)
        frames = _kept(lengths, x.shape[1], self.time_masks, self.time_share)
        features = _kept(
            lengths.new_full(lengths.shape, x.shape[2]), x.shape[2], self.feature_masks, self.feature_share
        )
        return x * frames[:, :, None] * features[:, None, :]


def _kept(lengths: Tensor, size: int, n_masks: int, share: float) -> Tensor:
    """`(batch, size)`, with 0 in `n_masks` random runs within each length and 1 elsewhere."""
    draws, lengths = torch.rand(2, len(lengths), n_masks, 1, device=lengths.device), lengths[:, None, None]
    widths = draws[0] * share * lengths
    offsets = torch.arange(size, device=lengths.device) + 0.5 - draws[1] * (lengths - widths)
    return ((offsets < 0) | (offsets >= widths)).all(dim=1).float()
