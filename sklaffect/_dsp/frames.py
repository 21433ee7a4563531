"""Cutting a waveform into frames, and the per-frame measures of the INTERSPEECH 2009 set other than pitch."""

import numpy as np

from sklaffect._dsp.fft import N_BINS, N_FFT, autocorrelation, new_buffer, power_spectrum
from sklaffect._dsp.lanes import LANES, gather, load, select, splat, sqrt, store
from sklaffect._dsp.mel import apply_filters
from sklaffect._utils.jit import compiled_in_order

RATE = 16000
FRAME = 400
HOP = 160
MAX_F0 = 500

_PREEMPHASIS = 0.97
_WINDOW = np.hamming(FRAME).astype(np.float32)


def count_frames(n_samples: int) -> int:
    """How many whole frames fit."""
    return (n_samples - FRAME) // HOP + 1


def whole_blocks(n_frames: int) -> int:
    """`n_frames` rounded up to the kernels' blocks of `LANES`."""
    return n_frames + -n_frames % LANES


@compiled_in_order
def copy_span(waveform: np.ndarray, start: int, out: np.ndarray) -> None:
    """Fill `out` from `waveform[start:]`, repeating the edge samples where that reaches outside."""
    if start >= 0 and start + len(out) <= len(waveform):
        inside = waveform[start:]
        for i in range(len(out)):
            out[i] = inside[i]
    else:
        for i in range(len(out)):
            out[i] = waveform[min(max(start + i, 0), len(waveform) - 1)]


@compiled_in_order
def _window_frames(span: np.ndarray, frames: np.ndarray) -> tuple:
    """Pre-emphasise and window eight frames. Returns their RMS energy, and the raw frames' zero-crossing rate."""
    zero, one = splat(0.0), splat(1.0)
    energy = crossings = zero
    before = previous = gather(span, 0, HOP)
    for i in range(FRAME):
        sample = gather(span, i, HOP)
        value = (sample - splat(_PREEMPHASIS) * previous) * splat(_WINDOW[i])
        store(frames, i, value)
        energy = energy + value * value
        if i >= 2:
            # As in openSMILE's output, a zero sample counts unless both of its neighbours are on one side.
            through_zero = select(zero < before * sample, zero, one)
            crossings = crossings + select(previous, before * previous < zero, through_zero)
        before, previous = previous, sample
    for i in range(FRAME, N_FFT):
        store(frames, i, zero)
    return sqrt(energy / splat(FRAME)), crossings / splat(FRAME)


@compiled_in_order
def _highest_peak(lags: np.ndarray) -> object:
    """The largest magnitude that the autocorrelation rises to, from the period of `MAX_F0` on."""
    first = RATE // MAX_F0 - 1
    peak, previous = splat(0.0), load(lags, first - 1) * load(lags, first - 1)
    for lag in range(first, N_FFT // 2):
        square = load(lags, lag) * load(lags, lag)
        peak, previous = max(peak, square * (previous < square)), square
    return sqrt(peak)


@compiled_in_order
def measure_frames(
    waveform: np.ndarray, plan: np.ndarray, filters: np.ndarray, edges: np.ndarray, out: np.ndarray
) -> None:
    """Write energy, zero-crossing rate, harmonicity and then each band's magnitude to the rows of `out`.

    `filters` is `(bands, N_BINS)`, non-zero within the `(bands, 2)` bin ranges of `edges`. `out` is
    `(3 + bands, frames)`, with frames a multiple of `LANES`.
    """
    n_blocks = out.shape[1] // LANES
    frames, work = new_buffer(N_FFT), new_buffer(N_FFT)
    span = np.zeros((LANES - 1) * HOP + FRAME, np.float32)
    for block in range(n_blocks):
        copy_span(waveform, block * LANES * HOP, span)
        energy, crossings = _window_frames(span, frames)
        store(out, block, energy)
        store(out, n_blocks + block, crossings)

        power_spectrum(frames, work, plan)
        for k in range(N_BINS):
            store(work, k, sqrt(load(frames, k)))
        apply_filters(work, filters, edges, out[3:], block)

        autocorrelation(frames, work, plan)
        store(out, 2 * n_blocks + block, _highest_peak(frames))
