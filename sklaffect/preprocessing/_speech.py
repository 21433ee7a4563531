"""Keeping only the speech in a recording."""

from typing import Any

import numpy as np
import soxr

from sklaffect._dsp.activity import RATE
from sklaffect._dsp.stretches import speech_stretches
from sklaffect._utils.messages import check_positive
from sklaffect._utils.remarks import remark
from sklaffect.base import AudioPreprocessor
from sklaffect.exceptions import NoSpeechWarning
from sklaffect.io import MAX_DURATION
from sklaffect.io._audio import naming
from sklaffect.preprocessing._silence import sounding_span

_MIN_SOUND, _FRAME, _NEAR = 0.05, 0.02, 3.0  # seconds


def _in_front(waveform: np.ndarray, spans: list[tuple[int, int]], rate: int, decibels: float) -> np.ndarray:
    """The spans whose loudest frame is within `decibels` of that of every span near them."""
    bounds, frame = np.array(spans), round(_FRAME * rate)
    frames = (np.resize(waveform[start:stop], (max((stop - start) // frame, 1), frame)) for start, stop in spans)
    peaks = np.array([rows.std(axis=1).max() for rows in frames])
    firsts = np.searchsorted(bounds[:, 1], bounds[:, 0] - _NEAR * rate)
    lasts = np.searchsorted(bounds[:, 0], bounds[:, 1] + _NEAR * rate)
    loudest = np.array([peaks[first:last].max() for first, last in zip(firsts, lasts, strict=True)])
    return bounds[peaks >= loudest * 10 ** (-decibels / 20)]


class SpeechDetector(AudioPreprocessor):
    """Keep only the speech in each recording, wherever it lies. Room tone, hum, knocks, tones and music go.

    Whispers, shouts, sobs and single syllables are speech. A small network that comes with the package judges each
    20 ms, whatever the gain. It doesn't tell one voice from another, and doesn't remove sound from under the speech.

    A recording with no speech is only trimmed by level, and a `NoSpeechWarning` gives its row.

    Parameters
    ----------
    max_pause : float, default=0.3
        Pauses up to this many seconds are part of the speech. Longer ones are cut out.
    keep_pause : float, default=None
        A pause longer than this many seconds isn't cut out, but becomes a silence of this length.
    margin : float, default=0.02
        Seconds to add to each end of a stretch of speech, for faint consonants and breath.
    top_db : float, default=40
        The ends of each stretch are then trimmed to what is within this many decibels of its loudest 20 ms.
    background_db : float or None, default=None
        Leave out a stretch that is this many decibels fainter than another within 3 s, as the next room's voices are.
    keep_time : bool, default=False
        Silence the rest instead of cutting it, so that the speech stays on the clock of its ratings.
    sample_rate, max_duration, n_jobs
        As for `sklaffect.base.AudioPreprocessor`.

    Examples
    --------
    >>> from sklaffect.datasets import make_spoken_words
    >>> word = make_spoken_words(n_words=1, n_speakers=1, random_state=0).data[0]
    >>> hum = np.sin(np.arange(32000) / 25) / 100
    >>> [(start, end)] = SpeechDetector().find_speech(np.concatenate([hum, word, hum]))
    >>> round(start, 1), round(end, 1)
    (2.1, 2.6)
    """

    def __init__(
        self,
        *,
        max_pause: float = 0.3,
        keep_pause: float | None = None,
        margin: float = 0.02,
        top_db: float = 40.0,
        background_db: float | None = None,
        keep_time: bool = False,
        sample_rate: int = 16000,
        max_duration: float = MAX_DURATION,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(sample_rate=sample_rate, max_duration=max_duration, n_jobs=n_jobs)
        self.max_pause = max_pause
        self.keep_pause = keep_pause
        self.margin = margin
        self.top_db = top_db
        self.background_db = background_db
        self.keep_time = keep_time

    def _check_params(self) -> None:
        super()._check_params()
        check_positive("max_pause", self.max_pause, or_zero=True)
        check_positive("margin", self.margin, or_zero=True)
        check_positive("top_db", self.top_db)
        for name in ("keep_pause", "background_db"):
            if getattr(self, name) is not None:
                check_positive(name, getattr(self, name))

    def find_speech(self, clip: Any) -> list[tuple[float, float]]:
        """The start and end of each stretch of speech in one recording, in seconds. Without speech there are none."""
        self._check_params()
        with naming(clip):
            waveform = self._read(clip)
        return [(start / self._rate, stop / self._rate) for start, stop in self._spans(waveform, self._rate)]

    def _spans(self, waveform: np.ndarray, rate: int) -> list[tuple[int, int]]:
        """`find_speech`, in samples."""
        # Frames start with the sound, so that zeros around it change nothing at all.
        is_sound = waveform != 0
        offset = int(is_sound.argmax())
        sound = waveform[offset : len(waveform) - int(is_sound[::-1].argmax())]
        if len(sound) < _MIN_SOUND * rate:
            return []
        analysed = sound if rate == RATE else soxr.resample(sound, rate, RATE)
        seconds = speech_stretches(analysed, longest_gap=max(self.max_pause, 2 * self.margin))
        seconds += (-self.margin, self.margin)
        spans = []
        for start, stop in (seconds * rate).round().clip(0, len(sound)).astype(int).tolist():
            first, last = self._sounding(sound[start:stop], rate)
            spans.append((offset + start + first, offset + start + last))
        if self.background_db is None or len(spans) < 2:
            return spans
        return [(start, stop) for start, stop in _in_front(waveform, spans, rate, self.background_db).tolist()]

    def _sounding(self, stretch: np.ndarray, rate: int) -> tuple[int, int]:
        return sounding_span(stretch - stretch.mean(), rate, self.top_db, _MIN_SOUND)

    def _transform_clip(self, waveform: np.ndarray, sample_rate: int) -> np.ndarray:
        spans = self._spans(waveform, sample_rate)
        if not spans:
            remark(NoSpeechWarning)
            return waveform if self.keep_time else waveform[slice(*self._sounding(waveform, sample_rate))]
        speech = np.concatenate([waveform[start:stop] for start, stop in spans])
        silence = speech.mean(dtype=np.float64)  # zeros would make steps of a DC offset
        if self.keep_time:
            muted = np.full_like(waveform, silence)
            for start, stop in spans:
                muted[start:stop] = waveform[start:stop]
            return muted
        if self.keep_pause is None:
            return speech
        (starts, stops), length = np.transpose(spans), round(self.keep_pause * sample_rate)
        joins = np.cumsum(stops - starts)[:-1]
        return np.insert(speech, joins[starts[1:] - stops[:-1] > length].repeat(length), silence)
