"""Standardising features so that none can outweigh the rest."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from sklaffect._utils.scaling import safe_scale


class BoundedScaler(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """The hyperbolic tangent of each standardised feature.

    Noise can move a few features far beyond anything in training. Merely standardised, they put a recording so far
    from every training row that an RBF kernel has nothing to go on.

    Attributes
    ----------
    mean_, scale_ : array of shape (n_features,)

    Examples
    --------
    >>> BoundedScaler().fit([[0], [2]]).transform([[1], [2], [500]]).round(2).tolist()
    [[0.0], [0.76], [1.0]]
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn each feature's mean and deviation."""
        X = validate_data(self, X, dtype=np.float64)
        self.mean_ = X.mean(axis=0)
        self.scale_ = safe_scale(self.mean_, X.std(axis=0))
        return self

    def transform(self, X: Any) -> np.ndarray:
        """The features, between -1 and 1."""
        check_is_fitted(self)
        return np.tanh((validate_data(self, X, dtype=np.float64, reset=False) - self.mean_) / self.scale_)
