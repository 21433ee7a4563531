"""CCC and RMSE from sums, so that recordings can be joined, grouped by speaker and resampled."""

from typing import Any

import numpy as np

from sklaffect.io import as_traces, holds_traces


def _pair(y_true: Any, y_pred: Any) -> tuple[np.ndarray, np.ndarray]:
    if not (holds_traces(y_true) or holds_traces(y_pred)):
        if len(y_true) != len(y_pred):
            raise ValueError(f"y_true has {len(y_true)} values and y_pred has {len(y_pred)}. Give as many of each.")
        y_true, y_pred = [y_true], [y_pred]
    predicted = as_traces(y_pred, name="y_pred")
    true = as_traces(y_true, [len(trace) for trace in predicted], name="y_true")
    if true[0].shape[1] != predicted[0].shape[1]:
        raise ValueError(f"y_true has {true[0].shape[1]} dimension(s), and y_pred has {predicted[0].shape[1]}.")
    return true, predicted


def sum_moments(y_true: Any, y_pred: Any) -> np.ndarray:
    """`(recordings, 6, dimensions)`: over rated frames, the sums of 1, true, predicted, both squares, and error²."""
    true, predicted = _pair(y_true, y_pred)
    joined = np.concatenate(true)
    if np.isnan(joined).all(axis=0).any():
        raise ValueError("y_true has a dimension with no ratings, only NaN. There is nothing to score.")
    # Sums about one of the ratings keep their digits whatever the scale's offset.
    origin, sums = joined[np.isnan(joined).argmin(axis=0), np.arange(joined.shape[1])], []
    for a, b in zip(true, predicted, strict=True):
        is_rated = ~np.isnan(a.T)
        a, b = np.where(is_rated, (a - origin).T, 0), np.where(is_rated, (b - origin).T, 0)
        sums.append([values.sum(axis=1) for values in (is_rated, a, b, a * a, b * b, np.square(a - b))])
    if np.isnan(sums).any():
        raise ValueError("y_pred has NaN where y_true has a rating. Only y_true may have gaps: pass it first.")
    return np.array(sums)


def ccc_of(sums: np.ndarray) -> np.ndarray:
    """From `(..., 6, dimensions)`. It is 1 for equal constants, and NaN where nothing is rated."""
    with np.errstate(invalid="ignore", divide="ignore"):
        _, a, b, aa, bb, error = np.moveaxis(sums / sums[..., :1, :], -2, 0)
        return np.where(error == 0, 1, (1 - error / (aa + bb - 2 * a * b)).clip(-1, 1))


def rmse_of(sums: np.ndarray) -> np.ndarray:
    """From `(..., 6, dimensions)`. It is NaN where nothing is rated."""
    with np.errstate(invalid="ignore"):
        return np.sqrt(sums[..., 5, :] / sums[..., 0, :])
