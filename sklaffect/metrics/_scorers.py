"""Scorers: what scikit-learn's `scoring=` takes."""

from abc import ABC, abstractmethod
from typing import Any

from sklearn.base import BaseEstimator, clone

from sklaffect._utils.estimators import set_params
from sklaffect._utils.messages import check_choice
from sklaffect.metrics._continuous import concordance_correlation, root_mean_squared_error
from sklaffect.metrics._episodes import check_test, episodic_accuracy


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


class EpisodicScorer(Scorer):
    """`episodic_accuracy` as a scorer. Pass `episodic_scorer` itself, or as in `episodic_scorer(n_way=10, k_shot=5)`.

    Parameters
    ----------
    n_way, k_shot, n_episodes, random_state
        As for `episodic_accuracy`.
    across_speakers : bool or "auto", default="auto"
        Keep a query's speaker out of its support. scikit-learn gives a scorer no `groups`, so outside `evaluate` the
        speakers must be the `speaker` column of a frame `X`. "auto" does so where they are known, and True insists.
    """

    def __init__(
        self,
        *,
        n_way: int = 5,
        k_shot: int = 1,
        n_episodes: int = 1000,
        across_speakers: bool | str = "auto",
        random_state: int | None = 0,
    ) -> None:
        self.n_way = n_way
        self.k_shot = k_shot
        self.n_episodes = n_episodes
        self.across_speakers = across_speakers
        self.random_state = random_state

    def _check_params(self) -> None:
        check_test(self.n_way, self.k_shot, self.n_episodes)
        if not isinstance(self.across_speakers, bool):
            check_choice("across_speakers, which is neither True nor False:", self.across_speakers, ["auto"])

    def arguments(self, groups: Any) -> dict[str, Any]:
        """The keywords of `episodic_accuracy`, for test data with these speakers."""
        if self.across_speakers is True and groups is None:
            raise ValueError("across_speakers needs the speakers. Give X as a frame with audio and speaker columns.")
        own = {name: value for name, value in self.get_params().items() if name != "across_speakers"}
        return {**own, "groups": groups if self.across_speakers else None}

    def _score(self, estimator: Any, X: Any, y: Any) -> float:
        groups = X["speaker"] if "speaker" in getattr(X, "columns", ()) else None
        return episodic_accuracy(estimator, X, y, **self.arguments(groups)).accuracy


ccc_scorer, rmse_scorer, episodic_scorer = CCCScorer(), RMSEScorer(), EpisodicScorer()
