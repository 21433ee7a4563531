"""One recording, in any form, to a mono float32 waveform."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np
import soxr

from sklaffect._utils.files import StrPath
from sklaffect._utils.messages import check_positive
from sklaffect.exceptions import AudioError
from sklaffect.io._clips import clip_name, has_rate, is_path
from sklaffect.io._decode import check_duration, decode

MAX_DURATION = 4 * 3600.0
_EXTENSIONS = """
    3gp aac ac3 aif aifc aiff amr au avi caf flac flv m4a m4v mka mkv mov mp2 mp3 mp4 mpeg mpg nist oga ogg ogv opus
    snd sph spx w64 wav wave weba webm wma wmv wv
"""
AUDIO_EXTENSIONS = frozenset(f".{extension}" for extension in _EXTENSIONS.split())

_MAX_CHANNELS = 32
_MIN_RATE = 1000
_MAX_SAMPLE = 2.0**32  # integer samples that were cast and never scaled still pass
_SILENT_RANGE = 4 / 2**15  # 16-bit dither stays within this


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


def _to_mono(block: np.ndarray) -> np.ndarray:
    """Average `(samples, channels)`, with integers scaled to -1..1."""
    is_float, n_channels = block.dtype.kind == "f", block.shape[1]
    if is_float and not -_MAX_SAMPLE <= float(block.min()) <= float(block.max()) <= _MAX_SAMPLE:
        raise ValueError("it has NaN, infinite or huge samples. Repair them, or leave the recording out.")
    if is_float and n_channels == 1:
        return np.ascontiguousarray(block[:, 0], np.float32)
    mono = block[:, 0].astype(np.float32)
    for channel in range(1, n_channels):
        mono += block[:, channel]
    full_scale = 1 if is_float else 2 ** (8 * block.itemsize - 1)
    if block.dtype.kind == "u":
        mono -= n_channels * full_scale
    mono *= 1 / (n_channels * full_scale)
    return mono


def _mono_blocks(clip: Any, sample_rate: int, max_duration: float) -> Iterator[tuple[np.ndarray, float]]:
    blocks = decode(clip, max_duration) if is_path(clip) else [_from_array(clip, sample_rate)]
    seconds = 0.0
    for block, rate in blocks:
        seconds += len(block) / rate
        check_duration(seconds, max_duration)
        if block.size:
            yield _to_mono(block), rate


def read_waveform(clip: Any, bare_rate: int, rate: int, max_duration: float) -> np.ndarray:
    """`load_audio`, where an array without a rate is at `bare_rate`. Its ValueErrors don't name the clip."""
    pieces = []
    for native_rate, run in groupby(_mono_blocks(clip, bare_rate, max_duration), lambda block: block[1]):
        if native_rate == rate:
            pieces += [block for block, _ in run]
        else:
            stream = soxr.ResampleStream(native_rate, rate, 1)
            pieces += [stream.resample_chunk(block) for block, _ in run]
            pieces.append(stream.resample_chunk(np.empty(0, np.float32), last=True))
    if not any(map(len, pieces)):
        raise ValueError("it has no samples. Record it again, or leave it out.")
    return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)


def load_audio(clip: Any, sample_rate: int = 16000, *, max_duration: float = MAX_DURATION) -> np.ndarray:
    """Read one recording as a mono waveform.

    Channels are averaged, and integers are scaled to -1..1. Nothing is clipped or normalised.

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

    Examples
    --------
    >>> stereo = np.full((48000, 2), 16384, dtype=np.int16)
    >>> waveform = load_audio((stereo, 48000))
    >>> waveform.shape, round(float(waveform[8000]), 3)
    ((16000,), 0.5)
    """
    check_positive("sample_rate", sample_rate, whole=True)
    check_positive("max_duration", max_duration)
    try:
        return read_waveform(clip, sample_rate, sample_rate, max_duration)
    except ValueError as error:
        raise AudioError([f"{clip_name(clip)}: {error}"]) from None


def is_silent(clip: Any) -> bool:
    """Whether a recording is digital silence, dither or a constant. Reading stops at the first sound.

    Examples
    --------
    >>> is_silent(np.zeros(16000)), is_silent(np.sin(np.arange(16000)) / 100)
    (True, False)
    """
    try:
        return all(np.ptp(block) <= _SILENT_RANGE for block, _ in _mono_blocks(clip, 16000, np.inf))
    except ValueError as error:
        raise AudioError([f"{clip_name(clip)}: {error}"]) from None


def audio_duration(path: StrPath) -> float:
    """A file's length in seconds, from its samples, since a header's can be wrong."""
    try:
        return sum(len(block) / rate for block, rate in decode(path, np.inf))
    except ValueError as error:
        raise AudioError([f"{clip_name(path)}: {error}"]) from None


def has_audio(path: StrPath) -> bool:
    """Whether a file starts with sound that can be decoded, whatever its name."""
    try:
        return any(True for _ in decode(path, np.inf))
    except ValueError:
        return False
