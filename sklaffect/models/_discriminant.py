"""A linear classifier for many features and few rows."""

from typing import Any, Self

import numpy as np
from scipy.linalg import solve
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from sklaffect._utils.messages import check_positive
from sklaffect._utils.scaling import safe_scale
from sklaffect.models._calibration import fit_temperature
from sklaffect.models._classes import number_classes


class DiscriminantClassifier(ClassifierMixin, BaseEstimator):
    """Linear discriminant analysis with a ridge, for embeddings. It standardises the features itself.

    Every class weighs the same, however rare it is. It solves a system as large as the rows or the features, whichever
    are fewer, where `LinearDiscriminantAnalysis(shrinkage=...)` always takes the features. Probabilities have a
    temperature that is fitted on inner folds, and the likeliest class is the predicted one.

    Parameters
    ----------
    alpha : float, default=0.4
        What is added to the within-class scatter's diagonal, in multiples of the number of features.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
    coef_ : array of shape (n_classes, n_features)
    intercept_ : array of shape (n_classes,)
    temperature_ : float

    Examples
    --------
    >>> DiscriminantClassifier().fit([[0], [1], [7], [8]], ["low", "low", "high", "high"]).predict([[1.5]]).item()
    'low'
    """

    __metadata_request__fit = {"groups": True}  # noqa: RUF012

    def __init__(self, *, alpha: float = 0.4) -> None:
        self.alpha = alpha

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Train on `X` `(n_samples, n_features)` and the labels `y`. The inner folds hold out whole `groups`."""
        check_positive("alpha", self.alpha)
        X, y = validate_data(self, X, y, dtype=np.float64, copy=True)
        self.classes_, labels = number_classes(y)
        mean = X.mean(axis=0)
        scale = safe_scale(mean, X.std(axis=0)) * np.sqrt(X.shape[1])
        X -= mean
        X /= scale
        products = X @ X.T if len(X) < X.shape[1] else None

        def held_out_logits(is_held_out: np.ndarray) -> np.ndarray:
            coef, intercept = self._solve(X, products, labels, np.flatnonzero(~is_held_out))
            return (X[is_held_out] @ coef + intercept) * (~is_held_out).sum()

        self.temperature_ = fit_temperature(labels, held_out_logits, groups)
        coef, intercept = (part * len(X) for part in self._solve(X, products, labels, np.arange(len(X))))
        self.coef_ = coef.T / scale
        self.intercept_ = intercept - self.coef_ @ mean
        return self

    def _solve(
        self, X: np.ndarray, products: np.ndarray | None, labels: np.ndarray, rows: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The weights `(features, classes)` and intercepts from `rows`. `products` are those of all pairs of rows."""
        codes, X = labels[rows], X if len(rows) == len(X) else X[rows]
        averaging = (codes == np.arange(len(self.classes_))[:, None]) / np.bincount(codes)[:, None]
        means = averaging @ X
        if products is None:
            scatter = X.T @ X - (means.T * np.bincount(codes)) @ means
            coef = self._ridge(scatter, means.T)
        else:  # by Woodbury's identity, on the products of the rows less their class means
            centred = products[np.ix_(rows, rows)]
            centred -= (averaging @ centred)[codes]
            towards_means = centred @ averaging.T
            dual = self._ridge(centred - towards_means[:, codes], towards_means)
            coef = (means.T - X.T @ (dual - (averaging @ dual)[codes])) / self.alpha
        return coef, -(means.T * coef).sum(axis=0) / 2

    def _ridge(self, matrix: np.ndarray, right: np.ndarray) -> np.ndarray:
        matrix[np.diag_indices_from(matrix)] += self.alpha
        return solve(matrix, right, assume_a="pos", overwrite_a=True, check_finite=False)

    def _logits(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False) @ self.coef_.T + self.intercept_

    def predict_proba(self, X: Any) -> np.ndarray:
        """Probabilities `(n_samples, n_classes)` in the order of `classes_`, if all classes were equally common."""
        return softmax(self._logits(X) / self.temperature_, axis=1)

    def predict(self, X: Any) -> np.ndarray:
        """The likeliest class of each row."""
        best = self._logits(X).argmax(axis=1)
        return self.classes_[best]
