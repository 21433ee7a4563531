"""Moving and partly hiding a network's training pictures."""

import math

from sklearn.base import BaseEstimator
lazy import torch
lazy from torch import Tensor
lazy from torch.nn import functional

from sklaffect._utils.messages import check_positive, check_share


class ImageJitter(BaseEstimator):
    """Random turns, zooms, shifts, mirrorings and blots, for a network's `augment`. A batch is resampled in one call.

    Parameters
    ----------
    rotation : float, default=6
        The largest turn, in degrees.
    zoom, shift : float, default=0.06 and 0.04
        The largest change of size and of place, as shares of the side.
    mirror : bool, default=True
        Swap left and right in half of the pictures.
    erase : float, default=0
        The share of pictures that get a blank square, with a third of their side.
    """

    def __init__(
        self, *, rotation: float = 6.0, zoom: float = 0.06, shift: float = 0.04, mirror: bool = True, erase: float = 0.0
    ) -> None:
        self.rotation = rotation
        self.zoom = zoom
        self.shift = shift
        self.mirror = mirror
        self.erase = erase

    def __call__(self, x: Tensor) -> Tensor:
        """Change each of `(batch, channels, height, width)` in its own way."""
        check_positive("rotation", self.rotation, or_zero=True)
        for name in ("zoom", "shift", "erase"):
            check_share(name, getattr(self, name), or_zero=True)
        if x.ndim != 4:
            raise ValueError("ImageJitter changes pictures, and these are not. Leave augment out.")
        draws = 2 * torch.rand(8, len(x), 1, 1, device=x.device) - 1
        angle, scale, aspect = (
            draws[0] * math.radians(self.rotation),
            (draws[1] * self.zoom).exp(),
            x.shape[2] / x.shape[3],
        )
        # Places go from -1 to 1 across a picture.
        down, across = ((2 * torch.arange(n, device=x.device) + 1) / n - 1 for n in x.shape[2:])
        down, turned = down[:, None], across * torch.where(draws[2] < 0, -1, 1) if self.mirror else across
        cosine, sine = scale * angle.cos(), scale * angle.sin()
        places = (
            cosine * turned + (2 * self.shift * draws[3] - sine * aspect * down),
            sine / aspect * turned + (2 * self.shift * draws[4] + cosine * down),
        )
        x = functional.grid_sample(x, torch.stack(places, 3), padding_mode="border", align_corners=False)
        if not self.erase:
            return x
        is_near = ((across - draws[5]).abs() < 1 / 3) & ((down - draws[6]).abs() < 1 / 3)
        return x.masked_fill((is_near & (draws[7].abs() < self.erase))[:, None], 0)
