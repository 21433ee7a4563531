"""Testing a few-shot model on new classes, and the report of that."""

from typing import Any

import numpy as np
import pandas as pd

from sklaffect._utils.messages import listing
from sklaffect.metrics import episodic_scorer
from sklaffect.metrics._episodes import EpisodicAccuracy, draw_episodes
from sklaffect.metrics._scorers import EpisodicScorer
from sklaffect.model_selection._report import Result

Tests = dict[str, EpisodicScorer]


def _as_list(scoring: Any) -> list[Any]:
    given = list(scoring.values()) if isinstance(scoring, dict) else scoring or episodic_scorer
    return list(given) if isinstance(given, list | tuple) else [given]


def most_ways(scoring: Any) -> int:
    """How many classes a test fold needs."""
    return max(getattr(scorer, "n_way", episodic_scorer.n_way) for scorer in _as_list(scoring))


def find_support_leak(tests: Tests, groups: np.ndarray | None) -> str | None:
    """Why a query's speaker may be in its support, if they may."""
    if groups is not None and all(scorer.across_speakers for scorer in tests.values()):
        return None
    cause = "no speakers were given as groups" if groups is None else "across_speakers is False"
    return f"The score is not speaker-independent: {cause}, so a query and its support may be by one speaker."


def plan_tests(scoring: Any, y: np.ndarray, groups: np.ndarray | None, test_rows: list[np.ndarray]) -> Tests:
    """The tests by name. Raises, before any training, if a fold is too small for one."""
    scorers = _as_list(scoring)
    if others := [scorer for scorer in scorers if not isinstance(scorer, EpisodicScorer)]:
        raise ValueError(
            f"The test classes are new, and scoring={others[0]!r} would compare them with the training classes, which "
            "is always wrong. Give episodic_scorer, or leave scoring out."
        )
    names = scoring if isinstance(scoring, dict) else [f"{one.n_way}-way {one.k_shot}-shot" for one in scorers]
    if len(set(names)) < len(scorers):
        raise ValueError(f"Two tests have one name ({listing(names)}). Give scoring as a dict, with a name for each.")
    for fold, rows in enumerate(test_rows):
        for scorer in scorers:
            try:
                draw_episodes(y[rows], **scorer.arguments(None if groups is None else groups[rows]) | {"n_episodes": 1})
            except ValueError as error:
                raise ValueError(f"In fold {fold}: {error}") from None
    return dict(zip(names, scorers, strict=True))


class EpisodicEvaluation(Result):
    """What `evaluate` found for a few-shot model on new classes. Printing it gives a report.

    Attributes
    ----------
    accuracy : float
        That of the first test, as a mean over all the folds' classes.
    scores : DataFrame
        Each test's accuracy, and its 95% interval over classes as low and high.
    per_class, fold_scores : DataFrame
        Each test's accuracy for each class, and for each fold.
    speaker_independent : bool
        Whether every query's speaker was kept out of its support. Training may have heard them say other classes.

    The other attributes are those of `Result`.
    """

    score_name, _scores, _tables = "accuracy", ("accuracy",), ("scores", "per_class", "fold_scores")

    def __init__(self, folds: list[dict[str, EpisodicAccuracy]], **split: Any) -> None:
        super().__init__(**split)
        tables = [pd.DataFrame({name: result.per_class for name, result in fold.items()}) for fold in folds]
        self.per_class = pd.concat(tables).groupby(level=0).mean().rename_axis("label")
        self.fold_scores = pd.DataFrame([table.mean() for table in tables]).rename_axis("fold")
        rows = [EpisodicAccuracy.of(column)[:3] for _, column in self.per_class.items()]
        self.scores = pd.DataFrame(rows, self.per_class.columns, ["accuracy", "low", "high"])
        self.score = self.accuracy = rows[0][0]
        self.interval = rows[0][1:]
        self._sums = np.column_stack([self.per_class.iloc[:, 0], np.ones(len(self.per_class))])

    def _score_of(self, sums: np.ndarray) -> np.ndarray:
        return sums[..., 0] / sums[..., 1]

    def _summary(self) -> tuple[list[str], pd.DataFrame, dict[str, pd.DataFrame | None]]:
        lines = [
            f"{len(self.per_class)} classes, each tested by a model that never saw it: {self.protocol}",
            self.leak or "No query's speaker was in its support. Training may have heard them say other classes.",
        ]
        hardest = self.per_class.nsmallest(10, self.per_class.columns[0])
        return lines, self.scores.rename(index=str).rename_axis("classes"), {"The hardest classes": hardest}
