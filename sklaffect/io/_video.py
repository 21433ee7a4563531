"""Pictures from a video, one at a time."""

from collections.abc import Iterator

import numpy as np

from sklaffect._utils.files import StrPath
from sklaffect._utils.messages import check_positive
from sklaffect.exceptions import ImageError
from sklaffect.io._audio import MAX_DURATION
from sklaffect.io._decode import check_duration, open_media

FRAME_STEP = 0.2  # seconds
VIDEO_EXTENSIONS = frozenset(f".{name}" for name in "3gp avi flv m4v mkv mov mp4 mpeg mpg ogv webm wmv".split())  # noqa: SIM905


def read_frames(
    path: StrPath, step: float = FRAME_STEP, *, max_duration: float = MAX_DURATION
) -> Iterator[tuple[float, np.ndarray]]:
    """Yield a video's first frame in every `step` seconds, as its time and upright uint8 `(height, width, 3)`.

    Raises
    ------
    ImageError
        If the file is missing, damaged, not a video, or longer than `max_duration` seconds.
    """
    check_positive("step", step)
    try:
        with open_media(path, "video", max_duration) as (container, stream):
            start, due = None, 0
            for number, frame in enumerate(container.decode(stream)):
                time = number / float(stream.guessed_rate or 25) if frame.time is None else frame.time
                time -= (start := time if start is None else start)
                check_duration(time, max_duration)
                if (slot := int((time + 1e-3) / step)) >= due:  # containers round their times to a millisecond
                    due = slot + 1
                    yield round(time, 6), np.rot90(frame.to_ndarray(format="rgb24"), round(frame.rotation / 90))
            if start is None:
                raise ValueError("it has no frames. Copy or record it again.")
    except ValueError as error:
        raise ImageError([f"{path}: {error}"]) from None
