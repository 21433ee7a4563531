"""An extractor is a list of names and one method."""

import numpy as np

from sklaffect.base import AudioExtractor

_FRAME = 512


class SpectralShape(AudioExtractor):
    """The mean and deviation, over frames, of the level and of the spectrum's centroid and flatness."""

    feature_names = tuple(f"{name}_{what}" for what in ("mean", "std") for name in ("level", "centroid", "flatness"))
    analysis_rate = 16000
    min_duration = _FRAME / analysis_rate

    def _transform_clip(self, waveform: np.ndarray, sample_rate: int) -> np.ndarray:
        frames = np.lib.stride_tricks.sliding_window_view(waveform, _FRAME)[:: _FRAME // 2]
        power = np.abs(np.fft.rfft(frames * np.hanning(_FRAME))) ** 2 + 1e-10
        level = np.log(power.mean(axis=1))
        centroid = power @ np.fft.rfftfreq(_FRAME, 1 / sample_rate) / power.sum(axis=1)
        contours = np.array([level, centroid, np.log(power).mean(axis=1) - level])
        return np.concatenate([contours.mean(axis=1), contours.std(axis=1)])
