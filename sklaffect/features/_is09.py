"""The INTERSPEECH 2009 feature set as transformers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sklaffect._dsp.contours import FUNCTIONALS
from sklaffect._dsp.frames import FRAME, RATE
from sklaffect._dsp.is09 import FEATURE_NAMES, is09_features, sliding_is09_features
from sklaffect._utils.messages import check_seconds
from sklaffect.base import AudioExtractor, AudioSequenceExtractor
from sklaffect.features._functionals import Functionals


class IS09Features(AudioExtractor):
    """The 384 features of the INTERSPEECH 2009 Emotion Challenge, with openSMILE's column names and order.

    Twelve statistics summarise each of 16 contours (energy, MFCC 1-12, zero-crossing rate, harmonicity and F0) and
    their deltas. Audio is always analysed at 16 kHz, in 25 ms frames every 10 ms.

    Parameters
    ----------
    functionals : sequence of str, default=all twelve
        The statistics to keep, from those of `Functionals`.
    **kwargs
        The parameters of `sklaffect.base.AudioExtractor`: `preprocessor`, `sample_rate`, `max_duration`, `n_jobs`,
        `memory` and `verbose`.

    Examples
    --------
    >>> tone = np.sin(2 * np.pi * 220 * np.arange(16000) / 16000)
    >>> features = IS09Features().set_output(transform="pandas").transform([tone])
    >>> features.shape, round(features["F0_sma_amean"].item())
    ((1, 384), 220)
    """

    analysis_rate = RATE
    min_duration = FRAME / RATE
    functionals: Sequence[str] = FUNCTIONALS  # for models that were saved without them

    def __init__(self, *, functionals: Sequence[str] = FUNCTIONALS, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.functionals = functionals

    def _check_params(self) -> None:
        super()._check_params()
        Functionals(self.functionals)._check_params()

    def _kept(self, features: np.ndarray) -> np.ndarray:
        return features.reshape(-1, len(FUNCTIONALS))[:, [FUNCTIONALS.index(name) for name in self.functionals]].ravel()

    @property
    def feature_names(self) -> Sequence[str]:
        return tuple(self._kept(np.array(FEATURE_NAMES, object)))

    def _transform_clip(self, waveform: np.ndarray, sample_rate: int) -> np.ndarray:
        return self._kept(is09_features(waveform))


class SlidingIS09Features(AudioSequenceExtractor):
    """The features of `IS09Features` over a sliding window, as a sequence `(rows, 384)` for each recording.

    Row k is centred on `k * step` seconds, up to the duration inclusive, which is the clock of rating traces. Windows
    are cut short at a recording's ends. A longer window takes no longer.

    Parameters
    ----------
    window, step : float, default=4.0 and 0.04
        The length of a window, and the time between rows, in seconds.
    **kwargs
        The parameters of `sklaffect.base.AudioExtractor`. A `preprocessor` must keep the recording's length.

    Examples
    --------
    >>> SlidingIS09Features().transform([(np.ones(441000), 44100)])[0].shape
    (251, 384)
    """

    analysis_rate = RATE
    min_duration = FRAME / RATE
    feature_names = FEATURE_NAMES
    keeps_time = True

    def __init__(self, window: float = 4.0, step: float = 0.04, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.window = window
        self.step = step

    def _check_params(self) -> None:
        super()._check_params()
        check_seconds("window", self.window, 0.02, 600)
        check_seconds("step", self.step, 0.01, 10)

    def _transform_clip(self, waveform: np.ndarray, sample_rate: int) -> np.ndarray:
        return sliding_is09_features(waveform, self.window, self.step)
