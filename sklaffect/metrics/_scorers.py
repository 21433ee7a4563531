"""Scorers: what scikit-learn's `scoring=` takes."""

from abc import ABC, abstractmethod
from typing import Any

from sklearn.base import BaseEstimator, clone

from sklaffect._utils.estimators import set_params
from sklaffect._utils.messages import check_choice
from sklaffect.metrics._continuous import concordance_correlation, root_mean_squared_error


class Scorer(BaseEstimator, ABC):
    """Call it with `(estimator, X, y)` for a score, or with keywords alone for a scorer with those options."""

    @abstractmethod
    def _score(self, estimator: Any, X: Any, y: Any) -> float: ...

    def _check_params(self) -> None:
        """Raise at once, since a search would turn an error in scoring into NaN."""

    def __call__(self, estimator: Any = None, X: Any = None, y: Any = None, **options: Any) -> Any:
        scorer = set_params(clone(self), options)
        scorer._check_params()
        return scorer if estimator is None else scorer._score(estimator, X, y)


class _ContinuousScorer(Scorer):
    def __init__(self, *, recordings: str = "joined", dimension: int | None = None) -> None:
        self.recordings = recordings
        self.dimension = dimension

    def _check_params(self) -> None:
        check_choice("recordings", self.recordings, ("joined", "averaged"))
        if not (self.dimension is None or hasattr(self.dimension, "__index__")):
            raise ValueError(f"dimension is {self.dimension!r}. Give its column in the traces, such as 0.")

    def _apply(self, metric: Any, estimator: Any, X: Any, y: Any) -> float:
        scores = metric(y, estimator.predict(X), recordings=self.recordings, multioutput="raw_values")
        return float(scores.mean() if self.dimension is None else scores[self.dimension])


class CCCScorer(_ContinuousScorer):
    """`concordance_correlation` as a scorer, averaged over dimensions.

    Pass `ccc_scorer` itself, or give it options, as in `ccc_scorer(recordings="averaged", dimension=0)`.
    """

    def _score(self, estimator: Any, X: Any, y: Any) -> float:
        return self._apply(concordance_correlation, estimator, X, y)


class RMSEScorer(_ContinuousScorer):
    """`root_mean_squared_error` as a scorer. It is negated, so that greater is better. Options are as for CCC."""

    def _score(self, estimator: Any, X: Any, y: Any) -> float:
        return -self._apply(root_mean_squared_error, estimator, X, y)


ccc_scorer, rmse_scorer = CCCScorer(), RMSEScorer()
