"""Recursive feature elimination with support vector machines."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from sklaffect._utils.folds import make_folds
from sklaffect._utils.messages import check_choice, check_positive
from sklaffect.feature_selection._criteria import Criterion, LinearCriterion, RBFCriterion
from sklaffect.feature_selection._tasks import Classification, Regression


class SVMRFE(SelectorMixin, BaseEstimator):
    """Rank all features by training an SVM, dropping the least useful, and repeating.

    This is the method of Guyon, Weston, Barnhill and Vapnik (2002). Each SVM starts from the last one's solution.
    Standardise the features first.

    Parameters
    ----------
    n_features_to_select : int or float, default=None
        How many of the best features to keep, or what share. None keeps half. With `cv`, it is the most to keep, and
        None allows all.
    kernel : {"linear", "rbf"}, default="linear"
        "linear" drops the least squared weight. "rbf" drops the feature whose removal lowers the squared norm of the
        weights least, and can find features that matter only together. Both sum over pairs of classes, or targets.
    task : {"auto", "classification", "regression"}, default="auto"
        "auto" means regression where `y` has fractions or several columns. Whole-number ratings, such as 1..9, need
        "regression". Targets are standardised.
    step : int or float, default=1
        How many features to drop at a time, or what share of those at the start.
    C : float, default=1.0
        The cost of a margin error, as in `SVC` and `SVR`.
    gamma : float or "scale", default="scale"
        The RBF kernel's coefficient. "scale" is one over the total variance of the features that are left.
    epsilon : float, default=0.1
        The regression error that costs nothing, in standard deviations of the target.
    tol : float, default=1e-3
        The solver's stopping tolerance, as in `SVC`.
    cv : int, splitter or iterable, default=None
        If given, keep the smallest number of features with the best held-out score, from one elimination in each
        fold. With `groups`, a number of folds never splits a group.

    Attributes
    ----------
    ranking_ : array of shape (n_features,)
        Each feature's place, from 1 for the best to `n_features`. There are no ties.
    support_ : bool array of shape (n_features,)
        The features that are kept.
    n_features_ : int
        How many are kept.
    cv_results_ : dict
        With `cv`: each size in "n_features", and its score over all held-out rows in "test_score". That is balanced
        accuracy, or 1 minus the squared error over the training variance.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(200, 10))
    >>> SVMRFE(n_features_to_select=2).fit(X, X[:, 3] > X[:, 7]).get_support(indices=True)
    array([3, 7])
    """

    def __init__(
        self,
        n_features_to_select: int | float | None = None,
        *,
        kernel: str = "linear",
        task: str = "auto",
        step: int | float = 1,
        C: float = 1.0,
        gamma: float | str = "scale",
        epsilon: float = 0.1,
        tol: float = 1e-3,
        cv: Any = None,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.kernel = kernel
        self.task = task
        self.step = step
        self.C = C
        self.gamma = gamma
        self.epsilon = epsilon
        self.tol = tol
        self.cv = cv

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Rank the features of `X` `(n_samples, n_features)`. `groups` are the speakers, for `cv`."""
        self._check_params()
        X, y = validate_data(self, X, y, dtype=np.float64, multi_output=True, ensure_min_samples=2)
        y, n_features = self._encode(y), X.shape[1]
        default = 0.5 if self.cv is None else 1.0
        size = _count("n_features_to_select", self.n_features_to_select, n_features, default)
        if size > n_features:
            raise ValueError(f"n_features_to_select is {size}, but X has {n_features} feature(s). Ask for fewer.")
        # Steps end at the wanted size exactly, and go on from there to complete the ranking.
        step = _count("step", self.step, n_features, 1)
        sizes = [*range(n_features, size, -step), *range(size, 1, -step), 1]

        self.__dict__.pop("cv_results_", None)
        if self.cv is not None:
            scores = self._cross_validate(X, y, groups, sizes, size)[::-1]
            self.cv_results_ = {"n_features": np.array(sizes[::-1][: len(scores)]), "test_score": scores}
            size = int(self.cv_results_["n_features"][np.argmax(scores.round(12))])

        self.ranking_ = np.ones(n_features, int)
        for _ in self._eliminate(X, self._task(y), sizes, self.ranking_):
            pass
        self.n_features_ = size
        self.support_ = self.ranking_ <= size
        return self

    def _check_params(self) -> None:
        check_choice("kernel", self.kernel, ("linear", "rbf"))
        check_choice("task", self.task, ("auto", "classification", "regression"))
        check_positive("C", self.C)
        check_positive("tol", self.tol)
        check_positive("epsilon", self.epsilon, or_zero=True)
        if self.gamma != "scale":
            check_positive("gamma, unless it is 'scale',", self.gamma)

    def _encode(self, y: np.ndarray) -> np.ndarray:
        """Class numbers of shape (n,), or float targets of shape (n, targets)."""
        is_continuous = (y.dtype.kind == "f" and (y % 1).any()) or y.size > len(y)
        if self.task == "regression" or (self.task == "auto" and is_continuous):
            return y.astype(np.float64).reshape(len(y), -1)
        check_classification_targets(y)
        return np.unique(column_or_1d(y), return_inverse=True)[1]

    def _task(self, y: np.ndarray) -> Classification | Regression:
        return Classification(y, self.C) if y.ndim == 1 else Regression(y, self.C, self.epsilon)

    def _eliminate(
        self, X: np.ndarray, task: Classification | Regression, sizes: list[int], ranking: np.ndarray
    ) -> Iterator[Criterion]:
        """Yield the solved machines at each of `sizes`, and write the dropped features' places to `ranking`."""
        criterion: Criterion
        if self.kernel == "linear":
            criterion = LinearCriterion(X, task.machines, self.tol)
        else:
            criterion = RBFCriterion(X, task.machines, self.tol, None if self.gamma == "scale" else float(self.gamma))
        for size, next_size in zip(sizes, [*sizes[1:], 0], strict=True):
            criterion.solve()
            yield criterion
            worst = np.argsort(criterion.importances(), kind="stable")[: size - next_size]
            ranking[criterion.active[worst]] = np.arange(size, next_size, -1)
            if next_size:
                is_kept = np.ones(size, bool)
                is_kept[worst] = False
                criterion.keep(is_kept)

    def _cross_validate(self, X: np.ndarray, y: np.ndarray, groups: Any, sizes: list[int], most: int) -> np.ndarray:
        """The held-out score at each of `sizes` that is no larger than `most`."""
        folds = make_folds(self.cv, X, y, groups, stratify=y.ndim == 1)
        tested = np.concatenate([test for _, test in folds])
        # Every class weighs the same, which makes the score balanced accuracy.
        weights = np.ones(len(y)) if y.ndim > 1 else 1 / np.maximum(np.bincount(y[tested], minlength=len(y))[y], 1)
        losses = []
        for train, test in folds:
            task = self._task(y[train])
            stages = self._eliminate(X[train], task, sizes, np.empty(X.shape[1], int))
            decisions = (stage.decisions(X[test]) for stage in stages if len(stage.active) <= most)
            losses.append([weights[test] @ task.losses(outputs, y[test]) for outputs in decisions])
        return 1 - np.sum(losses, axis=0) / weights[tested].sum()

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _count(name: str, value: Any, total: int, default: float) -> int:
    """A number of features, given as itself or as a share of `total`."""
    value = default if value is None else value
    check_positive(name, value)
    if isinstance(value, Integral):
        return int(value)
    if value > 1:
        raise ValueError(f"{name} is {value!r}. Give a whole number, or a share between 0 and 1.")
    return max(int(value * total), 1)
