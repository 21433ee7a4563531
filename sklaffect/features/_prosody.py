"""Melody, loudness and rhythm as a transformer."""

import numpy as np

from sklaffect._dsp.frames import FRAME, RATE
from sklaffect._dsp.prosody import FEATURE_NAMES, prosody_features
from sklaffect.base import AudioExtractor


class ProsodyFeatures(AudioExtractor):
    """199 features of melody, loudness and rhythm, which depend on neither the gain nor the length.

    - The distributions of the pitch, in semitones above 27.5 Hz, and of the level, in decibels against the mean. The
      same for their changes over 10 ms (`step`) and 50 ms (`glide`). Without voicing, the pitch's are 0.
    - How much is voiced, and in runs of what length.
    - How strongly the level in each of seven bands, and in all, beats at rates from 1 to 50 Hz.
    - The correlations over time among ten MFCC, the pitch and the voicing.

    The parameters are those of `sklaffect.base.AudioExtractor`. Give a `SpeechDetector` as `preprocessor`.

    Examples
    --------
    >>> tone = np.sin(2 * np.pi * 220 * np.arange(16000) / 16000)
    >>> round(ProsodyFeatures().set_output(transform="pandas").transform([tone])["pitch_p50"].item())
    36
    """

    analysis_rate = RATE
    min_duration = FRAME / RATE
    feature_names = FEATURE_NAMES

    def _transform_clip(self, waveform: np.ndarray, sample_rate: int) -> np.ndarray:
        return prosody_features(waveform)
