"""Making one rating out of several raters'."""

from typing import Any, NamedTuple

import numpy as np

from sklaffect._utils.messages import check_choice
from sklaffect.io import holds_traces, object_array

FUSION_METHODS = ("confidence", "paper", "mean")
_MOST_ROUNDS, _TOLERANCE = 500, 1e-10


class FusedRatings(NamedTuple):
    """The `consensus`, shaped as the ratings without their axis of raters, and each rater's `confidence`."""

    consensus: np.ndarray
    confidence: np.ndarray


def fuse_ratings(ratings: Any, method: str = "confidence") -> FusedRatings:
    """Combine raters, with more weight for those who agree with the rest (Jia, Zheng and Sun).

    A rater's confidence is their correlation with the consensus, and the consensus is the mean weighted by confidence.
    The two are updated in turn until they settle.

    Parameters
    ----------
    ratings : array of shape (items, raters) or (items, raters, dimensions), or a list of such arrays
        Items are the frames of a trace, or clips. NaN or None is a missing rating. A list has an array for each
        recording, with the same raters in each. A rater has one confidence for all recordings and dimensions.
    method : {"confidence", "paper", "mean"}, default="confidence"
        "confidence" compares each rater with the consensus of the others, on standardised ratings. "paper" compares
        with the consensus itself, so a random rater with a wide range can take it over. "mean" weighs all the same.

    Returns
    -------
    consensus : array, or an object array of them for a list
        In the ratings' units. It is NaN where nobody rated.
    confidence : array of shape (raters,)
        The weights, which sum to 1. A negative correlation gives none.

    Examples
    --------
    >>> grades = [[1, 1, 4], [2, 2, 1], [3, None, 3], [4, 4, 1], [1, 2, 3]]
    >>> consensus, confidence = fuse_ratings(grades)
    >>> consensus.round(1), confidence.round(1)
    (array([1. , 2. , 3. , 4. , 1.5]), array([0.5, 0.5, 0. ]))
    """
    check_choice("method", method, FUSION_METHODS)
    is_several = (
        holds_traces(ratings) and getattr(ratings, "ndim", 1) == 1 and getattr(next(iter(ratings)), "ndim", 0) > 1
    )
    tables = [_as_table(table) for table in (ratings if is_several else [ratings])]
    if len({table.shape[1:] for table in tables}) > 1:
        raise ValueError("The recordings have different numbers of raters or dimensions. Give NaN for an absent rater.")
    joined = np.concatenate(tables)
    values = np.moveaxis(joined, 1, 0).reshape(joined.shape[1], -1)
    if np.isnan(values).all() or np.isinf(values).any():
        raise ValueError("ratings has only NaN, or has infinite values. Give numbers, and NaN for missing ones.")
    is_present = ~np.isnan(values)
    confidence = is_present.any(axis=1) / is_present.any(axis=1).sum()
    if method != "mean":
        confidence = _settle(values, is_present, confidence, leave_own_out=method == "confidence")
    # An item that only raters without confidence saw gets their plain mean.
    weights = (confidence[:, None] + 1e-15) * is_present
    with np.errstate(invalid="ignore"):
        consensus = ((weights * np.nan_to_num(values)).sum(axis=0) / weights.sum(axis=0)).reshape(joined[:, 0].shape)
    if is_several:
        consensus = object_array(np.split(consensus, np.cumsum([len(table) for table in tables])[:-1]))
    return FusedRatings(consensus, confidence)


def _as_table(ratings: Any) -> np.ndarray:
    try:
        table = ratings.to_numpy(float, na_value=np.nan) if hasattr(ratings, "columns") else np.asarray(ratings, float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"ratings must be a table of numbers, with a column for each rater ({error}).") from None
    if table.ndim not in (2, 3) or not table.size or table.shape[1] > max(len(table), 1000):
        raise ValueError(f"ratings has shape {table.shape}. Give a row for each item and a column for each rater.")
    return table


def _standardise(values: np.ndarray, is_present: np.ndarray) -> np.ndarray:
    """Each row's present values with a mean of 0 and a variance of 1. The others, and constant rows, are 0."""
    counts, values = np.maximum(is_present.sum(axis=1, keepdims=True), 1), np.where(is_present, values, 0)
    mean = values.sum(axis=1, keepdims=True) / counts
    centred = (values - mean) * is_present
    deviation = np.sqrt(np.square(centred).sum(axis=1, keepdims=True) / counts)
    return centred / np.where(deviation > 1e-9 * np.abs(mean), deviation, np.inf)


def _settle(values: np.ndarray, is_present: np.ndarray, confidence: np.ndarray, *, leave_own_out: bool) -> np.ndarray:
    pooled = _standardise(values, is_present) if leave_own_out else np.nan_to_num(values)
    for _ in range(_MOST_ROUNDS):
        weights = confidence[:, None] * is_present
        total = (weights * pooled).sum(axis=0) - leave_own_out * weights * pooled
        share = weights.sum(axis=0) - leave_own_out * weights
        shared = is_present & (share > 1e-9)
        products = _standardise(values, shared) * _standardise(total / np.maximum(share, 1e-9), shared)
        correlations = (products.sum(axis=1) / np.maximum(shared.sum(axis=1), 1)).clip(0)
        if not correlations.any():  # nobody can be compared, or nobody agrees
            break
        # Half a step reaches the same point, and can't swing between two groups of raters for ever.
        change = (correlations / correlations.sum() - confidence) / 2
        confidence = confidence + change
        if np.abs(change).max() < _TOLERANCE:
            return correlations / correlations.sum()
    return confidence
