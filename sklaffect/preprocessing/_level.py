"""Bringing recordings to one level."""

import numpy as np

from sklaffect.base import AudioPreprocessor
from sklaffect.io import MAX_DURATION

_LEVEL = 0.1


class LevelNormalizer(AudioPreprocessor):
    """Remove each recording's DC offset and scale it to an RMS of 0.1, so that its gain has no effect.

    Silence counts towards the RMS: put a `SilenceTrimmer` first. A constant becomes zeros.

    Parameters
    ----------
    sample_rate : int, default=16000
        The rate of the output, and of waveforms that come without one.
    max_duration : float, default=14400
        Longer recordings are refused, in seconds.
    n_jobs : int, default=None
        Recordings to work on at once.

    Examples
    --------
    >>> [(waveform, rate)] = LevelNormalizer().transform([np.array([3.0, 1.0, 3.0, 1.0])])
    >>> waveform
    array([ 0.1, -0.1,  0.1, -0.1], dtype=float32)
    """

    def __init__(
        self, *, sample_rate: int = 16000, max_duration: float = MAX_DURATION, n_jobs: int | None = None
    ) -> None:
        self.sample_rate = sample_rate
        self.max_duration = max_duration
        self.n_jobs = n_jobs

    def _transform_clip(self, waveform: np.ndarray, sample_rate: int) -> np.ndarray:
        centred = waveform - np.float32(waveform.mean(dtype=np.float64))
        power = np.einsum("i,i", centred, centred, dtype=np.float64) / len(centred)
        if power > 1e-30:
            centred *= np.float32(_LEVEL / np.sqrt(power))
        return centred
