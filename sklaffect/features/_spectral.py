"""What MFCC and spectrograms share: frames, bands and normalisation."""

from typing import Any

import numpy as np

from sklaffect._dsp.mel import MEL_SCALES, filterbank
from sklaffect._dsp.spectra import band_levels, deltas, fft_size
from sklaffect._utils.messages import check_choice, check_positive
from sklaffect.base import AudioSequenceExtractor

_FRAME_SAMPLES = (4, 8192)


class SpectralExtractor(AudioSequenceExtractor):
    """Base of `MFCC` and `Spectrogram`. Row k is centred on `k * step` seconds, up to the duration inclusive.

    Frames have a Hann window, and are padded to a power of two.

    Parameters
    ----------
    n_mels : int, default=40
        The number of mel bands.
    frame, step : float, default=0.025 and 0.01
        The length of a frame, and the time between frames, in seconds.
    fmin, fmax : float, default=0 and None
        The range in hertz. None is half of `sample_rate`.
    mel_scale : {"slaney", "htk"}, default="slaney"
        librosa's default bands, or those of HTK and IS09.
    top_db : float or None, default=80
        Levels are floored this far below the recording's highest.
    deltas : {0, 1, 2}, default=0
        Append each feature's slope over five frames, and with 2 the slopes of those.
    normalize : {"mean", "standard"}, default=None
        Remove each feature's mean over the recording, which removes the gain and a fixed channel. "standard" also
        divides by its deviation.
    **kwargs
        The parameters of `sklaffect.base.AudioExtractor`. Audio is analysed at `sample_rate`.
    """

    def __init__(
        self,
        *,
        n_mels: int | None = 40,
        frame: float = 0.025,
        step: float = 0.01,
        fmin: float = 0.0,
        fmax: float | None = None,
        mel_scale: str = "slaney",
        top_db: float | None = 80.0,
        deltas: int = 0,
        normalize: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.n_mels = n_mels
        self.frame = frame
        self.step = step
        self.fmin = fmin
        self.fmax = fmax
        self.mel_scale = mel_scale
        self.top_db = top_db
        self.deltas = deltas
        self.normalize = normalize

    def _check_params(self) -> None:
        super()._check_params()
        for name in ("frame", "step", "n_mels", "fmax", "top_db"):
            if getattr(self, name) is not None or name in ("frame", "step"):
                check_positive(name, getattr(self, name), whole=name == "n_mels")
        check_positive("fmin", self.fmin, or_zero=True)
        check_choice("mel_scale", self.mel_scale, MEL_SCALES)
        if self.deltas not in (0, 1, 2):
            raise ValueError(f"deltas must be 0, 1 or 2, but it is {self.deltas!r}.")
        if self.normalize is not None:
            check_choice("normalize, unless it is None:", self.normalize, ("mean", "standard"))
        if not _FRAME_SAMPLES[0] <= self._frame_samples <= _FRAME_SAMPLES[1] or not 1 / self._rate <= self.step <= 10:
            raise ValueError(
                f"frame is {self.frame} and step is {self.step}. Give both in seconds, such as 0.025 and 0.01. A frame "
                f"may hold {_FRAME_SAMPLES[0]} to {_FRAME_SAMPLES[1]} samples, and a step may last up to 10 s."
            )
        if not self.fmin < (self.fmax or self._rate / 2) <= self._rate / 2:
            raise ValueError(
                f"fmin is {self.fmin} and fmax is {self.fmax}. They must rise, up to half of sample_rate, {self._rate}."
            )
        if not (weights := self._filterbank()[0]).size or not weights.any(axis=1).all():
            raise ValueError("Some bands fall between the spectrum's bins. Lower n_mels, or lengthen frame.")

    @property
    def _frame_samples(self) -> int:
        return round(self.frame * self._rate)

    def _filterbank(self) -> tuple[np.ndarray, np.ndarray]:
        limits = self.fmin, self.fmax or self._rate / 2
        return filterbank(self.n_mels, fft_size(self._frame_samples), self._rate, *limits, self.mel_scale)

    def _levels(self, waveform: np.ndarray) -> np.ndarray:
        return band_levels(
            waveform, self._frame_samples, float(self.step * self._rate), *self._filterbank(), self.top_db
        )

    def _names(self, stem: str, count: int) -> list[str]:
        return [f"{stem}{'_de' * order}[{k}]" for order in range(self.deltas + 1) for k in range(count)]

    def _finish(self, contours: np.ndarray) -> np.ndarray:
        """The sequence, with its deltas and normalised, from `(features, frames)` that may be changed in place."""
        orders = [np.ascontiguousarray(contours, np.float32)]
        for _ in range(self.deltas):
            orders.append(deltas(orders[-1]))
        contours = np.concatenate(orders) if self.deltas else orders[0]
        if self.normalize is not None:
            contours -= contours.mean(axis=1, keepdims=True, dtype=np.float64).astype(np.float32)
        if self.normalize == "standard":
            # The floor keeps the rounding in a constant contour from being blown up.
            contours /= np.maximum(np.sqrt(np.square(contours).mean(axis=1, keepdims=True)), 1e-2)
        return contours.T
