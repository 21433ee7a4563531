"""Pictures to arrays of one size."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from sklaffect._utils.messages import check_positive
from sklaffect.base import ImageTransformer


class ImagePixels(ImageTransformer):
    """Pictures as float32 `(n, channels, height, width)` in 0..1. Each is stretched to the size, and none is cut.

    Parameters
    ----------
    size : int or (int, int), default=48
        The height and width.
    grey : bool, default=True
        Give one channel, the luma of ITU-R 601, and not red, green and blue.
    n_jobs : int, default=None
        Pictures to work on at once.
    verbose : bool, default=False
        Show a progress bar on long work.

    Examples
    --------
    >>> ImagePixels().transform([np.zeros((100, 80, 3), np.uint8), np.ones((48, 48))]).shape
    (2, 1, 48, 48)
    """

    def __init__(
        self, size: int | Sequence[int] = 48, *, grey: bool = True, n_jobs: int | None = None, verbose: bool = False
    ) -> None:
        self.size = size
        self.grey = grey
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _check_params(self) -> None:
        if np.shape(self.size) not in ((), (2,)):
            raise ValueError(f"size is {self.size!r}. Give one number of pixels, or (height, width).")
        for length in np.ravel(self.size):
            check_positive("size", length, whole=True)

    def _transform_picture(self, picture: Image.Image) -> np.ndarray:
        height, width = np.broadcast_to(self.size, 2).tolist()
        picture = picture.convert("L" if self.grey else "RGB").resize((width, height), Image.Resampling.BICUBIC)
        return np.atleast_3d(np.asarray(picture)).transpose(2, 0, 1)

    def _join(self, results: list[np.ndarray]) -> np.ndarray:
        return np.array(results) / np.float32(255)
