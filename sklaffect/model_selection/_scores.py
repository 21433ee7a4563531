"""Classification scores from counts, so that they can be summed over speakers and resampled."""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtr, stdtrit

SCORE_NAMES = ("uar", "accuracy", "macro_f1")
_RESAMPLES, _BATCH = 2000, 100


def count_outcomes(units: np.ndarray, labels: np.ndarray, predicted: np.ndarray, n_classes: int) -> np.ndarray:
    """For each unit and class, the rows that are right, that belong to it and that were given to it.

    All three arguments are numbered from 0. The result is `(units, 3, classes)`.
    """
    size, starts = (units.max() + 1) * n_classes, units * n_classes
    tallies = ((labels, labels == predicted), (labels, None), (predicted, None))
    return np.stack(
        [np.bincount(starts + codes, weights, size).reshape(-1, n_classes) for codes, weights in tallies], 1
    )


def class_scores(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Precision, recall and F1 from `(..., 3, classes)`. Each is NaN where it is a share of nothing."""
    right, true, given = np.moveaxis(counts, -2, 0)
    with np.errstate(invalid="ignore"):
        return right / given, right / true, 2 * right / (true + given)


def overall_scores(counts: np.ndarray) -> np.ndarray:
    """The `SCORE_NAMES` along the last axis, from `(..., 3, classes)`."""
    _, recall, f1 = class_scores(counts)
    accuracy = counts[..., 0, :].sum(axis=-1) / counts[..., 1, :].sum(axis=-1)
    return np.stack([np.nanmean(recall, axis=-1), accuracy, np.nanmean(f1, axis=-1)], axis=-1)


def bootstrap_intervals(counts: np.ndarray, score: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """The 95% interval `(scores, 2)` of each `score` of summed counts, from resampling the units of `counts`.

    Plain percentiles are too narrow for a handful of speakers, so the tails are widened as Student's t would have it.
    """
    n = len(counts)
    if n < 2:
        return np.full((len(score(counts[0])), 2), np.nan)
    # Drawing how often each distinct unit occurs is the same, and far quicker where units are single clips.
    distinct, repeats = np.unique(counts, axis=0, return_counts=True)
    random = np.random.default_rng(0)
    draws = (random.multinomial(n, repeats / n, _BATCH) for _ in range(_RESAMPLES // _BATCH))
    scores = np.concatenate([score(np.tensordot(draw, distinct, 1)) for draw in draws])
    tail = ndtr(-np.sqrt(n / (n - 1)) * stdtrit(n - 1, 0.975))
    return np.nanquantile(scores, [tail, 1 - tail], axis=0).T
