"""The result of an evaluation, and its report."""

from typing import Any

import numpy as np
import pandas as pd

from sklaffect.model_selection._report import RowResult
from sklaffect.model_selection._scores import (
    SCORE_NAMES,
    bootstrap_intervals,
    class_scores,
    count_outcomes,
    overall_scores,
)


class Evaluation(RowResult):
    """What `evaluate` found. Scores are pooled over the folds' predictions. Printing it gives a report.

    Attributes
    ----------
    uar, accuracy, macro_f1 : float
        UAR is the unweighted average recall, or balanced accuracy.
    intervals : dict of (float, float)
        The 95% confidence interval of "uar", "accuracy" and "macro_f1". It resamples speakers, or clips where no
        speakers were given. It covers the choice of test speakers, and not the luck of training.
    per_class : DataFrame
        Each class's precision, recall, f1 and clips.
    per_speaker : DataFrame or None
        Each speaker's uar (over the classes that they have), accuracy and clips.
    confusion : DataFrame
        Counts, with true labels in rows and predictions in columns.
    predictions : DataFrame
        The speaker, fold, label and predicted label of each tested row, indexed by its place in `X`.
    probabilities : DataFrame or None
        For the same rows, a column for each class, where the model gives probabilities.
    fold_scores : DataFrame
        A row for each fold, and a column for each score that `scoring` asked for.

    The other attributes are those of `Result`.
    """

    uar: float
    accuracy: float
    macro_f1: float
    score_name = "uar"
    _scores = SCORE_NAMES
    _tables = ("per_class", "per_speaker", "confusion", "fold_scores")

    def __init__(
        self, predictions: pd.DataFrame, probabilities: pd.DataFrame | None, fold_scores: pd.DataFrame, **split: Any
    ) -> None:
        super().__init__(predictions, fold_scores, **split)
        self.probabilities = probabilities
        codes, classes = pd.factorize(pd.concat([predictions["label"], predictions["predicted"]]), sort=True)
        labels, predicted = codes.reshape(2, -1)
        units, speakers = pd.factorize(predictions.get("speaker", predictions.index), sort=True)
        counts = count_outcomes(units, labels, predicted, len(classes))
        total = counts.sum(axis=0)

        self._sums = counts
        self._set_scores(overall_scores(total), bootstrap_intervals(counts, overall_scores))
        by_class = dict(zip(("precision", "recall", "f1"), class_scores(total), strict=True))
        self.per_class = pd.DataFrame({**by_class, "clips": total[1].astype(int)}, classes.rename("label"))
        if "speaker" in predictions:
            self.per_speaker = pd.DataFrame(overall_scores(counts)[:, :2], speakers.rename("speaker"), SCORE_NAMES[:2])
            self.per_speaker["clips"] = np.bincount(units)
        cells = np.bincount(labels * len(classes) + predicted, minlength=len(classes) ** 2).reshape(len(classes), -1)
        self.confusion = pd.DataFrame(cells, classes.rename("label"), classes.rename("predicted"))

    def _score_of(self, sums: np.ndarray) -> np.ndarray:
        return overall_scores(sums)[..., 0]

    def _summary(self) -> tuple[list[str], pd.DataFrame, dict[str, pd.DataFrame | None]]:
        tables = {
            "By class": self.per_class,
            "Confusion (true labels in rows, predictions in columns)": self.confusion,
            "By speaker": self.per_speaker,
        }
        return *self._opening("clips", f"{len(self.per_class)} classes", ("UAR", "Accuracy", "Macro-F1")), tables
