"""Pictures from a video, one at a time."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from av.stream import Disposition

from sklaffect._utils.files import StrPath
from sklaffect._utils.messages import check_positive
from sklaffect._utils.remarks import Remarks, collect_remarks, warn_of
from sklaffect.exceptions import ImageError
from sklaffect.io._container import MAX_DURATION, check_duration, open_track, timed_frames
from sklaffect.io._images import IMAGE_EXTENSIONS

FRAME_STEP = 0.2  # seconds
_EXTENSIONS = "3gp avi flv m2ts m4v mkv mov mp4 mpeg mpg mts mxf ogv vob webm wmv"
VIDEO_EXTENSIONS = frozenset(f".{extension}" for extension in _EXTENSIONS.split())


def is_video(path: StrPath) -> bool:
    """Whether a file is a video: by its extension where that tells, and else by what is in it."""
    extension = Path(path).suffix.lower()
    if extension in VIDEO_EXTENSIONS | IMAGE_EXTENSIONS:
        return extension in VIDEO_EXTENSIONS
    try:
        with open_track(path, "video", np.inf) as track:
            kind = track.container.format.name
            # FFmpeg also takes a photo, an album's cover and even text for video.
            is_still = kind.endswith("_pipe") or kind in ("image2", "tty")
            return not is_still and Disposition.attached_pic not in track.stream.disposition
    except ValueError:
        return False


def _as_shown(frame: Any, pixel_aspect: float) -> np.ndarray:
    """A frame with square pixels, turned and mirrored as its display matrix says."""
    pixels = frame.to_ndarray(format="rgb24", width=max(round(frame.width * pixel_aspect), 1))
    if (side_data := frame.side_data.get("DISPLAYMATRIX")) is None:
        return pixels
    # The matrix takes the point (x, y) to (a x + c y, b x + d y).
    (a, b), (c, d) = np.frombuffer(side_data, np.int32).reshape(3, 3)[:2, :2].tolist()
    if abs(b) > abs(a):
        pixels, a, d = pixels.swapaxes(0, 1), c, b
    return pixels[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]


def _sampled(path: StrPath, step: float, max_duration: float) -> Iterator[tuple[float, np.ndarray]]:
    with open_track(path, "video", max_duration) as track:
        pixel_aspect = float(track.stream.sample_aspect_ratio or 1)
        if not 0.1 <= pixel_aspect <= 10:
            pixel_aspect = 1
        due = 0
        for time, frame, _ in timed_frames(track):
            check_duration(time, max_duration)
            if (slot := int((time + 1e-3) / step)) >= due:  # containers round their times to a millisecond
                due = slot + 1
                yield round(time, 6), _as_shown(frame, pixel_aspect)
        if not due:
            raise ValueError("it has no frames. Copy or record it again.")


def read_frames(
    path: StrPath, step: float = FRAME_STEP, *, max_duration: float = MAX_DURATION
) -> Iterator[tuple[float, np.ndarray]]:
    """Yield a video's first frame in every `step` seconds, as its time and uint8 `(height, width, 3)`.

    Frames are as a player shows them, and their times are on the clock of the file's sound.

    Raises
    ------
    ImageError
        If the file is missing, not a video, or longer than `max_duration` seconds.

    Warns
    -----
    DamagedFileWarning
        After the last frame, if some could not be decoded.
    """
    check_positive("step", step)
    frames = _sampled(path, step, max_duration)
    all_remarks: Remarks = {}
    while True:
        try:
            with collect_remarks() as remarks:  # and not while the caller has the frame
                timed = next(frames, None)
        except ValueError as error:
            raise ImageError([f"{path}: {error}"]) from None
        all_remarks = remarks | all_remarks
        if timed is None:
            break
        yield timed
    warn_of([(0, str(path), all_remarks)])
