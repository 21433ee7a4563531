"""The base of transformers of pictures."""

from abc import abstractmethod
from typing import Any

from PIL import Image

from sklaffect.base._media import MediaTransformer
from sklaffect.base._sequences import SequenceOutput
from sklaffect.exceptions import ImageError
from sklaffect.io import as_images
from sklaffect.io._images import read_picture


class ImageTransformer(SequenceOutput, MediaTransformer):
    """A transformer that treats each picture on its own.

    A subclass writes `_transform_picture(picture)`, and `_join(results)` to make the output of them. Its constructor
    may offer `n_jobs` and `verbose`.
    """

    media, _error, _together = "image", ImageError, 256

    @abstractmethod
    def _transform_picture(self, picture: Image.Image) -> Any:
        """The result for one upright picture in the mode L or RGB, which must not be changed in place."""

    def _items(self, X: Any) -> list[Any]:
        return as_images(X)

    def _compute(self, item: Any) -> Any:
        return self._transform_picture(read_picture(item))
