"""Wavelet shrinkage."""

from typing import Any

import numpy as np
import pywt

from sklaffect._utils.messages import check_choice, check_positive
from sklaffect.base import AudioPreprocessor

# What share of the threshold each function takes off the coefficients that pass it, and a threshold that suits it.
_FUNCTIONS = {"soft": (1.0, 1.3), "compromise": (0.5, 2.0), "hard": (0.0, 2.8)}
_BLOCK, _QUIET_SHARE = 0.05, 0.1  # seconds, and the share of such blocks that is taken for noise alone


class WaveletDenoiser(AudioPreprocessor):
    """Reduce steady noise by zeroing small wavelet coefficients, and shrinking the others.

    Each band's noise is measured in the quietest tenth of the recording. A steady tone counts as noise too.

    Parameters
    ----------
    mode : {"compromise", "soft", "hard"}, default="compromise"
        A coefficient that passes the threshold loses half of it, all of it, or nothing.
    threshold : float, default=None
        In standard deviations of the band's noise. The default is 2, 1.3 or 2.8, for those modes in turn.
    wavelet : str, default="sym16"
        One of `pywt.wavelist(kind="discrete")`.
    level : int, default=5
        How many octaves to split off, or fewer in a very short recording.
    **kwargs
        `sample_rate`, `max_duration` and `n_jobs`, as for `sklaffect.base.AudioPreprocessor`.

    Examples
    --------
    >>> noise = np.random.default_rng(0).normal(size=16000)
    >>> [(waveform, rate)] = WaveletDenoiser().transform([noise])
    >>> bool(waveform.std() < 0.4)
    True
    """

    def __init__(
        self,
        mode: str = "compromise",
        *,
        threshold: float | None = None,
        wavelet: str = "sym16",
        level: int = 5,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.mode = mode
        self.threshold = threshold
        self.wavelet = wavelet
        self.level = level

    def _check_params(self) -> None:
        super()._check_params()
        check_choice("mode", self.mode, _FUNCTIONS)
        check_choice("wavelet", self.wavelet, pywt.wavelist(kind="discrete"))
        check_positive("level", self.level, whole=True)
        if self.threshold is not None:
            check_positive("threshold", self.threshold, or_zero=True)

    def _transform_clip(self, waveform: np.ndarray, sample_rate: int) -> np.ndarray:
        if not (level := min(self.level, pywt.dwt_max_level(len(waveform), self.wavelet))):
            return waveform
        share, usual = _FUNCTIONS[self.mode]
        bands = pywt.wavedec(np.require(waveform, requirements="W"), self.wavelet, level=level)
        for band in bands:
            noise = _noise_level(band, round(_BLOCK * sample_rate * len(band) / len(waveform)))
            limit = np.float32(noise * (usual if self.threshold is None else self.threshold))
            band[:] = np.where(np.abs(band) > limit, band - np.copysign(share * limit, band), 0)
        return pywt.waverec(bands, self.wavelet)[: len(waveform)]


def _noise_level(band: np.ndarray, block: int) -> float:
    """The deviation in the quiet blocks. Digital silence says nothing about the noise, and is left out."""
    block = min(max(block, 8), len(band))
    variances = band[: len(band) // block * block].reshape(-1, block).var(axis=1, dtype=np.float64)
    heard = variances[variances > 1e-12 * variances.max()]
    return float(np.sqrt(np.quantile(heard, _QUIET_SHARE))) if heard.size else 0.0
