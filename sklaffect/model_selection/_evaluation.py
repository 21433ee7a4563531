"""The result of an evaluation, and its report."""

import json
from typing import Any

import numpy as np
import pandas as pd

from sklaffect.model_selection._scores import (
    SCORE_NAMES,
    bootstrap_intervals,
    class_scores,
    count_outcomes,
    overall_scores,
)

_MOST_SHOWN = 30


class Evaluation:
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
    protocol : str
        How the data was split.
    speaker_independent : bool
        Whether speakers were given, and none was on both sides of a split.
    leak : str or None
        Why not, if not.
    """

    def __init__(
        self,
        predictions: pd.DataFrame,
        probabilities: pd.DataFrame | None,
        fold_scores: pd.DataFrame,
        *,
        protocol: str,
        leak: str | None,
    ) -> None:
        self.predictions, self.probabilities, self.fold_scores = predictions, probabilities, fold_scores
        self.protocol, self.leak, self.speaker_independent = protocol, leak, leak is None

        codes, classes = pd.factorize(pd.concat([predictions["label"], predictions["predicted"]]), sort=True)
        labels, predicted = codes.reshape(2, -1)
        units, speakers = pd.factorize(predictions.get("speaker", predictions.index), sort=True)
        counts = count_outcomes(units, labels, predicted, len(classes))
        total = counts.sum(axis=0)

        self.uar, self.accuracy, self.macro_f1 = overall_scores(total).tolist()
        self.intervals = dict(zip(SCORE_NAMES, map(tuple, bootstrap_intervals(counts).tolist()), strict=True))
        by_class = dict(zip(("precision", "recall", "f1"), class_scores(total), strict=True))
        self.per_class = pd.DataFrame({**by_class, "clips": total[1].astype(int)}, classes.rename("label"))
        self.per_speaker = None
        if "speaker" in predictions:
            self.per_speaker = pd.DataFrame(overall_scores(counts)[:, :2], speakers.rename("speaker"), SCORE_NAMES[:2])
            self.per_speaker["clips"] = np.bincount(units)
        cells = np.bincount(labels * len(classes) + predicted, minlength=len(classes) ** 2).reshape(len(classes), -1)
        self.confusion = pd.DataFrame(cells, classes.rename("label"), classes.rename("predicted"))

    def to_dict(self) -> dict[str, Any]:
        """Everything but the rows' predictions, in types that JSON can hold."""
        tables = {name: getattr(self, name) for name in ("per_class", "per_speaker", "confusion", "fold_scores")}
        return {
            **{name: getattr(self, name) for name in ("protocol", "speaker_independent", "leak", *SCORE_NAMES)},
            "intervals": {name: None if np.isnan(low) else [low, high] for name, (low, high) in self.intervals.items()},
            **{name: None if one is None else json.loads(one.to_json(orient="index")) for name, one in tables.items()},
        }

    def __repr__(self) -> str:
        speakers = "" if self.per_speaker is None else f" from {len(self.per_speaker)} speakers"
        lines = [f"{len(self.predictions)} clips{speakers} in {len(self.per_class)} classes: {self.protocol}"]
        lines += [self.leak or "Speaker-independent: no test speaker was heard in training.", ""]
        resampled = "clips" if self.per_speaker is None else "speakers"
        for title, name in zip(("UAR", "Accuracy", "Macro-F1"), SCORE_NAMES, strict=True):
            low, high = self.intervals[name]
            interval = "" if np.isnan(low) else f"  (95% interval over {resampled}: {low:.3f} to {high:.3f})"
            lines.append(f"{title:<9}{getattr(self, name):.3f}{interval}")
        lines += [f"{name} {mean:.3f}  (mean of the folds)" for name, mean in self.fold_scores.mean().items()]
        tables = {
            "By class": self.per_class,
            "Confusion (true labels in rows, predictions in columns)": self.confusion,
            "By speaker": self.per_speaker,
        }
        for title, table in tables.items():
            if table is not None:
                bare = table.rename_axis(index=None, columns=None)
                text = bare.to_string(
                    float_format="{:.3f}".format, na_rep="-", max_rows=_MOST_SHOWN, max_cols=_MOST_SHOWN
                )
                lines += ["", title, text]
        return "\n".join(lines)
