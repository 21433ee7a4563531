"""Mel filterbanks and the cepstral transform."""

from functools import lru_cache

import numpy as np

from sklaffect._dsp.lanes import LANES, load, splat, store
from sklaffect._utils.jit import compiled_in_order

MEL_SCALES = ("slaney", "htk")
_FRAMES_IN_CACHE = 1024
_SLANEY_STEP = np.log(6.4) / 27  # above 1 kHz, which is 15 mels


def _htk_triangles(hertz: np.ndarray, n_bands: int, limits: np.ndarray) -> np.ndarray:
    """Triangles of height 1 on the mel axis."""
    low, high = np.log1p(limits / 700)
    position = (np.log1p(hertz / 700) - low) / (high - low) * (n_bands + 1)
    return np.maximum(0, 1 - np.abs(position - np.arange(1, n_bands + 1)[:, None]))


def _slaney_triangles(hertz: np.ndarray, n_bands: int, limits: np.ndarray) -> np.ndarray:
    """Triangles of area 1 on the hertz axis, spaced evenly below 1 kHz and logarithmically above."""
    low, high = np.minimum(limits, 1000) * 0.015 + np.log(np.maximum(limits, 1000) / 1000) / _SLANEY_STEP
    mels = np.linspace(low, high, n_bands + 2)
    corners = np.minimum(mels, 15) / 0.015 * np.exp(np.maximum(mels - 15, 0) * _SLANEY_STEP)
    triples = np.lib.stride_tricks.sliding_window_view(corners, 3)
    return np.array([np.interp(hertz, triple, [0, 2 / np.ptp(triple), 0]) for triple in triples])


@lru_cache(16)
def filterbank(
    n_bands: int | None, n_fft: int, rate: int, low: float, high: float, scale: str
) -> tuple[np.ndarray, np.ndarray]:
    """Mel bands from `low` to `high` hertz, or without `n_bands` the bins themselves.

    Returns the weights `(bands, n_fft // 2 + 1)`, and each band's first and past-the-last bin `(bands, 2)`.
    """
    hertz = np.fft.rfftfreq(n_fft, 1 / rate)
    if n_bands is None:
        weights = np.eye(len(hertz), dtype=np.float32)[(low <= hertz) & (hertz <= high)]
    else:
        weights = (_htk_triangles if scale == "htk" else _slaney_triangles)(hertz, n_bands, np.array([low, high]))
    first = (weights > 0).argmax(axis=1)
    return weights.astype(np.float32), np.column_stack([first, first + (weights > 0).sum(axis=1)])


@compiled_in_order
def apply_filters(spectrum: np.ndarray, filters: np.ndarray, edges: np.ndarray, out: np.ndarray, block: int) -> None:
    """Write each band's sum for eight frames to their `block` of `out`, which is `(bands, frames)`."""
    for band in range(len(filters)):
        total = splat(0.0)
        for k in range(edges[band, 0], edges[band, 1]):
            total = total + splat(filters[band, k]) * load(spectrum, k)
        store(out, band * (out.shape[1] // LANES) + block, total)


@lru_cache(16)
def cepstral_matrix(orders: range, n_bands: int, lifter: float = 0) -> np.ndarray:
    """The orthonormal DCT-II `(len(orders), n_bands)` from log bands to cepstral coefficients, with HTK's lifter."""
    order = np.array(orders)[:, None]
    cosines = np.sqrt((1 + (order > 0)) / n_bands) * np.cos(np.pi * order * (np.arange(n_bands) + 0.5) / n_bands)
    return (cosines * (1 + lifter / 2 * np.sin(np.pi * order / lifter) if lifter else 1)).astype(np.float32)


@compiled_in_order
def apply_matrix(matrix: np.ndarray, bands: np.ndarray, out: np.ndarray) -> None:
    """`matrix @ bands`, for as many frames as `out` has. BLAS would round differently for each number of threads."""
    for start in range(0, out.shape[1], _FRAMES_IN_CACHE):
        for row in range(len(matrix)):
            total = out[row, start : start + _FRAMES_IN_CACHE]
            for t in range(len(total)):
                total[t] = 0.0
            for band in range(len(bands)):
                weight, values = matrix[row, band], bands[band, start:]
                for t in range(len(total)):
                    total[t] += weight * values[t]
