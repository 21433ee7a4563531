"""Several models on the same folds."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from sklaffect.model_selection._report import Result, format_tables, table_to_dict
from sklaffect.model_selection._scores import bootstrap_intervals


class Comparison:
    """What `evaluate` found for a dict of models. Printing it gives a report.

    Attributes
    ----------
    results : dict
        Each model's own result.
    scores : DataFrame
        A row for each model: its UAR, CCC or few-shot accuracy with a 95% interval (low, high), its gain over the first
        model with an interval from resampling the same speakers or classes for both (gain_low, gain_high), and seconds.
    """

    def __init__(self, results: Mapping[str, Result]) -> None:
        self.results, first = dict(results), next(iter(results.values()))
        rows = [
            (one.score, *one.interval, one.score - first.score, *_gain_interval(one, first), one.seconds)
            for one in results.values()
        ]
        columns = [first.score_name, "low", "high", "gain", "gain_low", "gain_high", "seconds"]
        self.scores = pd.DataFrame(rows, pd.Index(results, name="model"), columns)

    def to_dict(self) -> dict[str, Any]:
        """The scores and each model's result, in types that JSON can hold."""
        results = {name: result.to_dict() for name, result in self.results.items()}
        return {"scores": table_to_dict(self.scores), "results": results}

    def __repr__(self) -> str:
        reports = "\n\n".join(f"== {name} ==\n{result}" for name, result in self.results.items())
        return reports + format_tables({"== On the same folds, with 95% intervals ==": self.scores})


def _gain_interval(one: Result, first: Result) -> np.ndarray:
    def gain(sums: np.ndarray) -> np.ndarray:
        return (one._score_of(sums[..., 0]) - first._score_of(sums[..., 1]))[..., None]

    return bootstrap_intervals(np.stack([one._sums, first._sums], axis=-1), gain)[0]
