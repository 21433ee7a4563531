"""Stretching and shifting a network's training batches."""

from typing import TYPE_CHECKING

from sklearn.base import BaseEstimator

from sklaffect._utils.messages import check_positive, check_share

if TYPE_CHECKING:
    from torch import Tensor


class RandomWarp(BaseEstimator):
    """Random changes of timing, voice and channel for spectrograms of one size, for `FewShotClassifier`'s `augment`.

    They are drawn afresh for each item of each training batch. A search reaches them as `augment__time` and so on.

    Parameters
    ----------
    time : float, default=0.08
        How far the start, the middle and the end may each move, as a share of the length.
    frequency : float, default=0.03
        The same for the bands, as a longer or shorter vocal tract would move them.
    colour : float, default=0.2
        The size of a smooth random gain over the bands, in standard deviations of the features.
    """

    def __init__(self, *, time: float = 0.08, frequency: float = 0.03, colour: float = 0.2) -> None:
        self.time = time
        self.frequency = frequency
        self.colour = colour

    def __call__(self, x: "Tensor") -> "Tensor":
        """Warp `x`, `(batch, channels, frames, bands)`."""
        import torch

        check_share("time", self.time, or_zero=True)
        check_share("frequency", self.frequency, or_zero=True)
        check_positive("colour", self.colour, or_zero=True)
        if x.ndim != 4:
            raise ValueError("RandomWarp changes spectrograms or pictures, and these are vectors. Leave augment out.")
        x = _resampler(x, x.shape[2], self.time) @ x @ _resampler(x, x.shape[3], self.frequency).mT
        return x + _smooth(torch.randn(len(x), 1, 5, device=x.device) * self.colour, x.shape[3])[:, None]


def _smooth(knots: "Tensor", size: int) -> "Tensor":
    from torch.nn import functional

    return functional.interpolate(knots, size, mode="linear", align_corners=True)


def _resampler(x: "Tensor", size: int, share: float) -> "Tensor":
    """`(batch, 1, size, size)`: for each item, a matrix that interpolates an axis at randomly moved places."""
    import torch

    places = torch.arange(size, device=x.device)
    moves = _smooth((2 * torch.rand(len(x), 1, 3, device=x.device) - 1) * share * size, size)
    return (1 - ((places + moves).clamp(0, size - 1)[..., None] - places).abs()).clamp_min(0)
