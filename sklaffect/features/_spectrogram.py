"""Spectrograms in decibels."""

from typing import Any

import numpy as np

from sklaffect._dsp.spectra import resize_rows
from sklaffect._utils.messages import check_positive
from sklaffect.features._spectral import SpectralExtractor


class Spectrogram(SpectralExtractor):
    """Power in decibels, as a sequence `(frames, bands)` for each recording.

    Parameters
    ----------
    n_mels : int or None, default=40
        The number of mel bands. None gives the linear bins from `fmin` to `fmax`.
    size : (int, int), default=None
        Stretch or shrink every spectrogram to `(frames, bands)`, as a picture. None in either place keeps that axis.
    **kwargs
        `frame`, `step`, `fmin`, `fmax`, `mel_scale`, `top_db`, `deltas` and `normalize`, as for `SpectralExtractor`,
        and the parameters of `sklaffect.base.AudioExtractor`.

    Examples
    --------
    >>> clips = [np.ones(16000), np.ones(8000)]
    >>> [sequence.shape for sequence in Spectrogram(n_mels=None).transform(clips)]
    [(101, 257), (51, 257)]
    >>> np.stack(Spectrogram(size=(64, 32)).transform(clips)).shape
    (2, 64, 32)
    """

    def __init__(
        self, n_mels: int | None = 40, *, size: tuple[int | None, int | None] | None = None, **kwargs: Any
    ) -> None:
        super().__init__(n_mels=n_mels, **kwargs)
        self.size = size

    @property
    def feature_names(self) -> list[str]:
        n_bands = (self.size and self.size[1]) or len(self._filterbank()[0])
        return self._names("bin" if self.n_mels is None else "mel", n_bands)

    def _check_params(self) -> None:
        super()._check_params()
        if self.size is not None and np.shape(np.array(self.size, object)) != (2,):
            raise ValueError(f"size must be (frames, bands), such as (128, None), but it is {self.size!r}.")
        for length in self.size or ():
            if length is not None:
                check_positive("Each length in size", length, whole=True)

    def _transform_clip(self, waveform: np.ndarray, sample_rate: int) -> np.ndarray:
        levels, (n_frames, n_bands) = self._levels(waveform), self.size or (None, None)
        if n_frames:
            levels = resize_rows(levels.T, n_frames).T
        return self._finish(resize_rows(levels, n_bands) if n_bands else levels)
