"""Speech-like audio from a source and a filter, for demonstrations and tests."""

from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils import Bunch, check_random_state

from sklaffect._utils.clock import count_rows
from sklaffect._utils.messages import check_positive
from sklaffect.datasets._corpus import make_corpus
from sklaffect.io import object_array

_RATE = 16000
_VOWELS = np.array([[730, 1090, 2440], [530, 1840, 2480], [270, 2290, 3010], [570, 840, 2410], [300, 870, 2240]])
_BANDWIDTHS = (90, 110, 170)


class _Style(NamedTuple):
    """A way of speaking. Each field is a base-2 logarithm relative to a plain voice, so styles add."""

    pitch: float
    melody: float
    energy: float
    tempo: float
    brightness: float
    breathiness: float


_EMOTIONS = {
    "angry": _Style(0.35, 0.5, 1.2, 0.3, 1.2, -0.5),
    "happy": _Style(0.5, 1.2, 0.6, 0.15, 0.5, 0.4),
    "neutral": _Style(0, 0, 0, 0, 0, 0),
    "sad": _Style(-0.15, -0.8, -0.9, -0.45, -0.8, 1.2),
}
_AROUSAL, _VALENCE = _Style(0.3, 0.3, 1, 0.3, 0.9, -0.4), _Style(0.1, 0.9, -0.1, 0, -0.4, 1)
_BETWEEN_SPEAKERS = _Style(0.12, 0.2, 0.4, 0.1, 0.25, 0.3)
_BETWEEN_TAKES = _Style(0.06, 0.2, 0.3, 0.07, 0.2, 0.25)


def _syllable(f0: np.ndarray, formants: np.ndarray, style: _Style, random: np.random.RandomState) -> np.ndarray:
    """A short hiss, and then a vowel at the pitch that `f0` gives for each sample."""
    from scipy.signal import lfilter  # slow to import, and the loaders don't need it

    phase = np.pi * np.cumsum(f0) / _RATE + 0.1
    # A pulse train without aliasing: the sum of all the harmonics below half the rate, in closed form.
    n_harmonics = int(_RATE / 2 / f0.max())
    pulses = (np.sin((2 * n_harmonics + 1) * phase) / np.sin(phase) - 1) / (2 * np.sqrt(n_harmonics))
    decay = np.exp(-2 * np.pi * 400 * 2**style.brightness / _RATE)
    voice = lfilter([1], [1, -decay], pulses)
    voice = voice / voice.std() + 0.08 * 2**style.breathiness * random.normal(size=len(f0))
    for formant, bandwidth in zip(formants, _BANDWIDTHS, strict=True):
        radius = np.exp(-np.pi * bandwidth / _RATE)
        voice = lfilter([1], [1, -2 * radius * np.cos(2 * np.pi * formant / _RATE), radius**2], voice)
    voice = np.diff(voice, prepend=0)  # radiation from the lips
    hiss = 0.1 * np.diff(random.normal(size=len(f0) // 4 + 1)) * np.hanning(len(f0) // 4)
    return np.concatenate([hiss, voice / voice.std() * np.hanning(len(f0)) ** 0.5])


def _utterance(
    pitch: float, tract: float, style: _Style, random: np.random.RandomState, word: Any = None
) -> np.ndarray:
    """The vowels that `word` numbers, or else eight at random."""
    vowels = _VOWELS[random.permutation(8) % len(_VOWELS) if word is None else list(word)]
    n_syllables = len(vowels)
    # The melody wanders about a line that falls through the utterance.
    octaves = style.pitch + 0.12 * 2**style.melody * random.normal(size=n_syllables + 1)
    octaves += np.linspace(0.1, -0.1, n_syllables + 1)
    pieces = [np.zeros(_RATE // 10)]
    for k, vowel in enumerate(vowels):
        length = int(_RATE * 0.15 / 2**style.tempo * random.uniform(0.75, 1.25))
        f0 = pitch * 2 ** np.linspace(octaves[k], octaves[k + 1], length)
        pieces.append(random.uniform(0.7, 1) * _syllable(f0, tract * vowel, style, random))
    waveform = 0.02 * 2**style.energy * np.concatenate([*pieces, pieces[0]])
    return (waveform + 1e-4 * random.normal(size=len(waveform))).astype(np.float32)


def _voice(speaker: int, random: np.random.RandomState) -> tuple[float, float, np.ndarray]:
    """A speaker's pitch, the scale of their formants, and their habitual style."""
    pitch, tract = (195, 1.12) if speaker % 2 else (115, 0.98)
    return pitch, tract * random.uniform(0.95, 1.05), random.normal(0, _BETWEEN_SPEAKERS)


def make_emotional_speech(
    n_speakers: int = 8, n_repeats: int = 6, *, random_state: int | np.random.RandomState | None = None
) -> Bunch:
    """Synthesise speech-like clips of about 1.5 s in four emotions: angry, happy, neutral and sad.

    Speakers and emotions differ in pitch, energy, tempo and voice quality. The clips are strings of vowels with no
    words, and a score on them says nothing about real speech.

    Parameters
    ----------
    n_speakers : int, default=8
        They have low and high voices in turn.
    n_repeats : int, default=6
        How many clips each speaker has in each emotion.
    random_state : int or RandomState, default=None

    Returns
    -------
    corpus : Bunch
        `data` is an object array of float32 waveforms at 16 kHz. `frame` has the columns audio, label and speaker.

    Examples
    --------
    >>> corpus = make_emotional_speech(n_speakers=2, n_repeats=1, random_state=0)
    >>> corpus.target[:4].tolist(), corpus.groups[-1]
    (['angry', 'happy', 'neutral', 'sad'], 's02')
    """
    check_positive("n_speakers", n_speakers, whole=True)
    check_positive("n_repeats", n_repeats, whole=True)
    random, rows = check_random_state(random_state), []
    for speaker in range(n_speakers):
        pitch, tract, habit = _voice(speaker, random)
        for label, emotion in list(_EMOTIONS.items()) * n_repeats:
            style = _Style(*(habit + random.normal(emotion, _BETWEEN_TAKES)))
            rows.append((_utterance(pitch, tract, style, random), label, f"s{speaker + 1:02}"))
    return make_corpus(pd.DataFrame(rows, columns=["audio", "label", "speaker"]))


def make_continuous_emotion(
    n_speakers: int = 6,
    duration: float = 40.0,
    *,
    lasting: bool = False,
    delay: float = 1.0,
    step: float = 0.04,
    random_state: int | np.random.RandomState | None = None,
) -> Bunch:
    """Synthesise a speech-like recording for each speaker, whose arousal and valence wander between -1 and 1.

    The voices are those of `make_emotional_speech`, and a score on them says nothing about real speech.

    Parameters
    ----------
    n_speakers : int, default=6
    duration : float, default=40.0
        Each recording runs to the end of the utterance that passes this many seconds, so their lengths differ.
    lasting : bool, default=False
        Keep each recording in one small region of arousal and valence.
    delay : float, default=1.0
        How many seconds the traces lag the voice.
    step : float, default=0.04
        The seconds between the traces' rows.
    random_state : int or RandomState, default=None

    Returns
    -------
    corpus : Bunch
        As for `load_traces`, with float32 waveforms at 16 kHz in `data`.

    Examples
    --------
    >>> corpus = make_continuous_emotion(n_speakers=2, duration=5, random_state=0)
    >>> corpus.target_names, corpus.target[0].shape == (len(corpus.data[0]) // 640 + 1, 2)
    (['arousal', 'valence'], True)
    """
    check_positive("n_speakers", n_speakers, whole=True)
    check_positive("duration", duration)
    check_positive("delay", delay, or_zero=True)
    check_positive("step", step)
    random, rows, traces = check_random_state(random_state), [], []
    for speaker in range(n_speakers):
        (pitch, tract, habit), mood, end = _voice(speaker, random), random.normal(size=2), 0.0
        home, reach = (random.normal(size=2), 0.15) if lasting else (0, 1)
        utterances, levels, centres = [], [], []
        while end < duration:
            mood = 0.6 * mood + 0.8 * random.normal(size=2)
            levels.append(np.tanh(home + reach * mood))
            utterances.append(_utterance(pitch, tract, _Style(*(habit + levels[-1] @ [_AROUSAL, _VALENCE])), random))
            centres.append(end + len(utterances[-1]) / _RATE / 2)
            end += len(utterances[-1]) / _RATE
        times = np.arange(count_rows(end, step)) * step - delay
        traces.append(np.column_stack([np.interp(times, centres, column) for column in np.transpose(levels)]))
        rows.append((np.concatenate(utterances), f"s{speaker + 1:02}"))
    corpus = make_corpus(pd.DataFrame(rows, columns=["audio", "speaker"]), target=None)
    corpus.update(target=object_array(traces), target_names=["arousal", "valence"], step=step)
    return corpus


def make_spoken_words(
    n_words: int = 30,
    n_speakers: int = 4,
    n_repeats: int = 1,
    *,
    random_state: int | np.random.RandomState | None = None,
) -> Bunch:
    """Synthesise words of three syllables, such as "sasesi", that differ in their vowels.

    The voices are those of `make_emotional_speech`, and a score on them says nothing about real speech.

    Parameters
    ----------
    n_words : int, default=30
        Up to 125.
    n_speakers, n_repeats : int, default=4 and 1
        Each speaker says each word `n_repeats` times.
    random_state : int or RandomState, default=None

    Returns
    -------
    corpus : Bunch
        `data` is an object array of float32 waveforms at 16 kHz. `frame` has the columns audio, label and speaker.

    Examples
    --------
    >>> make_spoken_words(n_words=3, n_speakers=2, random_state=0).frame.shape
    (6, 3)
    """
    for name, value in {"n_words": n_words, "n_speakers": n_speakers, "n_repeats": n_repeats}.items():
        check_positive(name, value, whole=True)
    if n_words > len(words := list(product(range(len(_VOWELS)), repeat=3))):
        raise ValueError(f"n_words is {n_words}, and there are only {len(words)} such words. Ask for fewer.")
    random, rows = check_random_state(random_state), []
    chosen = [words[number] for number in random.permutation(len(words))[:n_words]]
    for speaker in range(n_speakers):
        pitch, tract, habit = _voice(speaker, random)
        for word in chosen * n_repeats:
            waveform = _utterance(pitch, tract, _Style(*random.normal(habit, _BETWEEN_TAKES)), random, word)
            rows.append((waveform, "".join(f"s{'aeiou'[vowel]}" for vowel in word), f"s{speaker + 1:02}"))
    return make_corpus(pd.DataFrame(rows, columns=["audio", "label", "speaker"]))
