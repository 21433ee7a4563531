"""Smoothing, deltas and summary statistics of contours, which are the rows of a `(contours, frames)` array."""

import numpy as np

from sklaffect._utils.jit import compiled, compiled_in_order

FUNCTIONALS = (
    "max",
    "min",
    "range",
    "maxPos",
    "minPos",
    "amean",
    "linregc1",
    "linregc2",
    "linregerrQ",
    "stddev",
    "skewness",
    "kurtosis",
)
SMOOTHING = np.array([1, 1, 1]) / 3
DELTA = np.array([-2, -1, 0, 1, 2]) / 10


@compiled_in_order
def filter_contours(contours: np.ndarray, taps: np.ndarray, out: np.ndarray) -> None:
    """Correlate each contour with centred `taps`, repeating its first and last value."""
    n_frames, reach = contours.shape[1], len(taps) // 2
    padded, total = np.zeros(n_frames + 2 * reach), np.zeros(n_frames)
    inside = padded[reach:]
    for row in range(len(contours)):
        for k in range(reach):
            padded[k], padded[reach + n_frames + k] = contours[row, 0], contours[row, n_frames - 1]
        for t in range(n_frames):
            inside[t], total[t] = contours[row, t], 0.0
        for k in range(len(taps)):
            tap, shifted = taps[k], padded[k:]
            for t in range(n_frames):
                total[t] += tap * shifted[t]
        for t in range(n_frames):
            out[row, t] = total[t]


@compiled
def summarise(contours: np.ndarray, n: int, out: np.ndarray) -> None:
    """Write the `FUNCTIONALS` of each contour's first `n` frames to the rows of `out`. Time is counted in frames."""
    middle, time_variance = (n - 1) / 2, (float(n) * n - 1) / 12
    for row in range(len(contours)):
        values = contours[row]
        high = low = values[0]
        high_at = low_at = 0
        for t in range(n):
            if values[t] > high:
                high, high_at = values[t], t
            if values[t] < low:
                low, low_at = values[t], t
        mean = trend = second = third = fourth = 0.0
        for t in range(n):
            mean += values[t]
        mean /= n
        for t in range(n):
            deviation = values[t] - mean
            square = deviation * deviation
            trend += deviation * (t - middle)
            second += square
            third += square * deviation
            fourth += square * square
        variance = slope = skewness = kurtosis = 0.0
        if high > low:
            variance, slope = second / n, trend / n / time_variance
            skewness, kurtosis = third / n / (variance * np.sqrt(variance)), fourth / n / (variance * variance)
        result = out[row]
        result[0], result[1], result[2], result[3], result[4] = high, low, high - low, high_at, low_at
        result[5], result[6], result[7] = mean, slope, mean - slope * middle
        result[8] = max(variance - slope * slope * time_variance, 0.0)
        result[9], result[10], result[11] = np.sqrt(variance), skewness, kurtosis


def percentiles_of_sorted(contours: np.ndarray, percentiles: np.ndarray) -> np.ndarray:
    """`np.percentile` along each sorted contour. Sorting first is several times quicker than its partitioning."""
    positions = percentiles / 100 * (contours.shape[1] - 1)
    below, above = contours[:, positions.astype(int)], contours[:, np.ceil(positions).astype(int)]
    return below + (above - below) * (positions % 1)
