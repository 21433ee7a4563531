"""What rooms and telephones do to test recordings, which should leave their labels alone."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import soxr
from numpy.random import Generator

from sklaffect._dsp import rooms
from sklaffect._utils.estimators import last_step, media_of, predicts_traces, working_rate
from sklaffect._utils.remarks import collect_remarks
from sklaffect.io import MAX_DURATION, as_clips, object_array
from sklaffect.io._audio import read_waveform
from sklaffect.io._clips import AlteredClip, with_clips

_BEFORE, _AFTER, _PAUSE = 2.0, 1.0, 1.3  # seconds
_ROOM_TONE_DB, _NOISE_DB = 35, 15  # below the recording
_RT60, _DIRECT_DB = 0.5, 0
_N_TALKERS, _BABBLE_SECONDS = 8, 10


@dataclass(frozen=True, eq=False)
class _Room:
    """The changes, as methods from a waveform, its rate and a generator to a waveform."""

    before: float
    babble: np.ndarray
    babble_rate: int

    def apply(self, change: Callable[..., np.ndarray], waveform: np.ndarray, rate: int) -> np.ndarray:
        """`change`, with draws that depend on the recording alone."""
        return change(self, waveform, rate, np.random.default_rng(zlib.crc32(waveform.data)))

    def room_tone(self, waveform: np.ndarray, rate: int, random: Generator) -> np.ndarray:
        return _with_room_tone(waveform, {0: self.before, len(waveform): _AFTER}, rate, random)

    def pause(self, waveform: np.ndarray, rate: int, random: Generator) -> np.ndarray:
        return _with_room_tone(waveform, {_quietest_place(waveform, rate): _PAUSE}, rate, random)

    def knock(self, waveform: np.ndarray, rate: int, random: Generator) -> np.ndarray:
        """Twice as high as the recording's peak, a second before it."""
        changed, knock = _with_room_tone(waveform, {0: self.before}, rate, random), rooms.knock(rate, random)
        start = round(self.before * rate / 2)
        changed[start : start + len(knock)] += knock * np.ptp(waveform)
        return changed

    def noise(self, waveform: np.ndarray, rate: int, random: Generator) -> np.ndarray:
        return rooms.add_at(waveform, rooms.room_noise(len(waveform), rate, random), _NOISE_DB)

    def voices(self, waveform: np.ndarray, rate: int, random: Generator) -> np.ndarray:
        babble = soxr.resample(self.babble, self.babble_rate, rate)
        babble = np.resize(np.roll(babble, random.integers(len(babble))), len(waveform))
        return rooms.add_at(waveform, babble, _NOISE_DB)

    def echo(self, waveform: np.ndarray, rate: int, random: Generator) -> np.ndarray:
        return rooms.reverberate(waveform, rate, random, _RT60, _DIRECT_DB)

    def telephone(self, waveform: np.ndarray, rate: int, random: Generator) -> np.ndarray:
        return rooms.band_limit(waveform, rate)

    def quieter(self, waveform: np.ndarray, rate: int, random: Generator) -> np.ndarray:
        return waveform / 10


CHANGES = {
    "room tone around": _Room.room_tone,
    "a pause": _Room.pause,
    "a knock before": _Room.knock,
    "coloured noise": _Room.noise,
    "babble": _Room.voices,
    "echo": _Room.echo,
    "telephone band": _Room.telephone,
    "20 dB quieter": _Room.quieter,
}


def _with_room_tone(waveform: np.ndarray, gaps: dict[int, float], rate: int, random: Generator) -> np.ndarray:
    """The recording with some seconds of gap at some of its samples, and a room's faint noise throughout."""
    places = np.repeat(list(gaps), [round(seconds * rate) for seconds in gaps.values()])
    longer = np.insert(waveform, places, waveform.mean())
    level = np.float32(rooms.rms(waveform) * 10 ** (-_ROOM_TONE_DB / 20))
    return longer + rooms.room_noise(len(longer), rate, random) * level


def _quietest_place(waveform: np.ndarray, rate: int) -> int:
    """The centre of the quietest 20 ms in the middle third."""
    third, size = len(waveform) // 3, rate // 50
    frames = waveform[third : third + third // size * size].reshape(-1, size)
    return third + int((frames.std(axis=1).argmin() + 0.5) * size) if len(frames) else third


def _babble(clips: list[Any], rate: int, bare_rate: int) -> np.ndarray:
    """Recordings from across the corpus, each at one level, all playing at once. Its RMS is 1."""
    total, random = np.zeros(_BABBLE_SECONDS * rate, np.float32), np.random.default_rng(0)
    for row in np.linspace(0, len(clips) - 1, _N_TALKERS).astype(int):
        try:
            with collect_remarks():
                talker = read_waveform(clips[row], bare_rate, rate, MAX_DURATION)
        except ValueError:  # extraction reports it, with all the others
            continue
        talker = np.resize(np.roll(talker, random.integers(len(talker))), len(total))
        total += rooms.with_unit_rms(talker - talker.mean())
    return rooms.with_unit_rms(total)


def rows_before(model: Any, change: str) -> int:
    """How many rows a change adds at the start of a trace."""
    is_later = CHANGES[change] in (_Room.room_tone, _Room.knock)
    return max(round(_BEFORE / last_step(model).step), 1) * is_later


def changed_copies(model: Any, X: Any) -> dict[str, Any]:
    """`X` under each of `CHANGES`. Traces get no pause, which would move half of them off their ratings."""
    if media_of(model) != "audio":
        raise ValueError("robustness changes recordings, and this model doesn't read any. Leave it out.")
    clips, (rate, bare_rate), has_traces = as_clips(X), working_rate(model), predicts_traces(model)
    before = rows_before(model, "room tone around") * last_step(model).step if has_traces else _BEFORE
    room = _Room(before, _babble(clips, rate, bare_rate), rate)
    return {
        name: with_clips(X, object_array(AlteredClip(clip, partial(room.apply, change)) for clip in clips))
        for name, change in CHANGES.items()
        if not (has_traces and change is _Room.pause)
    }
