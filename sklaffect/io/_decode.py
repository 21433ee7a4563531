"""A file's sound, a block at a time."""

from collections.abc import Iterator
from itertools import groupby

import av
import numpy as np

from sklaffect._utils.files import StrPath
from sklaffect._utils.remarks import remark
from sklaffect.exceptions import DamagedFileWarning
from sklaffect.io._container import check_duration, open_track, timed_frames

_BLOCK = 1 << 15
# Seconds by which a timestamp may be late and still follow on: containers round them, and recorders' clocks jitter.
_JITTER, _ROUNDING = 0.04, 0.002
_VORBIS_JITTER = 1024  # samples, since its timestamps are off by up to half a long block
_AUDIBLE_HOLE = 0.25
_GAPLESS = ("flac", "ogg")  # formats that count samples, in which any hole is damage


def _drain(fifo: av.AudioFifo) -> Iterator[tuple[np.ndarray, int]]:
    if fifo.samples and (frame := fifo.read()) is not None:
        samples = frame.to_ndarray()
        yield (samples.T if frame.format.is_planar else samples.reshape(frame.samples, -1)), frame.sample_rate


def _form(timed: tuple[float, av.AudioFrame, bool]) -> tuple[int, int]:
    return timed[1].sample_rate, timed[1].layout.nb_channels


def decode(path: StrPath, max_duration: float) -> Iterator[tuple[np.ndarray, int]]:
    """Yield `(samples, channels)` blocks in the file's own number type, each with its rate.

    Where the sound starts late or has a hole, there are zeros.
    """
    with open_track(path, "audio", max_duration) as track:
        seconds, harmless_hole = 0.0, 0 if track.container.format.name in _GAPLESS else _AUDIBLE_HOLE
        # Joined recordings can change their rate or channels partway.
        for (rate, n_channels), run in groupby(timed_frames(track), _form):
            fifo = av.AudioFifo()
            jitter = max(_JITTER, _VORBIS_JITTER / rate if track.decoder.name == "vorbis" else 0)
            for time, frame, follows_damage in run:
                if time - seconds > (_ROUNDING if follows_damage else jitter):
                    check_duration(time, max_duration)
                    if seconds and time - seconds > harmless_hole:
                        remark(DamagedFileWarning, f"from {seconds:.2f} to {time:.2f} s")
                    yield from _drain(fifo)
                    for missing in range(round((time - seconds) * rate), 0, -_BLOCK):
                        yield np.zeros((min(missing, _BLOCK), n_channels), np.float32), rate
                    seconds = time
                seconds += frame.samples / rate
                frame.pts = None
                fifo.write(frame)
                if fifo.samples >= _BLOCK:
                    yield from _drain(fifo)
            yield from _drain(fifo)
