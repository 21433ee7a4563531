"""Mel-frequency cepstral coefficients."""

from typing import Any

import numpy as np

from sklaffect._dsp.mel import apply_matrix, cepstral_matrix
from sklaffect._dsp.spectra import rasta_filter
from sklaffect._utils.messages import check_positive
from sklaffect.features._spectral import SpectralExtractor


class MFCC(SpectralExtractor):
    """Mel-frequency cepstral coefficients, as a sequence `(frames, features)` for each recording.

    At 16 kHz, the defaults equal `librosa.feature.mfcc(n_mfcc=13, n_mels=40, n_fft=512, win_length=400,
    hop_length=160)`, transposed.

    Parameters
    ----------
    n_mfcc : int, default=13
        How many coefficients, from the 0th, which is the level.
    rasta : bool, default=False
        Band-pass each coefficient over time (Hermansky and Morgan, 1994), which removes a fixed or slowly changing
        channel. The filter is meant for the default `step`.
    **kwargs
        `n_mels`, `frame`, `step`, `fmin`, `fmax`, `mel_scale`, `top_db`, `deltas` and `normalize`, as for
        `SpectralExtractor`, and the parameters of `sklaffect.base.AudioExtractor`.

    Examples
    --------
    >>> [sequence.shape for sequence in MFCC(deltas=2).transform([np.ones(16000), np.ones(8000)])]
    [(101, 39), (51, 39)]
    """

    def __init__(self, n_mfcc: int = 13, *, rasta: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.n_mfcc = n_mfcc
        self.rasta = rasta

    @property
    def feature_names(self) -> list[str]:
        return self._names("mfcc", self.n_mfcc)

    def _check_params(self) -> None:
        super()._check_params()
        check_positive("n_mfcc", self.n_mfcc, whole=True)
        if self.n_mfcc > (self.n_mels or 0):
            raise ValueError(f"n_mfcc is {self.n_mfcc} and n_mels is {self.n_mels}. Give at least as many bands.")

    def _transform_clip(self, waveform: np.ndarray, sample_rate: int) -> np.ndarray:
        levels = self._levels(waveform)
        cepstra = np.empty((self.n_mfcc, levels.shape[1]), np.float32)
        apply_matrix(cepstral_matrix(range(self.n_mfcc), self.n_mels), levels, cepstra)
        return self._finish(rasta_filter(cepstra) if self.rasta else cepstra)
