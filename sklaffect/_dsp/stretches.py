"""Where the speech is in a 16 kHz waveform, from the log odds of its frames."""

import numpy as np

from sklaffect._dsp.activity import HOP, RATE, speech_logits
from sklaffect._dsp.frames import count_frames
from sklaffect._dsp.pitch import track_pitch

_FRAME = HOP / RATE  # seconds
_MAYBE = -1.5  # the log odds above which frames make up a stretch
# A stretch's evidence is the sum of its positive log odds. A longer recording has more chances to fool the network,
# so it needs more, up to what one clear syllable gives.
_EVIDENCE_A_SECOND, _CLEAR_EVIDENCE = 3.0, 20.0
_LEAST_EVIDENCE, _SHARE_OF_BEST = 3.5, 0.05
_SURE, _WORD_SECONDS = 2.0, 1.2  # in a recording longer than a word, speech reaches these log odds somewhere

_UNLIKELY = -3.0  # the log odds below which not even a lone syllable is speech
_SYLLABLE_SECONDS, _SYLLABLE_DB = 0.8, 20
_VOICED_FRAMES, _WAVER = 7, 0.001  # of 10 ms, and the share by which a voice's pitch moves from one to the next


def true_runs(is_inside: np.ndarray) -> np.ndarray:
    """The start and stop of each run of True, as `(runs, 2)`."""
    padded = np.zeros(len(is_inside) + 2, bool)
    padded[1:-1] = is_inside
    return np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2)


def _smoothed(logits: np.ndarray) -> np.ndarray:
    """Their mean over 0.1 s."""
    return np.convolve(np.pad(logits, 2, constant_values=2 * _UNLIKELY), np.full(5, 1 / 5), "valid")


def _with_evidence(logits: np.ndarray) -> np.ndarray:
    """The runs of frames that have enough evidence of speech."""
    runs, seconds = true_runs(logits > _MAYBE), len(logits) * _FRAME
    if not len(runs) or (seconds > _WORD_SECONDS and _smoothed(logits).max() < _SURE):
        return runs[:0]
    evidence = np.add.reduceat(np.maximum(logits, 0), runs[:, 0])
    needed = max(_LEAST_EVIDENCE, _EVIDENCE_A_SECOND * seconds, _SHARE_OF_BEST * evidence.max())
    return runs[evidence >= min(needed, _CLEAR_EVIDENCE)]


def _wavers(waveform: np.ndarray) -> bool:
    """Whether a sound has a pitch, and one that is less steady than an instrument's."""
    track_pitch(waveform, f0 := np.empty(count_frames(len(waveform)), np.float32))
    is_voiced = (f0[1:] > 0) & (f0[:-1] > 0)
    moves = np.abs(np.diff(f0))[is_voiced] / f0[1:][is_voiced]
    return bool(len(moves) >= _VOICED_FRAMES and np.median(moves) > _WAVER)


def _lone_syllable(waveform: np.ndarray, logits: np.ndarray) -> np.ndarray:
    """The run of the recording's one short sound, if it may be a voice. The network can take a syllable for a note."""
    nothing, n_frames = np.empty((0, 2), int), len(waveform) // HOP
    smooth = _smoothed(logits)[:n_frames]
    if smooth.max() < _UNLIKELY:
        return nothing
    levels, best = waveform[: n_frames * HOP].reshape(-1, HOP).std(axis=1), smooth.argmax()
    is_heard = levels > levels[max(best - 5, 0) : best + 6].max() * 10 ** (-_SYLLABLE_DB / 20)
    start, stop = next(run for run in true_runs(is_heard | (smooth >= _UNLIKELY)) if run[1] > best)
    if is_heard.sum() * _FRAME > _SYLLABLE_SECONDS or stop - start < _VOICED_FRAMES / 2:
        return nothing
    return np.array([[start, stop + 1]]) if _wavers(waveform[start * HOP : stop * HOP]) else nothing


def speech_stretches(waveform: np.ndarray, longest_gap: float) -> np.ndarray:
    """The start and end of each stretch of speech in seconds, as `(stretches, 2)`. Shorter gaps are bridged."""
    logits = speech_logits(waveform)
    runs = _with_evidence(logits)
    spans = ((runs if len(runs) else _lone_syllable(waveform, logits)) - 0.5) * _FRAME
    is_apart = spans[1:, 0] - spans[:-1, 1] > longest_gap
    return np.column_stack(
        [np.append(spans[:1, 0], spans[1:, 0][is_apart]), np.append(spans[:-1, 1][is_apart], spans[-1:, 1])]
    )
