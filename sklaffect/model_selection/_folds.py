"""Fitting a model in each fold, and keeping what the report needs of it."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils.parallel import Parallel, delayed

from sklaffect._utils.estimators import last_step, parts, predict_with_probabilities, predicts_traces, split_last
from sklaffect._utils.fitting import fit_with_groups
from sklaffect._utils.folds import take
from sklaffect._utils.progress import progress
from sklaffect.base import SequenceInput
from sklaffect.io import as_sequences, as_traces, object_array
from sklaffect.metrics._episodes import embed_new_classes, run_episodes
from sklaffect.model_selection._extraction import Extracted, extracted_once, training_rows
from sklaffect.model_selection._protocols import Folds
from sklaffect.model_selection._robustness import rows_before

UNCHANGED = "unchanged"


class Task(NamedTuple):
    """What every fold needs. On new classes, the `scorers` are the episodic tests."""

    y: np.ndarray
    groups: np.ndarray | None
    folds: Folds
    scorers: dict[str, Any]
    is_episodic: bool


class Outcome(NamedTuple):
    """One fold's results. `changed` has what `predicted` has, under each change to the recordings.

    `confidence` has each answer's probability, unchanged and under each change, if the model gives any.
    """

    predicted: Any
    changed: dict[str, Any]
    confidence: dict[str, np.ndarray]
    probabilities: pd.DataFrame | None = None
    scores: dict[str, float] | None = None
    curve: pd.DataFrame | None = None
    chosen: dict[str, Any] | None = None


def run_folds(model: Any, X: Any, changed: dict[str, Any], task: Task, n_jobs: Any, verbose: bool) -> list[Outcome]:
    """Each fold's outcome. `changed` has other versions of `X` to test on."""
    with extracted_once(model, X, len(task.y), [train for train, _ in task.folds]) as once:
        first = once.model[0] if isinstance(once.model, Pipeline) else once.model
        if predicts_traces(model) and isinstance(first, SequenceInput):
            # Here a mismatch is named by its place in all of y, and not in a fold.
            as_traces(task.y, [len(sequence) for sequence in as_sequences(take(once.X, once.places))])
        running = Parallel(n_jobs, return_as="generator")(
            delayed(_run_fold)(
                once,
                training_rows(model, once.places, train),
                test,
                {name: once.extract(take(one, test)) for name, one in changed.items()},
                task,
            )
            for train, test in task.folds
        )
        return list(progress(running, total=len(task.folds), label="Folds", unit="fold", show=verbose))


def _run_fold(
    once: Extracted, train: tuple[np.ndarray, np.ndarray], test: np.ndarray, changed: dict[str, Any], task: Task
) -> Outcome:
    places, origins = train
    has_copies = (places != once.places[origins]).any()
    without_speakers = origins if has_copies else None  # a recording stays with its copies
    groups = without_speakers if task.groups is None else task.groups[origins]
    model = fit_with_groups(clone(once.model), take(once.X, places), task.y[origins], groups)
    run_test = _run_episodes if task.is_episodic else _predict
    outcome = run_test(model, take(once.X, once.places[test]), changed, test, task)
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
    answers = {name: run_episodes(network, support, support, y, **arguments) for name, arguments in tests.items()}
    first = next(iter(tests))
    others = {name: run_episodes(network, one, support, y, **tests[first]) for name, one in queries.items()}
    confidence = {name: one["confidence"].to_numpy() for name, one in {UNCHANGED: answers[first], **others}.items()}
    return Outcome(answers, others, confidence)


def _predict(model: Any, X: Any, changed: dict[str, Any], test: np.ndarray, task: Task) -> Outcome:
    y, answers, confidence, table = task.y[test], {}, {}, None
    for name, version in {UNCHANGED: X, **changed}.items():
        last, inputs = split_last(model, version)
        predicted, probabilities = predict_with_probabilities(last, inputs)
        answers[name] = np.reshape(predicted, y.shape)
        if probabilities is not None:
            confidence[name] = np.max(probabilities, axis=1)
        if probabilities is not None and name == UNCHANGED:
            table = pd.DataFrame(probabilities, test, last.classes_).reindex(columns=np.unique(task.y), fill_value=0.0)
    usual = answers.pop(UNCHANGED)
    if predicts_traces(model):
        answers = {name: _on_the_clock(traces, rows_before(model, name), usual) for name, traces in answers.items()}
    scores = {name: scorer(model, X, y) for name, scorer in task.scorers.items()}
    return Outcome(usual, answers, confidence, table, scores)


def _on_the_clock(traces: np.ndarray, n_before: int, usual: np.ndarray) -> np.ndarray:
    return object_array(trace[n_before:][: len(other)] for trace, other in zip(traces, usual, strict=True))
