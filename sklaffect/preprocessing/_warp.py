"""Stretching and shifting a network's training batches."""

from sklearn.base import BaseEstimator
lazy import torch
lazy from torch import Tensor
lazy from torch.nn import functional

from sklaffect._utils.messages import check_positive, check_share


class RandomWarp(BaseEstimator):
    """Random changes of timing, voice and channel in spectrograms, for a network's `augment`.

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

    def __call__(self, x: Tensor, lengths: Tensor | None = None) -> Tensor:
        """Warp `x`: `(batch, channels, frames, bands)`, or padded `(batch, frames, bands)` with these `lengths`."""
        if lengths is not None:
            return self(x[:, None])[:, 0] * (torch.arange(x.shape[1], device=x.device) < lengths[:, None])[..., None]

        check_share("time", self.time, or_zero=True)
        check_share("frequency", self.frequency, or_zero=True)
        check_positive("colour", self.colour, or_zero=True)
        if x.ndim != 4:
            raise ValueError("RandomWarp changes spectrograms or pictures, and these are vectors. Leave augment out.")
        x = _resample(_resample(x, self.time).mT, self.frequency).mT
        return x + _smooth(torch.randn(len(x), 1, 5, device=x.device) * self.colour, x.shape[3])[:, None]


def _smooth(knots: Tensor, size: int) -> Tensor:
    return functional.interpolate(knots, size, mode="linear", align_corners=True)


def _resample(x: Tensor, share: float) -> Tensor:
    """Each item with its next-to-last axis interpolated at randomly moved places."""
    n, _, size, _ = x.shape
    moves = _smooth((2 * torch.rand(n, 1, 3, device=x.device) - 1) * share * size, size)
    places = (torch.arange(size, device=x.device) + moves).clamp(0, size - 1)[..., None]
    below, above = (x.gather(2, side.long().expand(x.shape)) for side in (places.floor(), places.ceil()))
    return below.lerp(above, places.frac())
