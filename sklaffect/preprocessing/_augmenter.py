"""Perturbing training recordings."""

import zlib
from copy import copy
from typing import Any

import numpy as np
import soxr
from sklearn.utils import check_random_state

from sklaffect.base import AudioPreprocessor

Range = tuple[float, float] | None
_LIMITS = {"speed": (0.25, 4), "snr_db": (-40, 120), "gain_db": (-80, 80)}


class Augmenter(AudioPreprocessor):
    """Change the speed of training recordings, add noise and change their gain. Other recordings pass unchanged.

    A Pipeline calls `fit_transform` on its training data, and that alone perturbs. Each recording is replaced by one
    version of itself, so the rows still match `y`. Put it before the extractor.

    Parameters
    ----------
    speed : (float, float) or None, default=(0.9, 1.1)
        The range of the playback speed, which changes tempo and pitch together. None leaves it.
    snr_db : (float, float) or None, default=(15, 40)
        The range of the ratio of the recording's power to that of the white noise that is added.
    gain_db : (float, float) or None, default=(-6, 6)
        The range of the gain. Nothing is clipped.
    probability : float, default=0.5
        The chance that a recording gets each of the three.
    random_state : int or RandomState, default=None
    **kwargs
        `sample_rate`, `max_duration` and `n_jobs`, as for `sklaffect.base.AudioPreprocessor`.

    Examples
    --------
    >>> augmenter, clips = Augmenter(speed=(2, 2), probability=1), [np.ones(16000)]
    >>> len(augmenter.fit_transform(clips)[0][0]), len(augmenter.transform(clips)[0][0])
    (8000, 16000)
    """

    _seed: int | None = None

    def __init__(
        self,
        *,
        speed: Range = (0.9, 1.1),
        snr_db: Range = (15, 40),
        gain_db: Range = (-6, 6),
        probability: float = 0.5,
        random_state: int | np.random.RandomState | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.speed = speed
        self.snr_db = snr_db
        self.gain_db = gain_db
        self.probability = probability
        self.random_state = random_state

    def _check_params(self) -> None:
        super()._check_params()
        if not 0 <= self.probability <= 1:
            raise ValueError(f"probability must be between 0 and 1, but it is {self.probability!r}.")
        for name, (least, most) in _LIMITS.items():
            span = getattr(self, name)
            if span is not None and not (np.shape(span) == (2,) and least <= span[0] <= span[1] <= most):
                raise ValueError(f"{name} must be None or (low, high) within {least} to {most}, but it is {span!r}.")

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """The recordings, perturbed."""
        perturbing = copy(self)
        perturbing._seed = check_random_state(self.random_state).randint(2**31 - 1)
        return perturbing.transform(X)

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def _transform_clip(self, waveform: np.ndarray, sample_rate: int) -> np.ndarray:
        if self._seed is None:
            return waveform
        # Seeding by content gives a recording the same draws in any worker and in any order.
        random = np.random.default_rng([self._seed, zlib.crc32(waveform.data)])
        speed, snr_db, gain_db = (
            random.uniform(*span) if span is not None and random.random() < self.probability else None
            for span in (self.speed, self.snr_db, self.gain_db)
        )
        if speed is not None and len(waveform) > speed:
            waveform = soxr.resample(waveform, sample_rate * speed, sample_rate)
        if snr_db is not None:
            waveform = waveform + random.standard_normal(len(waveform), np.float32) * (
                waveform.std() * 10 ** (-snr_db / 20)
            )
        return waveform if gain_db is None else waveform * 10 ** (gain_db / 20)
