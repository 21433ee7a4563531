"""Bringing recordings to one level."""

from typing import Any

import numpy as np

from sklaffect._utils.messages import check_positive
from sklaffect.base import AudioPreprocessor

_LEVEL = 0.1
# numpy never changes RandomState's stream, so a saved model always hears the same noise.
_NOISE = np.random.RandomState(0).normal(size=1 << 16).astype(np.float32)


class LevelNormalizer(AudioPreprocessor):
    """Remove each recording's DC offset and scale it to an RMS of 0.1, so that its gain has no effect.

    Silence counts towards the RMS: put a `SilenceTrimmer` first. A constant becomes zeros.

    Parameters
    ----------
    noise_db : float, default=None
        Also add a fixed white noise this many decibels below that level. It masks fainter noise, such as the rounding
        in a quiet 16-bit file, which would otherwise still tell the gain.
    **kwargs
        `sample_rate`, `max_duration` and `n_jobs`, as for `sklaffect.base.AudioPreprocessor`.

    Examples
    --------
    >>> [(waveform, rate)] = LevelNormalizer().transform([np.array([3.0, 1.0, 3.0, 1.0])])
    >>> waveform
    array([ 0.1, -0.1,  0.1, -0.1], dtype=float32)
    """

    def __init__(self, *, noise_db: float | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.noise_db = noise_db

    def _check_params(self) -> None:
        super()._check_params()
        if self.noise_db is not None:
            check_positive("noise_db", self.noise_db)

    def _transform_clip(self, waveform: np.ndarray, sample_rate: int) -> np.ndarray:
        centred = waveform - np.float32(waveform.mean(dtype=np.float64))
        power = np.einsum("i,i", centred, centred, dtype=np.float64) / len(centred)
        if power > 1e-30:
            centred *= np.float32(_LEVEL / np.sqrt(power))
        if self.noise_db is not None:
            noise = _NOISE[: len(centred)] * np.float32(_LEVEL * 10 ** (-self.noise_db / 20))
            for start in range(0, len(centred), len(noise)):
                centred[start : start + len(noise)] += noise[: len(centred) - start]
        return centred
