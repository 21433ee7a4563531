"""The power spectrum and autocorrelation of eight frames at a time.

Buffers are float32 `(rows, LANES)`. Staying in the first-level cache from samples to lags is what makes this several
times faster than a library FFT over a matrix of frames.
"""

from functools import cache
from itertools import count

import numpy as np

from sklaffect._dsp.lanes import LANES, gather, load, splat, store
from sklaffect._utils.jit import compiled_in_order

N_FFT = 512
N_BINS = N_FFT // 2 + 1


@cache
def make_plan(least: int) -> np.ndarray:
    """The tables for the smallest transform of `least` points or more: 512, 2048, 8192 and so on.

    Each point has a cosine and a sine, and the row that the first butterflies read: real samples are transformed as
    half as many complex ones, whose base-4 digits are read in reverse order. There is an axis for each digit, so that
    the size is part of the type, and numba compiles for it as a constant.
    """
    digits = next(digits for digits in count(4) if 2 * 4**digits >= least)
    angles = np.pi * np.arange(2 * 4**digits) / 4**digits
    first_rows = 2 * np.arange(4**digits).reshape((4,) * digits).T.ravel()
    table = np.column_stack([np.cos(angles), np.sin(angles), np.tile(first_rows, 2)])
    return table.astype(np.float32).reshape(*(4,) * digits, -1)


PLAN = make_plan(N_FFT)


@compiled_in_order
def plan_size(plan: np.ndarray) -> int:
    """How many points a plan transforms."""
    return 1 << (2 * plan.ndim - 1)


@compiled_in_order
def new_buffer(rows: int) -> np.ndarray:
    """Zeros of shape `(rows, LANES)`. numba aligns them for vector access, and numpy would not."""
    return np.zeros((rows, LANES), np.float32)


@compiled_in_order
def _butterfly(work, row, gap, ar, ai, br, bi, cr, ci, dr, di):  # type: ignore[no-untyped-def]
    pr, pi, qr, qi = ar + cr, ai + ci, ar - cr, ai - ci
    sr, si, tr, ti = br + dr, bi + di, br - dr, bi - di
    store(work, row, pr + sr)
    store(work, row + 1, pi + si)
    store(work, row + gap, qr + ti)
    store(work, row + gap + 1, qi - tr)
    store(work, row + 2 * gap, pr - sr)
    store(work, row + 2 * gap + 1, pi - si)
    store(work, row + 3 * gap, qr - ti)
    store(work, row + 3 * gap + 1, qi + tr)


@compiled_in_order
def _rotated(work: np.ndarray, row: int, plan: np.ndarray, angle: int) -> tuple:
    real, imaginary = load(work, row), load(work, row + 1)
    cos, sin = gather(plan, 3 * angle, 0), gather(plan, 3 * angle + 1, 0)
    return real * cos + imaginary * sin, imaginary * cos - real * sin


@compiled_in_order
def _complex_fft(frames: np.ndarray, work: np.ndarray, plan: np.ndarray) -> None:
    """Radix-4 decimation in time. Even rows are real parts and odd rows imaginary ones, in and out."""
    n, span = plan_size(plan), 4
    for index in range(0, n // 2, 4):
        a = int(plan.flat[3 * index + 2])
        b, c, d = a + n // 4, a + n // 2, a + 3 * n // 4
        ar, ai, br, bi = load(frames, a), load(frames, a + 1), load(frames, b), load(frames, b + 1)
        cr, ci, dr, di = load(frames, c), load(frames, c + 1), load(frames, d), load(frames, d + 1)
        _butterfly(work, 2 * index, 2, ar, ai, br, bi, cr, ci, dr, di)
    while 8 * span <= n:
        gap, turn = 2 * span, n // (4 * span)
        for first in range(0, n, 4 * gap):
            for k in range(span):
                row = first + 2 * k
                br, bi = _rotated(work, row + gap, plan, k * turn)
                cr, ci = _rotated(work, row + 2 * gap, plan, 2 * k * turn)
                dr, di = _rotated(work, row + 3 * gap, plan, 3 * k * turn)
                _butterfly(work, row, gap, load(work, row), load(work, row + 1), br, bi, cr, ci, dr, di)
        span *= 4


@compiled_in_order
def _real_bins(work: np.ndarray, plan: np.ndarray, k: int) -> tuple:
    """Real and imaginary parts of bins `k` and `n / 2 - k` of the real signal, up to the imaginary parts' sign."""
    mirror, half = -2 * k & (plan_size(plan) - 1), splat(0.5)
    ar, ai, br, bi = load(work, 2 * k), load(work, 2 * k + 1), load(work, mirror), load(work, mirror + 1)
    even_r, even_i, odd_r, odd_i = (ar + br) * half, (ai - bi) * half, ai + bi, br - ar
    cos, sin = gather(plan, 3 * k, 0) * half, gather(plan, 3 * k + 1, 0) * half
    turned_r, turned_i = odd_r * cos + odd_i * sin, odd_i * cos - odd_r * sin
    return even_r + turned_r, even_i + turned_i, even_r - turned_r, even_i - turned_i


@compiled_in_order
def power_spectrum(frames: np.ndarray, work: np.ndarray, plan: np.ndarray) -> None:
    """Replace the rows of samples by their two-sided power spectrum. `work` has as many rows."""
    n = plan_size(plan)
    _complex_fft(frames, work, plan)
    for k in range(n // 4 + 1):
        low_r, low_i, high_r, high_i = _real_bins(work, plan, k)
        low, high = low_r * low_r + low_i * low_i, high_r * high_r + high_i * high_i
        store(frames, k, low)
        store(frames, -k & (n - 1), low)
        store(frames, n // 2 - k, high)
        store(frames, n // 2 + k, high)


@compiled_in_order
def autocorrelation(power: np.ndarray, work: np.ndarray, plan: np.ndarray) -> object:
    """Replace the first half of a two-sided power spectrum by the circular autocorrelation.

    It is scaled to 1 at lag 0, and the total power that it was divided by is returned.
    """
    _complex_fft(power, work, plan)
    total = load(work, 0) + load(work, 1)
    scale = splat(1.0) / max(total, splat(1e-30))
    for k in range(plan_size(plan) // 4 + 1):
        low, _, high, _ = _real_bins(work, plan, k)
        store(power, k, low * scale)
        store(power, plan_size(plan) // 2 - k, high * scale)
    return total
