"""HTK's mel filterbank and cepstral transform, as matrices."""

import numpy as np


def _mel(hertz: np.ndarray | float) -> np.ndarray:
    return 1127 * np.log1p(hertz / 700)


def mel_filters(n_bands: int, n_fft: int, rate: int) -> tuple[np.ndarray, np.ndarray]:
    """Triangles of height 1, equally spaced in mel from 0 Hz to half the rate.

    Returns the weights `(n_bands, n_fft // 2 + 1)`, and each band's first and past-the-last bin `(n_bands, 2)`.
    """
    position = _mel(np.fft.rfftfreq(n_fft, 1 / rate)) / _mel(rate / 2) * (n_bands + 1)
    centres = np.arange(1, n_bands + 1)[:, None]
    weights = np.maximum(0, 1 - np.abs(position - centres))
    return weights.astype(np.float32), np.searchsorted(position, centres + np.array([-1, 1]))


def cepstral_matrix(orders: range, n_bands: int, lifter: float) -> np.ndarray:
    """The liftered DCT-II `(len(orders), n_bands)` that takes log band magnitudes to cepstral coefficients."""
    order = np.array(orders)[:, None]
    cosines = np.sqrt(2 / n_bands) * np.cos(np.pi * order * (np.arange(n_bands) + 0.5) / n_bands)
    return (cosines * (1 + lifter / 2 * np.sin(np.pi * order / lifter))).astype(np.float32)
