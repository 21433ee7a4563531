"""What the results of every kind of evaluation share."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

_MOST_SHOWN = 30


class Result:
    """What `evaluate` gives for any task. A subclass lists its tables in `_tables`.

    Attributes
    ----------
    score : float
        The main score, which `score_name` names: UAR, CCC or few-shot accuracy.
    interval : (float, float)
        Its 95% confidence interval.
    protocol : str
        How the data was split.
    speaker_independent : bool
    leak : str or None
        Why not, if not.
    robustness : DataFrame or None
        If asked for, the score under each change to the test recordings, and `kept`: the share of answers that stay
        the same or, for a regressor, the CCC between the two predictions.
    chosen : DataFrame or None
        The parameters that a search chose in each fold.
    curves : DataFrame or None
        A network's epoch, train_loss and any valid_loss, by fold.
    names : Series
        Each tested row's path, or its place in `X`.
    settings : dict
        The model, the arguments and the libraries' versions.
    seconds : float
        How long the evaluation took.
    """

    score_name: str
    score: float
    interval: tuple[float, float]
    robustness: pd.DataFrame | None = None
    chosen: pd.DataFrame | None = None
    curves: pd.DataFrame | None = None
    names: pd.Series
    settings: dict[str, Any]
    seconds: float

    _tables: tuple[str, ...]
    _scores: tuple[str, ...]
    _sums: np.ndarray  # for each speaker, row or class that an interval resamples

    def __init__(self, *, protocol: str, leak: str | None) -> None:
        self.protocol, self.leak, self.speaker_independent = protocol, leak, leak is None

    def _score_of(self, sums: np.ndarray) -> np.ndarray:
        """`score`, from the sum of some of `_sums`, with any axes in front."""
        raise NotImplementedError

    def _summary(self) -> tuple[list[str], pd.DataFrame, dict[str, pd.DataFrame | None]]:
        """The report's opening lines, its scores as value, low and high, and its tables under their titles."""
        raise NotImplementedError

    def _more_tables(self) -> dict[str, pd.DataFrame | None]:
        chosen = None if self.chosen is None else self.chosen.map(repr)
        return {"Under changes to the test recordings": self.robustness, "Chosen in each fold": chosen}

    def to_dict(self) -> dict[str, Any]:
        """Everything but the rows' predictions, in types that JSON can hold."""
        plain = ("protocol", "speaker_independent", "leak", *self._scores, "settings", "seconds")
        tables = {name: table_to_dict(getattr(self, name)) for name in (*self._tables, "robustness", "chosen")}
        return {name: getattr(self, name) for name in plain} | tables

    def __repr__(self) -> str:
        lines, scores, tables = self._summary()
        width = max(9, *(len(name) + 1 for name in scores.index))
        for name, value, low, high in scores.itertuples():
            interval = "" if np.isnan(low) else f"  (95% interval over {scores.index.name}: {low:.3f} to {high:.3f})"
            lines.append(f"{name:<{width}}{value:.3f}{interval}")
        return "\n".join([*lines[:2], "", *lines[2:]]) + format_tables(tables | self._more_tables())


class RowResult(Result):
    """A result with a prediction for each tested row. A subclass sets the scores that it names in `_scores`."""

    intervals: dict[str, Any]
    per_speaker: pd.DataFrame | None = None

    def __init__(self, predictions: pd.DataFrame, fold_scores: pd.DataFrame, **split: Any) -> None:
        super().__init__(**split)
        self.predictions, self.fold_scores = predictions, fold_scores.rename_axis("fold")

    def _set_scores(self, scores: np.ndarray, intervals: np.ndarray) -> None:
        vars(self).update(zip(self._scores, scores.tolist(), strict=False))
        self.intervals = dict(zip(self._scores, map(tuple, intervals.tolist()), strict=False))
        self.score, self.interval = getattr(self, self.score_name), self.intervals[self.score_name]

    def to_dict(self) -> dict[str, Any]:
        intervals = {name: None if np.isnan(low) else [low, high] for name, (low, high) in self.intervals.items()}
        return super().to_dict() | {"intervals": intervals}

    def _opening(self, unit: str, task: str, titles: Sequence[str]) -> tuple[list[str], pd.DataFrame]:
        speakers = "" if self.per_speaker is None else f" from {len(self.per_speaker)} speakers"
        lines = [f"{len(self.predictions)} {unit}{speakers} in {task}: {self.protocol}"]
        lines.append(self.leak or "Speaker-independent: no test speaker was heard in training.")
        rows = {
            title: (getattr(self, name), *self.intervals[name])
            for title, name in zip(titles, self._scores, strict=True)
        }
        rows |= {
            f"{name} (mean of the folds)": (mean, np.nan, np.nan) for name, mean in self.fold_scores.mean().items()
        }
        index = pd.Index(rows, name=unit if self.per_speaker is None else "speakers")
        return lines, pd.DataFrame(rows.values(), index, ["value", "low", "high"])


def table_to_dict(table: pd.DataFrame | None) -> dict[str, Any] | None:
    """A table by rows, in types that JSON can hold."""
    if table is None:
        return None
    plain = table.map(lambda value: value if value is None or np.isscalar(value) else repr(value))
    return json.loads(plain.to_json(orient="index"))


def format_tables(tables: dict[str, pd.DataFrame | None]) -> str:
    """Each table that there is, after a blank line and its title."""
    options = {"float_format": "{:.3f}".format, "na_rep": "-", "max_rows": _MOST_SHOWN, "max_cols": _MOST_SHOWN}
    return "".join(
        f"\n\n{title}\n{table.rename_axis(index=None, columns=None).to_string(**options)}"
        for title, table in tables.items()
        if table is not None
    )
