"""The functionals of `contours.summarise` over sliding windows, at a cost that doesn't grow with the window.

Consecutive windows that share a frame, the pivot, are each a run back from it joined to a run on from it. Both runs
grow a frame at a time, so nothing is ever subtracted and no error builds up. Powers are taken about the pivot's value,
which is within every one of those windows.
"""

import numpy as np

from sklaffect._utils.jit import compiled_in_order

WIDTH = 32  # the contours, which are treated together as vectors
# Where a run keeps its extremes and their frames, the sums of four powers, and the sum of values times time.
_HIGH, _LOW, _HIGH_AT, _LOW_AT, _FIRST, _SECOND, _THIRD, _FOURTH, _TREND, _SIZE = range(0, 10 * WIDTH, WIDTH)


@compiled_in_order
def _clear(run: np.ndarray) -> None:
    for i in range(_SIZE):
        run[i] = 0.0
    for c in range(WIDTH):
        run[_HIGH + c], run[_LOW + c] = -np.inf, np.inf


@compiled_in_order
def _extend(run: np.ndarray, frame: np.ndarray, pivot: np.ndarray, time: float) -> None:
    """Add a frame that is `time` frames after the pivot. The earliest of equal extremes counts."""
    goes_back = time <= 0
    for c in range(WIDTH):
        value, high, low = np.float64(frame[c]), run[_HIGH + c], run[_LOW + c]
        run[_HIGH_AT + c] = time if (value > high) | (goes_back & (value == high)) else run[_HIGH_AT + c]
        run[_LOW_AT + c] = time if (value < low) | (goes_back & (value == low)) else run[_LOW_AT + c]
        run[_HIGH + c], run[_LOW + c] = value if value > high else high, value if value < low else low
        offset = value - pivot[c]
        square = offset * offset
        run[_FIRST + c] += offset
        run[_SECOND + c] += square
        run[_THIRD + c] += square * offset
        run[_FOURTH + c] += square * square
        run[_TREND + c] += offset * time


@compiled_in_order
def _join(back: np.ndarray, on: np.ndarray, pivot: np.ndarray, start: int, n: int, out: np.ndarray) -> None:
    """Write the functionals, one after another, of the `n` frames that begin `start` frames after the pivot."""
    share, middle = 1 / n, (n - 1) / 2
    time_variance = max((float(n) * n - 1) / 12, 1e-9)
    for c in range(WIDTH):
        later_high, later_low = on[_HIGH + c] > back[_HIGH + c], on[_LOW + c] < back[_LOW + c]
        high, low = on[_HIGH + c] if later_high else back[_HIGH + c], on[_LOW + c] if later_low else back[_LOW + c]
        out[c], out[WIDTH + c], out[2 * WIDTH + c] = high, low, high - low
        out[3 * WIDTH + c] = (on[_HIGH_AT + c] if later_high else back[_HIGH_AT + c]) - start
        out[4 * WIDTH + c] = (on[_LOW_AT + c] if later_low else back[_LOW_AT + c]) - start
    for c in range(WIDTH):
        first, second = (back[_FIRST + c] + on[_FIRST + c]) * share, (back[_SECOND + c] + on[_SECOND + c]) * share
        third, fourth = (back[_THIRD + c] + on[_THIRD + c]) * share, (back[_FOURTH + c] + on[_FOURTH + c]) * share
        variance = second - first * first
        inverse = 1 / variance if variance > 0 else 0.0
        deviation = np.sqrt(variance if variance > 0 else 0.0)
        slope = ((back[_TREND + c] + on[_TREND + c]) * share - first * (start + middle)) * (1 / time_variance)
        error = variance - slope * slope * time_variance
        out[5 * WIDTH + c], out[6 * WIDTH + c] = first + pivot[c], slope
        out[7 * WIDTH + c], out[8 * WIDTH + c] = first + pivot[c] - slope * middle, error if error > 0 else 0.0
        out[9 * WIDTH + c] = deviation
        out[10 * WIDTH + c] = (third - first * (3 * second - 2 * first * first)) * inverse * inverse * deviation
        out[11 * WIDTH + c] = (
            (fourth - first * (4 * third - first * (6 * second - 3 * first * first))) * inverse * inverse
        )


@compiled_in_order
def summarise_windows(frames: np.ndarray, starts: np.ndarray, stops: np.ndarray, out: np.ndarray) -> None:
    """Summarise `frames`, `(frames, WIDTH)`, into `out`, `(windows, WIDTH, functionals)`.

    `starts` and `stops` never fall, and no window is empty.
    """
    run, results, first = np.empty(_SIZE), np.empty(12 * WIDTH), 0
    while first < len(starts):
        at = stops[first] - 1
        pivot, last = frames[at].astype(np.float64), np.searchsorted(starts, at, "right")
        runs_back, t = np.empty((last - first, _SIZE)), at
        _clear(run)
        for window in range(last - 1, first - 1, -1):
            while t >= starts[window]:
                _extend(run, frames[t], pivot, float(t - at))
                t -= 1
            for i in range(_SIZE):
                runs_back[window - first, i] = run[i]
        _clear(run)
        t = at + 1
        for window in range(first, last):
            while t < stops[window]:
                _extend(run, frames[t], pivot, float(t - at))
                t += 1
            _join(runs_back[window - first], run, pivot, starts[window] - at, stops[window] - starts[window], results)
            for c in range(WIDTH):
                for k in range(12):
                    out[window, c, k] = results[k * WIDTH + c]
        first = last
