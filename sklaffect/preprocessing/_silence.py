"""Removing the silence around a sound."""

from typing import Any

import numpy as np

from sklaffect._utils.jit import compiled_in_order
from sklaffect._utils.messages import check_positive
from sklaffect.base import AudioPreprocessor

_WINDOW = 0.02


@compiled_in_order
def _scan(waveform: np.ndarray, window: int, threshold: float, hold: int) -> tuple[int, float]:
    """Slide a window along, and find where its level first stays over `threshold` for `hold` samples.

    Returns that sample (or -1) and the highest level so far. The level is `window ** 2` times the variance. Moving
    one sample at a time, from zeros, gives the same cut however much silence comes before.
    """
    total = squares = highest = 0.0
    run = 0
    for t in range(len(waveform)):
        entering = np.float64(waveform[t])
        leaving = np.float64(waveform[t - window]) if t >= window else 0.0
        total += entering - leaving
        squares += entering * entering - leaving * leaving
        level = window * squares - total * total
        highest = max(highest, level)
        run = run + 1 if level > threshold else 0
        if run >= hold:
            return t + 1 - run, highest
    return -1, highest


def sounding_span(waveform: np.ndarray, rate: int, top_db: float, min_sound: float) -> tuple[int, int]:
    """The first and last lasting sound within `top_db` of the loudest, in samples, or else the whole waveform."""
    window = round(_WINDOW * rate)
    hold = window + round(min_sound * rate)  # a sound stays in the window for a window's length
    threshold = _scan(waveform, window, np.inf, hold)[1] * 10 ** (-top_db / 10)
    start, after = (_scan(samples, window, threshold, hold)[0] for samples in (waveform, waveform[::-1]))
    stop = len(waveform) - after
    return (0, len(waveform)) if min(start, after) < 0 or stop - start < hold - window else (start, stop)


class SilenceTrimmer(AudioPreprocessor):
    """Cut the silence before and after the sound in each recording. Pauses within it stay.

    The cut doesn't depend on the gain, on a DC offset or on how long the silence is. A recording with no lasting
    sound is left whole. It goes by level alone, so it suits sounds of any kind. For speech, use `SpeechDetector`.

    Parameters
    ----------
    top_db : float, default=30
        Sound is whatever is within this many decibels of the loudest 20 ms.
    min_sound : float, default=0.05
        Sounds shorter than this many seconds, such as clicks, count as silence.
    **kwargs
        `sample_rate`, `max_duration` and `n_jobs`, as for `sklaffect.base.AudioPreprocessor`.

    Examples
    --------
    >>> padded = np.pad(np.cos(np.arange(8000)), 16000)
    >>> [(waveform, rate)] = SilenceTrimmer().transform([padded])
    >>> len(waveform) / rate
    0.5
    """

    def __init__(self, *, top_db: float = 30.0, min_sound: float = 0.05, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.top_db = top_db
        self.min_sound = min_sound

    def _check_params(self) -> None:
        super()._check_params()
        check_positive("top_db", self.top_db)
        check_positive("min_sound", self.min_sound)

    def _transform_clip(self, waveform: np.ndarray, sample_rate: int) -> np.ndarray:
        start, stop = sounding_span(waveform, sample_rate, self.top_db, self.min_sound)
        return waveform[start:stop]
