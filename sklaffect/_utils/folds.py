"""Splitting data without splitting speakers."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    LeaveOneGroupOut,
    StratifiedGroupKFold,
    StratifiedKFold,
    check_cv,
)


def make_folds(cv: Any, X: Any, y: np.ndarray, groups: Any, *, stratify: bool) -> list[tuple[np.ndarray, np.ndarray]]:
    """The `(train, test)` rows of `cv`. A number of folds keeps each of `groups` whole, where there are any."""
    if not isinstance(cv, Integral):
        splitter = check_cv(cv)
    elif groups is None:
        splitter = (StratifiedKFold if stratify else KFold)(cv)
    elif (n_groups := len(np.unique(groups))) < max(int(cv), 2):
        raise ValueError(
            f"There are {n_groups} speaker(s), and {max(int(cv), 2)} folds need at least as many. Use fewer folds, or "
            "add speakers."
        )
    elif cv == n_groups:
        splitter = LeaveOneGroupOut()
    else:
        splitter = (StratifiedGroupKFold if stratify else GroupKFold)(cv)
    return list(splitter.split(X, y, **({"groups": groups} if takes_groups(splitter) else {})))


def takes_groups(splitter: Any) -> bool:
    """Whether a splitter reads `groups`. scikit-learn's others warn when they get any."""
    if not hasattr(splitter, "get_metadata_routing"):
        return hasattr(splitter, "split")
    return bool(splitter.get_metadata_routing().consumes("split", ["groups"]))


def take(X: Any, rows: np.ndarray) -> Any:
    """Some rows of a frame, an array or a list."""
    if hasattr(X, "iloc"):
        return X.iloc[rows]
    return X[rows] if hasattr(X, "shape") else [X[row] for row in rows]
