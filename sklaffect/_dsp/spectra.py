"""Band energies on a clock, and what turns them into cepstra and pictures. Arrays are `(bands, frames)`."""

from functools import lru_cache

import numpy as np

from sklaffect._dsp.contours import DELTA, filter_contours
from sklaffect._dsp.fft import make_plan, new_buffer, plan_size, power_spectrum
from sklaffect._dsp.frames import whole_blocks
from sklaffect._dsp.lanes import LANES, gather, load, splat, store
from sklaffect._dsp.mel import apply_filters
from sklaffect._utils.clock import count_rows
from sklaffect._utils.jit import compiled_in_order

RASTA_POLE = 0.98
_LEAST_POWER = 1e-10


def fft_size(frame: int) -> int:
    """The least power of two that holds a frame."""
    return 1 << (frame - 1).bit_length()


@lru_cache(16)
def _hann(frame: int) -> np.ndarray:
    return np.hanning(frame + 1)[:-1].astype(np.float32)


@compiled_in_order
def _band_powers(
    waveform: np.ndarray,
    hop: float,
    window: np.ndarray,
    plan: np.ndarray,
    filters: np.ndarray,
    edges: np.ndarray,
    out: np.ndarray,
) -> None:
    length, size = len(window), plan_size(plan)
    frames, work, pieces = new_buffer(size), new_buffer(size), np.zeros((LANES, length), np.float32)
    # A plan may be larger than was asked for. Every few of its bins are then those of the smaller transform.
    stride = size // (2 * (filters.shape[1] - 1))
    for block in range(out.shape[1] // LANES):
        for lane in range(LANES):
            start, piece = int((block * LANES + lane) * hop + 0.5) - (length + 1) // 2, pieces[lane]
            if 0 <= start <= len(waveform) - length:
                inside = waveform[start:]
                for i in range(length):
                    piece[i] = inside[i] * window[i]
            else:
                for i in range(length):
                    piece[i] = waveform[start + i] * window[i] if 0 <= start + i < len(waveform) else 0
        for i in range(length):
            store(frames, i, gather(pieces, i, length))
        for i in range(length, size):
            store(frames, i, splat(0.0))
        power_spectrum(frames, work, plan)
        if stride > 1:
            for k in range(filters.shape[1]):
                store(frames, k, load(frames, k * stride))
        apply_filters(frames, filters, edges, out, block)


def band_levels(
    waveform: np.ndarray, frame: int, hop: float, filters: np.ndarray, edges: np.ndarray, top_db: float | None
) -> np.ndarray:
    """Each band's power in decibels, from Hann frames centred on every `hop` samples, with zeros beyond the ends."""
    n = count_rows(len(waveform), hop)
    powers = np.empty((len(filters), whole_blocks(n)), np.float32)
    _band_powers(waveform, hop, _hann(frame), make_plan(frame), filters, edges, powers)
    floor = 0 if top_db is None else powers[:, :n].max() * 10 ** (-top_db / 10)
    levels = np.maximum(powers[:, :n], np.float32(max(floor, _LEAST_POWER)))
    np.log(levels, out=levels)
    levels *= np.float32(10 / np.log(10))
    return levels


def deltas(contours: np.ndarray) -> np.ndarray:
    """The slope of a line through five frames, with the first and last repeated."""
    slopes = np.empty_like(contours)
    filter_contours(contours, DELTA, slopes)
    return slopes


@compiled_in_order
def _integrate(contours: np.ndarray, pole: float) -> None:
    for t in range(1, contours.shape[1]):
        for row in range(len(contours)):
            contours[row, t] += pole * contours[row, t - 1]


def rasta_filter(contours: np.ndarray) -> np.ndarray:
    """Hermansky and Morgan's (1994) `0.1 (2 + z^-1 - z^-3 - 2 z^-4) / (1 - 0.98 z^-1)`, with its numerator centred."""
    filtered = deltas(contours)
    _integrate(filtered, RASTA_POLE)
    return filtered


def _between_rows(values: np.ndarray, positions: np.ndarray) -> np.ndarray:
    below = np.clip(positions.astype(int), 0, len(values) - 1)
    share = np.clip(positions - below, 0, 1)[:, None]
    return values[below] * (1 - share) + values[np.minimum(below + 1, len(values) - 1)] * share


def resize_rows(values: np.ndarray, n_rows: int) -> np.ndarray:
    """Stretch by linear interpolation, or shrink by averaging, so that no row is skipped."""
    scale = len(values) / n_rows
    if scale <= 1:
        return _between_rows(values, (np.arange(n_rows) + 0.5) * scale - 0.5)
    totals = np.zeros((len(values) + 1, values.shape[1]))
    np.cumsum(values, axis=0, dtype=float, out=totals[1:])
    return np.diff(_between_rows(totals, np.arange(n_rows + 1) * scale), axis=0) / scale
