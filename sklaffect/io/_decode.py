"""Decoding a file's sound, a block at a time."""

import os
from collections.abc import Iterator
from itertools import groupby

import av
import numpy as np

from sklaffect._utils.files import StrPath

_BLOCK = 1 << 15
_OPTIONS = {
    "protocol_whitelist": "none",  # a playlist must not open other files or addresses
    "max_probe_packets": "1",  # most of the time spent on a short WAV would go to probing for a hidden codec
}


def _drain(fifo: av.AudioFifo) -> np.ndarray:
    frame = fifo.read()
    assert frame is not None
    samples = frame.to_ndarray()
    return samples.T if frame.format.is_planar else samples.reshape(frame.samples, -1)


def decode(path: StrPath, max_duration: float) -> Iterator[tuple[np.ndarray, int]]:
    """Yield `(samples, channels)` blocks of the first audio stream in its own number type, each with its rate."""
    try:
        # Given a name and not a file, FFmpeg would read it as a URL.
        with open(os.path.expanduser(path), "rb", buffering=0) as file:
            if not file.read(1):
                raise ValueError("the file is empty. Copy or record it again.")
            file.seek(0)
            with av.open(file, "r", container_options=_OPTIONS) as container:
                if not container.streams.audio:
                    raise ValueError("the file has no audio stream. Give a sound file, or a video with sound.")
                check_duration((container.duration or 0) / av.time_base, max_duration)
                frames = container.decode(container.streams.audio[0])
                # Joined recordings can change their rate or channels partway.
                for (rate, _), run in groupby(frames, lambda frame: (frame.sample_rate, frame.layout.nb_channels)):
                    fifo = av.AudioFifo()
                    for frame in run:
                        frame.pts = None
                        fifo.write(frame)
                        if fifo.samples >= _BLOCK:
                            yield _drain(fifo), rate
                    if fifo.samples:
                        yield _drain(fifo), rate
    except av.FFmpegError as error:
        raise ValueError(
            f"the file is not audio, or is damaged ({error.strerror}). Give a sound file such as WAV, FLAC or MP3."
        ) from None
    except OSError as error:
        raise ValueError(f"the file can't be opened ({error.strerror}). Check the path.") from None


def check_duration(seconds: float, max_duration: float) -> None:
    """Raise if a recording is past the limit."""
    if seconds > max_duration:
        raise ValueError(
            f"it lasts {seconds:.6g} s or more, and the limit is {max_duration:.6g} s. Split it, or raise max_duration."
        )
