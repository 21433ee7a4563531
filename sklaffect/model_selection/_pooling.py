"""The folds' outcomes to one result."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_regressor

from sklaffect._utils.estimators import last_step
from sklaffect.metrics import concordance_correlation
from sklaffect.metrics._episodes import EpisodicAccuracy
from sklaffect.model_selection._continuous import ContinuousEvaluation
from sklaffect.model_selection._evaluation import Evaluation
from sklaffect.model_selection._fewshot import EpisodicEvaluation
from sklaffect.model_selection._folds import UNCHANGED, Outcome, Task
from sklaffect.model_selection._report import Result


def pool(model: Any, outcomes: list[Outcome], task: Task, places: np.ndarray, **split: Any) -> Result:
    """The result. `places` has what to index each row of `y` by, and `split` the protocol and the leak."""

    def result_of(predictions: list[Any], tables: list[Any]) -> Result:
        if task.is_episodic:
            folds = [{name: EpisodicAccuracy.of_answers(one) for name, one in fold.items()} for fold in predictions]
            return EpisodicEvaluation(folds, **split)
        rows, scores = _rows(predictions, task, places), pd.DataFrame([one.scores for one in outcomes])
        if is_regressor(model):
            clock = {name: getattr(last_step(model), name, None) for name in ("target_names", "step")}
            return ContinuousEvaluation(rows.rename(columns={"label": "rated"}), scores, **clock, **split)
        table = None if any(one is None for one in tables) else pd.concat(tables).sort_index(kind="stable")
        return Evaluation(rows, None if table is None else table.set_axis(places[table.index]), scores, **split)

    usual = [outcome.predicted for outcome in outcomes]
    result = result_of(usual, [outcome.probabilities for outcome in outcomes])
    if any(outcome.curve is not None for outcome in outcomes):
        result.curves = pd.concat({k: one.curve for k, one in enumerate(outcomes)}, names=["fold"]).droplevel(1)
    if outcomes[0].chosen is not None:
        result.chosen = pd.DataFrame([outcome.chosen for outcome in outcomes], dtype=object).rename_axis("fold")
    rows = {}
    for change in outcomes[0].changed:
        changed = [outcome.changed[change] for outcome in outcomes]
        score = result_of([{"": one} for one in changed] if task.is_episodic else changed, [None]).score
        rows[change] = score, _kept(model, usual, changed, task)
    if rows:
        rows = {UNCHANGED: (result.score, 1.0), **rows}
        table = pd.DataFrame(rows.values(), list(rows), [result.score_name, "kept"]).rename_axis("change")
        if outcomes[0].confidence:
            confidence = [np.concatenate([one.confidence[change] for one in outcomes]).mean() for change in rows]
            table.insert(1, "confidence", np.array(confidence, float))
        result.robustness = table
    return result


def _kept(model: Any, usual: list[Any], changed: list[Any], task: Task) -> float:
    """The share of answers that stay the same or, for a regressor, the CCC between the two predictions."""
    if task.is_episodic:
        usual, changed = [next(iter(fold.values()))["answer"] for fold in usual], [one["answer"] for one in changed]
    before, after = np.concatenate(usual), np.concatenate(changed)
    return concordance_correlation(before, after) if is_regressor(model) else float(np.mean(before == after))


def _as_cells(values: np.ndarray) -> Any:
    """Several ratings of one recording share a cell."""
    return values if values.ndim == 1 else list(map(tuple, values.tolist()))


def _rows(predictions: list[np.ndarray], task: Task, places: np.ndarray) -> pd.DataFrame:
    tested = np.concatenate([test for _, test in task.folds])
    columns = {
        **({} if task.groups is None else {"speaker": task.groups[tested]}),
        "fold": np.repeat(np.arange(len(task.folds)), [len(test) for _, test in task.folds]),
        "label": _as_cells(task.y[tested]),
        "predicted": _as_cells(np.concatenate(predictions)),
    }
    return pd.DataFrame(columns, places[tested]).sort_index(kind="stable")
