"""Opening a sound or video file, and decoding its sound a block at a time."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import Any

import av
import numpy as np

from sklaffect._utils.files import StrPath

_BLOCK = 1 << 15
_SAFE = {"protocol_whitelist": "none"}  # a playlist must not open other files or addresses
# Most of the time spent on a short WAV would go to probing for a hidden codec.
_OPTIONS = {"audio": {**_SAFE, "max_probe_packets": "1"}, "video": _SAFE}


def _drain(fifo: av.AudioFifo) -> np.ndarray:
    frame = fifo.read()
    assert frame is not None
    samples = frame.to_ndarray()
    return samples.T if frame.format.is_planar else samples.reshape(frame.samples, -1)


@contextmanager
def open_media(path: StrPath, kind: str, max_duration: float) -> Iterator[tuple[Any, Any]]:
    """A file's container and its first "audio" or "video" stream. What goes wrong within becomes a ValueError."""
    remedy = "Give a sound file such as WAV, FLAC or MP3." if kind == "audio" else "Give a video such as MP4 or WebM."
    try:
        # Given a name and not a file, FFmpeg would read it as a URL.
        with open(os.path.expanduser(path), "rb", buffering=0) as file:
            if not file.read(1):
                raise ValueError("the file is empty. Copy or record it again.")
            file.seek(0)
            with av.open(file, "r", container_options=_OPTIONS[kind]) as container:
                if not (streams := getattr(container.streams, kind)):
                    raise ValueError(f"the file has no {kind} stream. {remedy}")
                check_duration((container.duration or 0) / av.time_base, max_duration)
                yield container, streams[0]
    except av.FFmpegError as error:
        raise ValueError(f"the file is not {kind}, or is damaged ({error.strerror}). {remedy}") from None
    except OSError as error:
        raise ValueError(f"the file can't be opened ({error.strerror}). Check the path.") from None


def decode(path: StrPath, max_duration: float) -> Iterator[tuple[np.ndarray, int]]:
    """Yield `(samples, channels)` blocks of the first audio stream in its own number type, each with its rate."""
    with open_media(path, "audio", max_duration) as (container, stream):
        # Joined recordings can change their rate or channels partway.
        for (rate, _), run in groupby(container.decode(stream), lambda one: (one.sample_rate, one.layout.nb_channels)):
            fifo = av.AudioFifo()
            for frame in run:
                frame.pts = None
                fifo.write(frame)
                if fifo.samples >= _BLOCK:
                    yield _drain(fifo), rate
            if fifo.samples:
                yield _drain(fifo), rate


def check_duration(seconds: float, max_duration: float) -> None:
    """Raise if a recording is past the limit."""
    if seconds > max_duration:
        raise ValueError(
            f"it lasts {seconds:.6g} s or more, and the limit is {max_duration:.6g} s. Split it, or raise max_duration."
        )
