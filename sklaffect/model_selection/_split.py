"""Folds whose test classes are new."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.model_selection import BaseCrossValidator, KFold
from sklearn.utils import check_consistent_length, check_random_state, column_or_1d


class ClassDisjointKFold(BaseCrossValidator):
    """Folds of whole classes, so that a few-shot model is tested on classes that it was never trained on.

    Parameters
    ----------
    n_splits : int, default=5
    shuffle : bool, default=False
        Deal the classes at random. Otherwise they are dealt to the folds in turn, in sorted order.
    random_state : int or RandomState, default=None

    Examples
    --------
    >>> [test.tolist() for _, test in ClassDisjointKFold(2).split(range(6), list("aabbcc"))]
    [[0, 1, 4, 5], [2, 3]]
    """

    def __init__(self, n_splits: int = 5, *, shuffle: bool = False, random_state: Any = None) -> None:
        KFold(n_splits, shuffle=shuffle, random_state=random_state)  # which checks them
        self.n_splits = n_splits
        self.shuffle = shuffle
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of folds."""
        return self.n_splits

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield the `(train, test)` rows. `groups` play no part."""
        if y is None:
            raise ValueError("ClassDisjointKFold splits by class. Give y.")
        check_consistent_length(X, y)
        classes, codes = np.unique(column_or_1d(y), return_inverse=True)
        if len(classes) < self.n_splits:
            raise ValueError(f"There are {len(classes)} classes, and {self.n_splits} folds need as many. Use fewer.")
        folds = np.arange(len(classes)) % self.n_splits
        folds = check_random_state(self.random_state).permutation(folds) if self.shuffle else folds
        for fold in range(self.n_splits):
            yield np.flatnonzero(folds[codes] != fold), np.flatnonzero(folds[codes] == fold)
