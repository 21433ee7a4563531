"""The default face detector."""

import threading
from typing import Any

import numpy as np
from PIL import Image
from sklearn.base import BaseEstimator

from sklaffect._utils.messages import check_positive
from sklaffect.exceptions import MissingExtraError

# FER2013's frame around a face, in sides of dlib's box: the medians over 111 of its training faces.
_SIDE, _RISE = 1.16, 0.083
_SECOND_LOOKS = (88, 94, 100)  # sides in pixels, which span one step of dlib's pyramid

_local = threading.local()  # a detector keeps its last picture, so threads can't share one


def _detect(picture: Image.Image, threshold: float) -> np.ndarray:
    """The middle and side `(faces, 3)` of each face."""
    if not hasattr(_local, "detector"):
        try:
            import dlib
        except ImportError:
            raise MissingExtraError("Finding faces needs dlib. Run: pip install 'sklaffect[face]'") from None
        _local.detector = dlib.get_frontal_face_detector()
    boxes = _local.detector.run(np.array(picture), 0, threshold)[0]
    return np.reshape([(box.dcenter().x, box.dcenter().y, box.width()) for box in boxes], (-1, 3))


class HOGDetector(BaseEstimator):
    """dlib's detector of upright faces, with boxes as tight as FER2013's. It needs `pip install 'sklaffect[face]'`.

    Parameters
    ----------
    resolution : int, default=1280
        The picture's longer side is brought to this, or at most doubled. A face must then be about 70 pixels wide.
    threshold : float, default=0
        Lower finds more faces, and more that aren't.
    """

    def __init__(self, *, resolution: int = 1280, threshold: float = 0.0) -> None:
        self.resolution = resolution
        self.threshold = threshold

    def __call__(self, pixels: np.ndarray) -> Any:
        """Each face's left, top, right and bottom in uint8 `(height, width, 3)`."""
        check_positive("resolution", self.resolution, whole=True)
        picture = Image.fromarray(pixels).convert("L")
        scale = min(self.resolution / max(picture.size), 2)
        resized = picture.resize((max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)))
        boxes = []
        for face in _detect(resized, self.threshold) / scale:
            x, y, side = self._look_again(picture, face)
            y, half = y - _RISE * side, _SIDE * side / 2
            boxes.append((x - half, y - half, x + half, y + half))
        return boxes

    def _look_again(self, picture: Image.Image, face: np.ndarray) -> np.ndarray:
        """dlib's boxes come in coarse steps. The mean of several, at other scales and mirrored, is steadier."""
        found, (left, top) = [face], np.round(face[:2] - 0.8 * face[2]).astype(int).tolist()
        width = round(1.6 * face[2])
        patch = picture.crop((left, top, left + width, top + width))
        for side in _SECOND_LOOKS:
            resized = patch.resize((size := round(1.6 * side), size))
            for is_mirrored in (False, True):
                view = resized.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if is_mirrored else resized
                for x, y, length in _detect(view, self.threshold - 0.3)[:1] * width / size:
                    found.append(np.array([left + (width - x if is_mirrored else x), top + y, length]))
        return np.mean([one for one in found if np.abs(one - face).max() < 0.3 * face[2]], axis=0)
