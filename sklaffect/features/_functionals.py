"""Pooling a sequence into one row."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from sklaffect._dsp.contours import FUNCTIONALS, percentiles_of_sorted, summarise
from sklaffect._utils.messages import check_choice
from sklaffect.base import SequenceInput


class Functionals(SequenceInput, TransformerMixin, BaseEstimator):
    """Statistics over time of each feature of a sequence, as float32 `(sequences, features * statistics)`.

    Parameters
    ----------
    functionals : sequence of str, default=all twelve
        From those of IS09: "max", "min", "range", "maxPos", "minPos", "amean", "linregc1" (slope), "linregc2" (offset),
        "linregerrQ" (the line's mean squared error), "stddev", "skewness" and "kurtosis". Time is counted in frames.
    percentiles : sequence of float, default=()
        Between 0 and 100, interpolated as by `numpy.percentile`.

    Examples
    --------
    >>> Functionals(["amean", "max"], percentiles=[50]).fit_transform([[[1], [2], [6]]])
    array([[3., 6., 2.]], dtype=float32)
    """

    treats_rows_alone = True

    def __init__(self, functionals: Sequence[str] = FUNCTIONALS, *, percentiles: Sequence[float] = ()) -> None:
        self.functionals = functionals
        self.percentiles = percentiles

    def _check_params(self) -> None:
        if np.ndim(self.functionals) != 1 or np.ndim(self.percentiles) != 1:
            raise ValueError("functionals and percentiles are lists, such as ['amean'] and [10, 50, 90].")
        for name in self.functionals:
            check_choice("functional", name, FUNCTIONALS)
        if not all(0 <= percentile <= 100 for percentile in self.percentiles):
            raise ValueError(f"percentiles must be between 0 and 100, but they are {self.percentiles}.")
        if not len(self.functionals) + len(self.percentiles):
            raise ValueError("There is nothing to compute. Give functionals, percentiles or both.")

    def fit(self, X: Any, y: Any = None) -> Self:
        """Note the number of features. Nothing else is learnt."""
        self._check_params()
        self._check_inputs(X, reset=True)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """One row for each sequence: all the statistics of the first feature, then those of the next."""
        check_is_fitted(self)
        return np.stack([self._pool(sequence) for sequence in self._check_inputs(X, reset=False)])

    def _pool(self, sequence: np.ndarray) -> np.ndarray:
        contours, n_named = np.array(sequence.T, order="C"), len(self.functionals)
        row = np.empty((len(contours), n_named + len(self.percentiles)), np.float32)
        if n_named:
            summarise(contours, len(sequence), twelve := np.empty((len(contours), len(FUNCTIONALS)), np.float32))
            row[:, :n_named] = twelve[:, [FUNCTIONALS.index(name) for name in self.functionals]]
        if len(self.percentiles):
            contours.sort(axis=1)
            row[:, n_named:] = percentiles_of_sorted(contours, np.asarray(self.percentiles))
        return row.ravel()

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Names such as `mfcc[1]_amean` and `mfcc[1]_p50`."""
        if input_features is None:
            check_is_fitted(self)
            input_features = [f"x{k}" for k in range(self.n_features_in_)]
        statistics = [*self.functionals, *(f"p{percentile:g}" for percentile in self.percentiles)]
        return np.array([f"{name}_{statistic}" for name in input_features for statistic in statistics], object)
