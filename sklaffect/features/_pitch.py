"""How high a voice is."""

import numpy as np

from sklaffect._dsp.frames import FRAME, RATE, count_frames
from sklaffect._dsp.pitch import track_pitch
from sklaffect.base import AudioExtractor


class MedianPitch(AudioExtractor):
    """Two columns: the median F0 of the voiced frames in hertz, or 0 without any, and the share that is voiced.

    The parameters are those of `sklaffect.base.AudioExtractor`.

    Examples
    --------
    >>> MedianPitch().transform([np.sin(2 * np.pi * 220 * np.arange(16000) / 16000)]).round()
    array([[220.,   1.]], dtype=float32)
    """

    analysis_rate = RATE
    min_duration = FRAME / RATE
    feature_names = ("pitch", "voiced")

    def _transform_clip(self, waveform: np.ndarray, sample_rate: int) -> np.ndarray:
        track_pitch(waveform, f0 := np.empty(count_frames(len(waveform)), np.float32))
        return np.array([np.median(f0[f0 > 0]) if f0.any() else 0, np.mean(f0 > 0)])
