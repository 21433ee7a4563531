"""Bringing recordings to one level."""

from typing import Any

import numpy as np

from sklaffect._utils.messages import check_positive, check_seconds
from sklaffect.base import AudioPreprocessor

_LEVEL = 0.1
_BLOCK = 0.01  # seconds that share one gain
# numpy never changes RandomState's stream, so a saved model always hears the same noise.
_NOISE = np.random.RandomState(0).normal(size=1 << 16).astype(np.float32)


def _level_locally(waveform: np.ndarray, rate: int, window: float) -> None:
    """Bring the RMS of the blocks that aren't silent, under a sliding Hann window, to `_LEVEL`. It works in place."""
    size = min(round(_BLOCK * rate), len(waveform))
    blocks = waveform[: len(waveform) // size * size].reshape(-1, size)
    powers = np.einsum("ij,ij->i", blocks, blocks, dtype=np.float64) / size
    is_sound = np.ptp(blocks, axis=1) > 0
    reach = round(window / _BLOCK / 2)
    total, count = (np.convolve(one, np.hanning(2 * reach + 1))[reach:-reach] for one in (powers * is_sound, is_sound))
    gains = (_LEVEL * np.sqrt(count / np.maximum(total, 1e-30)) * is_sound).astype(np.float32)
    blocks *= gains[:, None]
    waveform[blocks.size :] *= gains[-1]


class LevelNormalizer(AudioPreprocessor):
    """Remove each recording's DC offset and scale it to an RMS of 0.1, so that its gain has no effect.

    Silence counts towards the RMS: put a `SpeechDetector` first. A constant becomes zeros.

    Parameters
    ----------
    noise_db : float, default=None
        Also add a fixed white noise this many decibels below that level. It masks fainter noise, such as the rounding
        in a quiet 16-bit file, which would otherwise still tell the gain.
    window : float, default=None
        Level each moment by the sound within this many seconds around it, so that the rest of a long recording has
        no effect on it. Digital silence then doesn't count, so `SpeechDetector(keep_time=True)` can come first.
    **kwargs
        `sample_rate`, `max_duration` and `n_jobs`, as for `sklaffect.base.AudioPreprocessor`.

    Examples
    --------
    >>> [(waveform, rate)] = LevelNormalizer().transform([np.array([3.0, 1.0, 3.0, 1.0])])
    >>> waveform
    array([ 0.1, -0.1,  0.1, -0.1], dtype=float32)
    """

    window: float | None = None  # for models that were saved without one

    def __init__(self, *, noise_db: float | None = None, window: float | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.noise_db = noise_db
        self.window = window

    def _check_params(self) -> None:
        super()._check_params()
        if self.noise_db is not None:
            check_positive("noise_db", self.noise_db)
        if self.window is not None:
            check_seconds("window", self.window, 0.1, 60)

    def _transform_clip(self, waveform: np.ndarray, sample_rate: int) -> np.ndarray:
        centred = waveform - np.float32(waveform.mean(dtype=np.float64))
        power = np.einsum("i,i", centred, centred, dtype=np.float64) / len(centred)
        if power > 1e-30:
            centred *= np.float32(_LEVEL / np.sqrt(power))
            if self.window is not None:
                _level_locally(centred, sample_rate, self.window)
        if self.noise_db is not None:
            noise = _NOISE[: len(centred)] * np.float32(_LEVEL * 10 ** (-self.noise_db / 20))
            for start in range(0, len(centred), len(noise)):
                centred[start : start + len(noise)] += noise[: len(centred) - start]
        return centred
