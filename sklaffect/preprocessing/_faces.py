"""Cutting faces out of photos."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from PIL import Image

from sklaffect._utils.messages import check_choice, check_positive, listing
from sklaffect.base import ImageTransformer
from sklaffect.exceptions import NoFaceWarning
from sklaffect.io import object_array
from sklaffect.io._images import read_picture
from sklaffect.preprocessing._detector import HOGDetector

Box = tuple[int, int, int, int]


class FaceCropper(ImageTransformer):
    """The largest face in each picture, as a 1-D object array of uint8 RGB pixels. There is one row for each picture.

    Parameters
    ----------
    detector : callable, default=None
        Takes uint8 `(height, width, 3)`, and gives each face's left, top, right and bottom. Its boxes must be as tight
        as the training faces are cropped. The default is `HOGDetector()`.
    margin : float, default=0
        Widen each side of a box by this share, or narrow it if negative. Boxes are always made square.
    size : int, default=96
        The crops' side in pixels. A picture that is no larger is taken for a face that is already cropped.
    missing : {"whole", "error"}, default="whole"
        Where no face is found, use the whole picture and warn, or raise `ImageError`.
    n_jobs : int, default=None
        Pictures to work on at once.
    verbose : bool, default=False
        Show a progress bar on long work.

    Examples
    --------
    >>> cropper = FaceCropper(lambda pixels: [(10, 10, 30, 30), (100, 50, 180, 130)])
    >>> [box for box, crop in cropper.find_faces(np.zeros((200, 300, 3), np.uint8))]
    [(100, 50, 180, 130), (10, 10, 30, 30)]
    """

    def __init__(
        self,
        detector: Callable[[np.ndarray], Any] | None = None,
        *,
        margin: float = 0.0,
        size: int = 96,
        missing: str = "whole",
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.detector = detector
        self.margin = margin
        self.size = size
        self.missing = missing
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _check_params(self) -> None:
        check_positive("size", self.size, whole=True)
        check_choice("missing", self.missing, ("whole", "error"))
        if not (isinstance(self.margin, int | float) and -0.5 < self.margin <= 2):
            raise ValueError(f"margin is {self.margin!r}. Give a share of the box's side, above -0.5 and up to 2.")
        if self.detector is not None and not callable(self.detector):
            raise ValueError(f"detector is {self.detector!r}. Give a function from pixels to boxes, or HOGDetector().")

    def find_faces(self, image: Any) -> list[tuple[Box, np.ndarray]]:
        """Every face in one picture, the largest first: its left, top, right and bottom, and its crop.

        A box may reach past the picture's edge. The crop repeats the edge there.
        """
        self._check_params()
        picture = read_picture(image)
        return [(box, self._crop(picture, box)) for box in self._boxes(picture)]

    def _is_cropped(self, picture: Image.Image) -> bool:
        return max(picture.size) <= self.size

    def _boxes(self, picture: Image.Image) -> list[Box]:
        if self._is_cropped(picture):
            return [(0, 0, *picture.size)]
        detector, boxes = HOGDetector() if self.detector is None else self.detector, []
        for left, top, right, bottom in detector(np.asarray(picture.convert("RGB"))):
            side = max(round((right - left + bottom - top) * (0.5 + self.margin)), 1)
            x, y = round((left + right - side) / 2), round((top + bottom - side) / 2)
            if -side < x < picture.width and -side < y < picture.height:
                boxes.append((x, y, x + side, y + side))
        return sorted(boxes, key=lambda box: (box[0] - box[2], box))

    def _crop(self, picture: Image.Image, box: Box) -> np.ndarray:
        if self._is_cropped(picture):
            return np.asarray(picture.convert("RGB"))
        left, top, right, bottom = inside = tuple(np.clip(box, 0, picture.size * 2).tolist())
        widths = [(top - box[1], box[3] - bottom), (left - box[0], box[2] - right), (0, 0)]
        pixels = np.asarray(picture.crop(inside))
        return self._shrink(Image.fromarray(np.pad(pixels, widths[: pixels.ndim], "edge")))

    def _shrink(self, picture: Image.Image) -> np.ndarray:
        return np.asarray(picture.resize((self.size, self.size), Image.Resampling.BICUBIC).convert("RGB"))

    def _transform_picture(self, picture: Image.Image) -> tuple[np.ndarray, bool]:
        if boxes := self._boxes(picture):
            return self._crop(picture, boxes[0]), True
        if self.missing == "error":
            raise ValueError("no face was found in it. Leave it out, or give missing='whole'.")
        return self._shrink(picture), False

    def _join(self, results: list[tuple[np.ndarray, bool]]) -> np.ndarray:
        if faceless := [row for row, (_, is_found) in enumerate(results) if not is_found]:
            warnings.warn(
                f"No face was found in {len(faceless)} of {len(results)} pictures, in rows {listing(faceless)}. Each "
                "is used whole, which is right only if it is a face that is already cropped.",
                NoFaceWarning,
                stacklevel=2,
            )
        return object_array(crop for crop, _ in results)
