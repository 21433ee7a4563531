"""The 512-point power spectrum and autocorrelation of eight frames at a time.

Buffers are float32 `(rows, LANES)`. Staying in the first-level cache from samples to lags is what makes this several
times faster than a library FFT over a matrix of frames.
"""

import numpy as np

from sklaffect._utils.jit import compiled_in_order
from sklaffect.features._dsp.lanes import LANES, load, splat, store

N_FFT = 512
N_BINS = N_FFT // 2 + 1
_HALF = N_FFT // 2

_COS = np.cos(2 * np.pi * np.arange(N_FFT) / N_FFT).astype(np.float32)
_SIN = np.sin(2 * np.pi * np.arange(N_FFT) / N_FFT).astype(np.float32)
# 512 real samples are transformed as 256 complex ones, whose four base-4 digits are read in reverse order.
_FIRST_ROW = 2 * np.arange(_HALF).reshape(4, 4, 4, 4).T.ravel()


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
def _rotated(work: np.ndarray, row: int, angle: int) -> tuple:
    real, imaginary, cos, sin = load(work, row), load(work, row + 1), splat(_COS[angle]), splat(_SIN[angle])
    return real * cos + imaginary * sin, imaginary * cos - real * sin


@compiled_in_order
def _complex_fft(frames: np.ndarray, work: np.ndarray) -> None:
    """Radix-4 decimation in time. Even rows are real parts and odd rows imaginary ones, in and out."""
    for index in range(0, _HALF, 4):
        a = _FIRST_ROW[index]
        b, c, d = a + N_FFT // 4, a + N_FFT // 2, a + 3 * N_FFT // 4
        ar, ai, br, bi = load(frames, a), load(frames, a + 1), load(frames, b), load(frames, b + 1)
        cr, ci, dr, di = load(frames, c), load(frames, c + 1), load(frames, d), load(frames, d + 1)
        _butterfly(work, 2 * index, 2, ar, ai, br, bi, cr, ci, dr, di)
    for span in (4, 16, 64):
        gap, turn = 2 * span, N_FFT // (4 * span)
        for first in range(0, N_FFT, 4 * gap):
            for k in range(span):
                row = first + 2 * k
                br, bi = _rotated(work, row + gap, k * turn)
                cr, ci = _rotated(work, row + 2 * gap, 2 * k * turn)
                dr, di = _rotated(work, row + 3 * gap, 3 * k * turn)
                _butterfly(work, row, gap, load(work, row), load(work, row + 1), br, bi, cr, ci, dr, di)


@compiled_in_order
def _real_bins(work: np.ndarray, k: int) -> tuple:
    """Real and imaginary parts of bins `k` and `256 - k` of the real signal, up to the imaginary parts' sign."""
    mirror, half = 2 * ((_HALF - k) & (_HALF - 1)), splat(0.5)
    ar, ai, br, bi = load(work, 2 * k), load(work, 2 * k + 1), load(work, mirror), load(work, mirror + 1)
    even_r, even_i, odd_r, odd_i = (ar + br) * half, (ai - bi) * half, ai + bi, br - ar
    cos, sin = splat(_COS[k]) * half, splat(_SIN[k]) * half
    turned_r, turned_i = odd_r * cos + odd_i * sin, odd_i * cos - odd_r * sin
    return even_r + turned_r, even_i + turned_i, even_r - turned_r, even_i - turned_i


@compiled_in_order
def power_spectrum(frames: np.ndarray, work: np.ndarray) -> None:
    """Replace the `N_FFT` rows of samples by their two-sided power spectrum. `work` has `N_FFT` rows too."""
    _complex_fft(frames, work)
    for k in range(_HALF // 2 + 1):
        low_r, low_i, high_r, high_i = _real_bins(work, k)
        low, high = low_r * low_r + low_i * low_i, high_r * high_r + high_i * high_i
        store(frames, k, low)
        store(frames, (N_FFT - k) & (N_FFT - 1), low)
        store(frames, _HALF - k, high)
        store(frames, _HALF + k, high)


@compiled_in_order
def autocorrelation(power: np.ndarray, work: np.ndarray) -> object:
    """Replace the first `N_BINS` rows of a two-sided power spectrum by the circular autocorrelation.

    It is scaled to 1 at lag 0, and the total power that it was divided by is returned.
    """
    _complex_fft(power, work)
    total = load(work, 0) + load(work, 1)
    scale = splat(1.0) / max(total, splat(1e-30))
    for k in range(_HALF // 2 + 1):
        low, _, high, _ = _real_bins(work, k)
        store(power, k, low * scale)
        store(power, _HALF - k, high * scale)
    return total
