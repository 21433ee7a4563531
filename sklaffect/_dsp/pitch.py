"""Pitch by window-corrected autocorrelation and a best path through each frame's candidates.

The method is that of Boersma (1993), "Accurate short-term analysis of the fundamental frequency and the
harmonics-to-noise ratio of a sampled sound", run at 8 kHz.
"""

import numpy as np

from sklaffect._dsp.fft import N_FFT, PLAN, autocorrelation, new_buffer, power_spectrum
from sklaffect._dsp.frames import FRAME, HOP, MAX_F0, RATE, copy_span, whole_blocks
from sklaffect._dsp.lanes import LANES, gather, load, select, splat, sqrt, store
from sklaffect._utils.jit import compiled_in_order

MIN_F0 = 60
_RATE, _HOP = RATE // 2, HOP // 2
_MIN_LAG, _MAX_LAG = _RATE // MAX_F0, _RATE // MIN_F0
_LENGTH = 376  # 47 ms: the most that leaves the longest lag clear of the FFT's wrap-around
_CANDIDATES = 4

_VOICING_THRESHOLD = 0.5
_SILENCE_THRESHOLD = 0.04
_OCTAVE_COST = 0.02
_JUMP_COST = 0.35
_SWITCH_COST = 0.14

_WINDOW = np.hanning(_LENGTH + 2)[1:-1].astype(np.float32)
_WINDOW_LAGS = np.correlate(_WINDOW, _WINDOW, "full")[_LENGTH - 1 :]
_CORRECTION = _WINDOW_LAGS[0] / _WINDOW_LAGS[: _MAX_LAG + 2]
_OCTAVES = np.log2(np.maximum(np.arange(_MAX_LAG + 2), 1) / _MAX_LAG).astype(np.float32)
# Power gains that keep the low harmonics. Above them, noise and formants blur the peaks; below is rumble.
_HERTZ = np.abs(np.fft.fftfreq(N_FFT, 1 / _RATE))
_PASSBAND = (np.clip(_HERTZ / MIN_F0, 0, 1) ** 4 / (1 + (_HERTZ / 1200) ** 4)).astype(np.float32)


@compiled_in_order
def _window_frames(span: np.ndarray, halved: np.ndarray, frames: np.ndarray) -> None:
    """Halve the rate, then centre and window eight frames."""
    for i in range(len(halved)):
        halved[i] = span[2 * i] + span[2 * i + 1] + span[2 * i + 1] + span[2 * i + 2]
    # Measuring from the first sample keeps a constant exactly silent.
    first, total = gather(halved, 0, _HOP), splat(0.0)
    for i in range(_LENGTH):
        sample = gather(halved, i, _HOP) - first
        store(frames, i, sample)
        total = total + sample
    mean = total / splat(_LENGTH)
    for i in range(_LENGTH):
        store(frames, i, (load(frames, i) - mean) * splat(_WINDOW[i]))
    for i in range(_LENGTH, N_FFT):
        store(frames, i, splat(0.0))


@compiled_in_order
def _keep_best_peaks(lags: np.ndarray, work: np.ndarray, best: np.ndarray) -> None:
    """Fill `best` with the strengths of the highest peaks in falling order, and then with their lags."""
    zero, one, half = splat(0.0), splat(1.0), splat(0.5)
    for lag in range(_MAX_LAG + 2):
        store(lags, lag, load(lags, lag) * splat(_CORRECTION[lag]))
    # Two neighbouring lags hold one peak at most, so they are taken in pairs.
    for lag in range(_MIN_LAG, _MAX_LAG, 2):
        a, b, c, d = load(lags, lag - 1), load(lags, lag), load(lags, lag + 1), load(lags, lag + 2)
        later = b < c
        left, centre, right = select(later, b, a), max(b, c), select(later, d, c)
        is_peak = (left < centre) * (one - (centre < right))
        # The top of the parabola through the three points.
        slope = half * (right - left) * is_peak
        shift = slope / max(centre + centre - left - right, splat(1e-9))
        height = centre + half * slope * shift
        height = height - splat(2.0) * max(height - one, zero)  # above 1 is a swell in level, not periodicity
        store(work, lag, (height - splat(_OCTAVE_COST) * splat(_OCTAVES[lag])) * is_peak)
        store(work, lag + 1, splat(lag) + later + shift)
    ceiling = splat(np.inf)
    for rank in range(_CANDIDATES):
        strength, position = zero, splat(_MAX_LAG)
        for lag in range(_MIN_LAG, _MAX_LAG, 2):
            other = select(load(work, lag) < ceiling, load(work, lag), zero)
            strength, position = max(other, strength), select(strength < other, load(work, lag + 1), position)
        store(best, rank, strength)
        store(best, _CANDIDATES + rank, position)
        ceiling = strength


@compiled_in_order
def _find_candidates(waveform: np.ndarray, plan: np.ndarray, out: np.ndarray) -> None:
    """Write the candidates' strengths, their lags and the level to the rows of `out`."""
    n_blocks = out.shape[1] // LANES
    frames, work, best = new_buffer(N_FFT), new_buffer(N_FFT), new_buffer(2 * _CANDIDATES)
    halved = np.zeros((LANES - 1) * _HOP + _LENGTH, np.float32)
    span = np.zeros(2 * len(halved) + 1, np.float32)
    for block in range(n_blocks):
        copy_span(waveform, block * LANES * HOP + FRAME // 2 - _LENGTH, span)
        _window_frames(span, halved, frames)
        power_spectrum(frames, work, plan)
        for k in range(N_FFT):
            store(frames, k, load(frames, k) * splat(_PASSBAND[k]))
        store(out, 2 * _CANDIDATES * n_blocks + block, sqrt(autocorrelation(frames, work, plan)))
        _keep_best_peaks(frames, work, best)
        for row in range(2 * _CANDIDATES):
            store(out, row * n_blocks + block, load(best, row))


@compiled_in_order
def _best_path(found: np.ndarray, octaves: np.ndarray, came_from: np.ndarray, f0: np.ndarray) -> None:
    """Viterbi search through each frame's candidates and one more state, "unvoiced"."""
    unvoiced, level, loudest = _CANDIDATES, found[-1], 1e-30
    for t in range(len(f0)):
        loudest = max(loudest, level[t])
    quiet = loudest * _SILENCE_THRESHOLD / (1 + _VOICING_THRESHOLD)
    scores = np.zeros((2, unvoiced + 1), np.float32)
    for t in range(len(f0)):
        now, before = t & 1, 1 - (t & 1)
        for state in range(unvoiced + 1):
            top, origin = np.float32(-np.inf), 0
            for source in range(unvoiced + 1):
                if state == unvoiced or source == unvoiced:
                    cost = np.float32(_SWITCH_COST * (state != source))
                else:
                    cost = np.float32(_JUMP_COST) * abs(octaves[state, t] - octaves[source, max(t - 1, 0)])
                # Relative to one state, so that float32 stays exact enough over hours.
                score = scores[before, source] - scores[before, unvoiced] - cost
                if score > top:
                    top, origin = score, source
            strength = found[state, t] if state != unvoiced else _VOICING_THRESHOLD + max(0.0, 2 - level[t] / quiet)
            scores[now, state], came_from[t, state] = top + strength, origin
    last, state = (len(f0) - 1) & 1, unvoiced
    for other in range(unvoiced):
        if scores[last, other] > scores[last, state]:
            state = other
    for t in range(len(f0) - 1, -1, -1):
        f0[t] = 0.0 if state == unvoiced else _RATE / found[_CANDIDATES + state, t]
        state = came_from[t, state]


def track_pitch(waveform: np.ndarray, f0: np.ndarray) -> None:
    """Fill `f0` with the pitch in hertz at the centre of each frame of a 16 kHz waveform, and 0 where unvoiced."""
    found = np.empty((2 * _CANDIDATES + 1, whole_blocks(len(f0))), np.float32)
    _find_candidates(waveform, PLAN, found)
    _best_path(found, np.log2(found[_CANDIDATES:-1]), np.empty((len(f0), _CANDIDATES + 1), np.uint8), f0)
