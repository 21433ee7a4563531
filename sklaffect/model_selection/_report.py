"""What the results of every kind of evaluation share."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

_MOST_SHOWN = 30


class Report:
    """Pooled scores and tables, which a subclass sets and names in `_scores` and `_tables`."""

    _scores: tuple[str, ...]
    _tables: tuple[str, ...]
    intervals: dict[str, Any]
    per_speaker: pd.DataFrame | None = None

    def __init__(
        self, predictions: pd.DataFrame, fold_scores: pd.DataFrame, *, protocol: str, leak: str | None
    ) -> None:
        self.predictions, self.fold_scores = predictions, fold_scores
        self.protocol, self.leak, self.speaker_independent = protocol, leak, leak is None

    def to_dict(self) -> dict[str, Any]:
        """Everything but the rows' predictions, in types that JSON can hold."""
        tables = {name: getattr(self, name) for name in self._tables}
        return {
            **{name: getattr(self, name) for name in ("protocol", "speaker_independent", "leak", *self._scores)},
            "intervals": {name: None if np.isnan(low) else [low, high] for name, (low, high) in self.intervals.items()},
            **{name: None if one is None else json.loads(one.to_json(orient="index")) for name, one in tables.items()},
        }

    def _report(self, unit: str, task: str, titles: Sequence[str], tables: dict[str, pd.DataFrame | None]) -> str:
        speakers = "" if self.per_speaker is None else f" from {len(self.per_speaker)} speakers"
        lines = [f"{len(self.predictions)} {unit}{speakers} in {task}: {self.protocol}"]
        lines += [self.leak or "Speaker-independent: no test speaker was heard in training.", ""]
        resampled = unit if self.per_speaker is None else "speakers"
        for title, name in zip(titles, self._scores, strict=True):
            low, high = self.intervals[name]
            interval = "" if np.isnan(low) else f"  (95% interval over {resampled}: {low:.3f} to {high:.3f})"
            lines.append(f"{title:<9}{getattr(self, name):.3f}{interval}")
        lines += [f"{name} {mean:.3f}  (mean of the folds)" for name, mean in self.fold_scores.mean().items()]
        return "\n".join(lines) + format_tables(tables)


def format_tables(tables: dict[str, pd.DataFrame | None]) -> str:
    """Each table that there is, after a blank line and its title."""
    options = {"float_format": "{:.3f}".format, "na_rep": "-", "max_rows": _MOST_SHOWN, "max_cols": _MOST_SHOWN}
    return "".join(
        f"\n\n{title}\n{table.rename_axis(index=None, columns=None).to_string(**options)}"
        for title, table in tables.items()
        if table is not None
    )
