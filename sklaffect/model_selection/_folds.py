"""Fitting a model in each fold, and keeping what the report needs of it."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils.parallel import Parallel, delayed

from sklaffect._utils.estimators import last_step, parts, predict_with_probabilities, predicts_traces, split_last
from sklaffect._utils.fitting import fit_with_groups
from sklaffect._utils.progress import progress
from sklaffect.base import SequenceInput
from sklaffect.io import as_sequences, as_traces, object_array
from sklaffect.metrics._episodes import embed_new_classes, run_episodes
from sklaffect.model_selection._extraction import extracted_once
from sklaffect.model_selection._protocols import Folds
from sklaffect.model_selection._robustness import PADDED, silent_rows


class Task(NamedTuple):
    """What every fold needs. On new classes, the `scorers` are the episodic tests."""

    y: np.ndarray
    groups: np.ndarray | None
    folds: Folds
    scorers: dict[str, Any]
    is_episodic: bool


class Outcome(NamedTuple):
    """One fold's results. `changed` has what `predicted` has, under each change to the recordings."""

    predicted: Any
    changed: dict[str, Any]
    probabilities: pd.DataFrame | None = None
    scores: dict[str, float] | None = None
    curve: pd.DataFrame | None = None
    chosen: dict[str, Any] | None = None


def take(X: Any, rows: np.ndarray) -> Any:
    """Some rows of a frame, an array or a list."""
    if hasattr(X, "iloc"):
        return X.iloc[rows]
    return X[rows] if hasattr(X, "shape") else [X[row] for row in rows]


def run_folds(model: Any, X: Any, changed: dict[str, Any], task: Task, n_jobs: Any, verbose: bool) -> list[Outcome]:
    """Each fold's outcome. `changed` has other versions of `X` to test on."""
    with extracted_once(model, X) as (rest, inputs, extract):
        if predicts_traces(model) and isinstance(rest[0] if isinstance(rest, Pipeline) else rest, SequenceInput):
            # Here a mismatch is named by its place in all of y, and not in a fold.
            as_traces(task.y, [len(sequence) for sequence in as_sequences(inputs)])
        running = Parallel(n_jobs, return_as="generator")(
            delayed(_run_fold)(
                clone(rest), inputs, {name: extract(take(one, fold[1])) for name, one in changed.items()}, fold, task
            )
            for fold in task.folds
        )
        return list(progress(running, total=len(task.folds), label="Folds", unit="fold", show=verbose))


def _run_fold(model: Any, X: Any, changed: dict[str, Any], fold: tuple[np.ndarray, np.ndarray], task: Task) -> Outcome:
    train, test = fold
    fit_with_groups(model, take(X, train), task.y[train], None if task.groups is None else task.groups[train])
    outcome = (_run_episodes if task.is_episodic else _predict)(model, take(X, test), changed, test, task)
    chosen = next((part.best_params_ for part in parts(model).values() if hasattr(part, "best_params_")), None)
    return outcome._replace(curve=_curve(last_step(model)), chosen=chosen)


def _curve(last: Any) -> pd.DataFrame | None:
    history = getattr(getattr(last, "classifier_", last), "history_", None)
    return pd.DataFrame(list(history)).filter(["epoch", "train_loss", "valid_loss"]) if history else None


def _run_episodes(model: Any, X: Any, changed: dict[str, Any], test: np.ndarray, task: Task) -> Outcome:
    """Each test's answers. Under a change, the first test's queries are changed, and their support is not."""
    y, speakers = task.y[test], None if task.groups is None else task.groups[test]
    network, support = embed_new_classes(model, X, y)
    tests = {name: scorer.arguments(speakers) for name, scorer in task.scorers.items()}
    queries = {name: embed_new_classes(model, one, y)[1] for name, one in changed.items()}
    return Outcome(
        {name: run_episodes(network, support, support, y, **arguments) for name, arguments in tests.items()},
        {name: run_episodes(network, one, support, y, **next(iter(tests.values()))) for name, one in queries.items()},
    )


def _predict(model: Any, X: Any, changed: dict[str, Any], test: np.ndarray, task: Task) -> Outcome:
    y, (last, inputs) = task.y[test], split_last(model, X)
    predicted, probabilities = predict_with_probabilities(last, inputs)
    if probabilities is not None:
        probabilities = pd.DataFrame(probabilities, test, last.classes_).reindex(
            columns=np.unique(task.y), fill_value=0.0
        )
    others = {name: np.reshape(model.predict(one), y.shape) for name, one in changed.items()}
    if others and predicts_traces(model):
        pairs = zip(others[PADDED], predicted, strict=True)
        others[PADDED] = object_array(padded[silent_rows(model) :][: len(trace)] for padded, trace in pairs)
    scores = {name: scorer(model, X, y) for name, scorer in task.scorers.items()}
    return Outcome(np.reshape(predicted, y.shape), others, probabilities, scores)
