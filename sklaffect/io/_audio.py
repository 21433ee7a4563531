"""One recording, in any form, to a mono float32 waveform."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import groupby
from typing import Any

import numpy as np
import soxr

from sklaffect._utils.files import StrPath
from sklaffect._utils.messages import check_positive
from sklaffect._utils.remarks import collect_remarks, warn_of
from sklaffect.exceptions import AudioError
from sklaffect.io._channels import Mixer, as_floats
from sklaffect.io._clips import AlteredClip, clip_name, has_rate, is_path
from sklaffect.io._container import MAX_DURATION, check_duration
from sklaffect.io._decode import decode

_EXTENSIONS = """
    3gp aac ac3 aif aifc aiff amr au avi caf flac flv m2ts m4a m4v mka mkv mov mp2 mp3 mp4 mpeg mpg mts mxf nist oga
    ogg ogv opus snd sph spx vob w64 wav wave weba webm wma wmv wv
"""
AUDIO_EXTENSIONS = frozenset(f".{extension}" for extension in _EXTENSIONS.split())

_MAX_CHANNELS = 32
_MIN_RATE = 1000
_SILENT_RANGE = 4 / 2**15  # 16-bit dither stays within this

_last_file: ContextVar[dict[Any, np.ndarray] | None] = ContextVar("last_file", default=None)


def _from_array(clip: Any, sample_rate: int) -> tuple[np.ndarray, float]:
    samples, rate = clip if has_rate(clip) else (clip, sample_rate)
    if not _MIN_RATE <= rate < np.inf:
        raise ValueError(f"its sample rate is {rate}. Give the rate in hertz, such as 16000.")
    samples = np.asarray(samples)
    if samples.ndim == 0 or samples.dtype.kind not in "fiu":
        raise ValueError(f"it is {clip!r:.60}. Give a path, an array of samples, or (samples, rate).")
    if samples.dtype.kind != "f" and samples.dtype.name not in ("uint8", "int8", "int16", "int32"):
        raise ValueError(
            f"its samples are {samples.dtype}, which has no usual full scale. Give int16, int32 or floats."
        )
    if samples.ndim > 2 or (samples.ndim == 2 and min(samples.shape) > _MAX_CHANNELS):
        raise ValueError(f"its shape is {samples.shape}. Give (samples,), (samples, channels) or (channels, samples).")
    if samples.ndim == 1:
        return samples[:, None], rate
    return (samples.T if samples.shape[0] < samples.shape[1] else samples), rate


def _blocks(clip: Any, sample_rate: int, max_duration: float) -> Iterator[tuple[np.ndarray, float]]:
    """Float32 `(samples, channels)` blocks, each with its rate."""
    blocks = decode(clip, max_duration) if is_path(clip) else [_from_array(clip, sample_rate)]
    seconds = 0.0
    for block, rate in blocks:
        seconds += len(block) / rate
        check_duration(seconds, max_duration)
        if block.size:
            yield as_floats(block), rate


def _mix_and_resample(blocks: Iterator[tuple[np.ndarray, float]], mixer: Mixer, rate: int) -> np.ndarray:
    pieces = []
    for native_rate, run in groupby(blocks, lambda block: block[1]):
        if native_rate == rate:
            pieces += [mixer.mix(block) for block, _ in run]
        else:
            stream = soxr.ResampleStream(native_rate, rate, 1)
            pieces += [stream.resample_chunk(mixer.mix(block)) for block, _ in run]
            pieces.append(stream.resample_chunk(np.empty(0, np.float32), last=True))
    if not any(map(len, pieces)):
        raise ValueError("it has no samples. Record it again, or leave it out.")
    return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)


def read_waveform(clip: Any, bare_rate: int, rate: int, max_duration: float) -> np.ndarray:
    """`load_audio`, where an array without a rate is at `bare_rate`. Its errors and remarks don't name the clip."""
    if isinstance(clip, AlteredClip):
        return clip.alter(read_waveform(clip.original, bare_rate, rate, max_duration), rate)
    kept = _last_file.get() if is_path(clip) else None
    if kept is None:
        return _read(clip, bare_rate, rate, max_duration)
    if (key := (clip, rate, max_duration)) not in kept:
        kept.clear()
        kept[key] = _read(clip, bare_rate, rate, max_duration)
    return kept[key]


@contextmanager
def keeping_last_file() -> Iterator[None]:
    """Within this, a file that is read several times in a row is decoded once."""
    token = _last_file.set({})
    try:
        yield
    finally:
        _last_file.reset(token)


def _read(clip: Any, bare_rate: int, rate: int, max_duration: float) -> np.ndarray:
    mixer = Mixer()
    waveform = _mix_and_resample(_blocks(clip, bare_rate, max_duration), mixer, rate)
    if mixer.reweigh():
        del waveform
        waveform = _mix_and_resample(_blocks(clip, bare_rate, max_duration), mixer, rate)
    return waveform


@contextmanager
def naming(clip: Any) -> Iterator[None]:
    """Turn what goes wrong with one recording into an AudioError or a warning that has its name."""
    try:
        with collect_remarks() as remarks:
            yield
    except ValueError as error:
        raise AudioError([f"{clip_name(clip)}: {error}"]) from None
    warn_of([(0, clip_name(clip), remarks)])


def load_audio(clip: Any, sample_rate: int = 16000, *, max_duration: float = MAX_DURATION) -> np.ndarray:
    """Read one recording as a mono waveform.

    Channels are averaged, with any inverted one turned over, and any dead one not counted. Integers are scaled to
    -1..1. Nothing is clipped or normalised. A file's sound stays at its own times.

    Parameters
    ----------
    clip : path, array or (array, rate)
        A sound or video file, or samples shaped (n,), (n, channels) or (channels, n).
    sample_rate : int, default=16000
        The rate of the result, and of an array that comes without one.
    max_duration : float, default=14400
        Longer recordings are refused, in seconds.

    Returns
    -------
    waveform : float32 array of shape (n,)
        It may share memory with an array that needed no conversion.

    Raises
    ------
    AudioError
        If the recording is missing, empty, not audio, too long, or has NaN samples.

    Warns
    -----
    DamagedFileWarning
        If some of a file's sound is lost.

    Examples
    --------
    >>> stereo = np.full((48000, 2), 16384, dtype=np.int16)
    >>> waveform = load_audio((stereo, 48000))
    >>> waveform.shape, round(float(waveform[8000]), 3)
    ((16000,), 0.5)
    """
    check_positive("sample_rate", sample_rate, whole=True)
    check_positive("max_duration", max_duration)
    with naming(clip):
        return read_waveform(clip, sample_rate, sample_rate, max_duration)


def is_silent(clip: Any) -> bool:
    """Whether a recording is digital silence, dither or a constant. Reading stops at the first sound.

    Examples
    --------
    >>> is_silent(np.zeros(16000)), is_silent(np.sin(np.arange(16000)) / 100)
    (True, False)
    """
    with naming(clip):
        return all(np.ptp(block, axis=0).max() <= _SILENT_RANGE for block, _ in _blocks(clip, 16000, np.inf))


def audio_duration(path: StrPath) -> float:
    """A file's length in seconds, from its samples, since a header's can be wrong."""
    with naming(path):
        return sum(len(block) / rate for block, rate in decode(path, np.inf))


def has_audio(path: StrPath) -> bool:
    """Whether a file starts with sound that can be decoded, whatever its name."""
    try:
        return any(True for _ in decode(path, np.inf))
    except ValueError:
        return False
