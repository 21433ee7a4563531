"""Weakening what varies within a class, such as the voice that says a word."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.extmath import randomized_svd
from sklearn.utils.validation import check_is_fitted, validate_data

from sklaffect._utils.messages import check_positive
from sklaffect._utils.scaling import safe_scale


class WithinClassWhitener(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Standardise the features, and shrink the directions in which examples of one class differ.

    Unlike discriminant analysis it drops no direction, so it also serves classes that training never saw.

    Parameters
    ----------
    alpha : float, default=0.5
        What is added to the within-class scatter's diagonal, in multiples of the number of features. More shrinks less.
    n_components : int, default=512
        The most directions to shrink.

    Attributes
    ----------
    mean_, scale_ : array of shape (n_features,)
    components_ : array of shape (n_components, n_features)
    gains_ : array of shape (n_components,)
        What is left of each direction.

    Examples
    --------
    >>> whitener = WithinClassWhitener().fit([[0, -1], [0, 1], [2, -1], [2, 1]], ["a", "a", "b", "b"])
    >>> whitener.transform([[2, 1]]).round(2).tolist()
    [[1.0, 0.45]]
    """

    def __init__(self, *, alpha: float = 0.5, n_components: int = 512) -> None:
        self.alpha = alpha
        self.n_components = n_components

    def fit(self, X: Any, y: Any) -> Self:
        """Find the directions, from `X` `(n_samples, n_features)` and the classes `y`."""
        check_positive("alpha", self.alpha)
        check_positive("n_components", self.n_components, whole=True)
        X, y = validate_data(self, X, y, dtype=np.float64)
        self.mean_ = X.mean(axis=0)
        self.scale_ = safe_scale(self.mean_, X.std(axis=0))
        within = (X - pd.DataFrame(X).groupby(y).transform("mean").to_numpy()) / self.scale_
        _, lengths, components = randomized_svd(within, min(self.n_components, *X.shape), n_iter=2, random_state=0)
        self.components_, self.gains_ = (
            components.astype(np.float32),
            (1 + lengths**2 / (self.alpha * X.shape[1])) ** -0.5,
        )
        return self

    def transform(self, X: Any) -> np.ndarray:
        """The features, with as many columns."""
        check_is_fitted(self)
        X = (validate_data(self, X, dtype=np.float64, reset=False) - self.mean_) / self.scale_
        return X - (X @ self.components_.T * (1 - self.gains_)) @ self.components_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
