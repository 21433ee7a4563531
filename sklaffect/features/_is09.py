"""The INTERSPEECH 2009 feature set as a transformer."""

import numpy as np

from sklaffect.base import AudioExtractor
from sklaffect.features._dsp.frames import FRAME, RATE
from sklaffect.features._dsp.is09 import FEATURE_NAMES, is09_features


class IS09Features(AudioExtractor):
    """The 384 features of the INTERSPEECH 2009 Emotion Challenge, with openSMILE's column names and order.

    Twelve statistics summarise each of 16 contours (energy, MFCC 1-12, zero-crossing rate, harmonicity and F0) and
    their deltas. Audio is always analysed at 16 kHz, in 25 ms frames every 10 ms.

    The parameters are those of `sklaffect.base.AudioExtractor`: `preprocessor`, `sample_rate`, `max_duration`,
    `n_jobs`, `memory` and `verbose`.

    Examples
    --------
    >>> tone = np.sin(2 * np.pi * 220 * np.arange(16000) / 16000)
    >>> features = IS09Features().set_output(transform="pandas").transform([tone])
    >>> features.shape, round(features["F0_sma_amean"].item())
    ((1, 384), 220)
    """

    analysis_rate = RATE
    min_duration = FRAME / RATE
    feature_names = FEATURE_NAMES

    def _transform_clip(self, waveform: np.ndarray, sample_rate: int) -> np.ndarray:
        return is09_features(waveform)
