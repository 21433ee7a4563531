"""How late raters are: the shift at which a ridge regression from the features best predicts their traces."""

from typing import Any

import numpy as np

from sklaffect._utils.messages import check_positive

_MOST_DELAY, _RESOLUTION = 8.0, 0.2  # seconds
_MOST_FRAMES, _FOLDS = 10_000, 4


def delay_in_rows(delay: Any, step: float, sequences: np.ndarray, traces: np.ndarray) -> int:
    """A `delay` in seconds, or "auto", as rows. `traces` are `(frames, dimensions)`, as long as their `sequences`."""
    check_positive("step", step)
    if delay == "auto":
        return _estimate(sequences, traces, step)
    check_positive("delay, unless it is 'auto',", delay, or_zero=True)
    if (rows := round(delay / step)) >= (longest := max(map(len, traces))):
        raise ValueError(f"delay is {delay} s, and the longest recording lasts {longest * step:g} s. Give seconds.")
    return rows


def _estimate(sequences: np.ndarray, traces: np.ndarray, step: float) -> int:
    lengths = np.array([len(trace) for trace in traces])
    most = min(round(_MOST_DELAY / step), int(np.median(lengths)) // 2)
    shifts, stride = np.arange(0, most + 1, max(round(_RESOLUTION / step), 1)), -(-lengths.sum() // _MOST_FRAMES)
    # Every shift is tried on the same frames: those whose latest rating is still within the recording.
    rows = [np.arange(0, length - most, stride) for length in lengths]
    X = np.concatenate([one[chosen] for one, chosen in zip(sequences, rows, strict=True)], dtype=np.float64)
    Y = np.concatenate([one[chosen[:, None] + shifts] for one, chosen in zip(traces, rows, strict=True)])
    is_rated = ~np.isnan(Y)
    X = (X - X.mean(axis=0)) / np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1)
    Y = np.where(is_rated, Y - np.nansum(Y, axis=0) / np.maximum(is_rated.sum(axis=0), 1), 0).reshape(len(X), -1)

    gram, products, predicted = X.T @ X + len(X) * np.eye(X.shape[1]), X.T @ Y, np.empty_like(Y)
    for held in np.array_split(np.arange(len(X)), _FOLDS):
        predicted[held] = X[held] @ np.linalg.solve(gram - X[held].T @ X[held], products - X[held].T @ Y[held])
    predicted *= is_rated.reshape(Y.shape)
    norms = np.linalg.norm(predicted, axis=0) * np.linalg.norm(Y, axis=0)
    correlations = (predicted * Y).sum(axis=0) / np.where(norms > 0, norms, 1)
    return int(shifts[correlations.clip(0).reshape(len(shifts), -1).mean(axis=1).round(9).argmax()])
