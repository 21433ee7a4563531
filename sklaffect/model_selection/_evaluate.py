"""Cross-validating a model on speakers that it hasn't heard."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone, is_regressor
from sklearn.metrics import check_scoring, get_scorer_names
from sklearn.pipeline import Pipeline
from sklearn.utils.parallel import Parallel, delayed

from sklaffect._utils.estimators import is_few_shot, last_step, predicts_traces, split_last
from sklaffect._utils.fitting import fit_with_groups
from sklaffect._utils.messages import check_choice
from sklaffect._utils.progress import progress
from sklaffect.base import SequenceInput
from sklaffect.exceptions import SpeakerLeakWarning
from sklaffect.io import as_sequences, as_traces
from sklaffect.metrics import episodic_accuracy
from sklaffect.model_selection._continuous import ContinuousEvaluation
from sklaffect.model_selection._evaluation import Evaluation
from sklaffect.model_selection._extraction import extracted_once
from sklaffect.model_selection._fewshot import EpisodicEvaluation, Tests, find_support_leak, most_ways, plan_tests
from sklaffect.model_selection._protocols import Folds, find_leak, plan_folds, split_classes, tests_new_classes
from sklaffect.model_selection._targets import as_column, as_targets


class _Outcome(NamedTuple):
    predicted: np.ndarray
    probabilities: pd.DataFrame | None
    scores: dict[str, float]


def evaluate(
    model: Any,
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    cv: Any = None,
    scoring: Any = None,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> Any:
    """Cross-validate a model on speakers that it has not been trained on.

    Features are extracted once, and all bad recordings are reported before any training. Every step that learns is
    fitted afresh in each fold, with the training speakers as `groups` if it takes them.

    Parameters
    ----------
    model : classifier, regressor or Pipeline
        It is cloned, and stays unfitted.
    X : recordings or features
    y : array of shape (n,)
        The labels, or a regressor's ratings or traces.
    groups : array of shape (n,), default=None
        The speakers. The default is the `speaker` column of a frame `X`.
    cv : int, splitter or iterable, default=None
        The default leaves one speaker out at a time, or uses 5 folds of whole speakers where there are more than 10.
        A number gives that many folds of whole speakers. Without speakers, folds are shuffled, and stratified.
        For a few-shot model, the default and a number give folds of whole classes.
    scoring : str, callable, list or dict, default=None
        More scores, in scikit-learn's forms, for each fold. A scorer gets the fold's model without its leading
        extractors, and their output. On new classes these are the tests, and must be `episodic_scorer`s.
    n_jobs : int, default=None
        Folds to work on at once.
    verbose : bool, default=False
        Show a progress bar on long work.

    Returns
    -------
    result : Evaluation, or ContinuousEvaluation for a regressor, or EpisodicEvaluation for new classes
        Print it for a report.

    Warns
    -----
    SpeakerLeakWarning
        If there are no speakers, or if `cv` puts one on both sides of a split. The result says so too.

    Examples
    --------
    >>> from sklaffect.datasets import make_emotional_speech
    >>> from sklaffect.recipes import make_recipe
    >>> corpus = make_emotional_speech(n_speakers=4, n_repeats=3, random_state=0)
    >>> result = evaluate(make_recipe("emotion-svm"), corpus.data, corpus.target, groups=corpus.groups)
    >>> result.protocol, result.uar > 0.5
    ('leave one speaker out', True)
    """
    if groups is None and isinstance(X, pd.DataFrame) and "speaker" in X:
        groups = X["speaker"]
    y, is_continuous = as_targets(model, X, y), is_regressor(model)
    groups = None if groups is None else as_column(groups, "groups", "speaker", X)
    if is_few_shot(model):
        cv = split_classes(cv, y, most_ways(scoring))
    folds, protocol = plan_folds(cv, y, groups, stratify=not is_continuous)
    is_episodic = is_few_shot(model) and tests_new_classes(folds, y)
    scorers: Any = (
        plan_tests(scoring, y, groups, [test for _, test in folds]) if is_episodic else _make_scorers(scoring)
    )
    if (leak := find_support_leak(scorers, groups) if is_episodic else find_leak(folds, groups)) is not None:
        warnings.warn(leak, SpeakerLeakWarning, stacklevel=2)

    outcomes = _run_folds(
        _run_episodes if is_episodic else _predict, model, X, y, groups, folds, scorers, n_jobs, verbose
    )
    if is_episodic:
        return EpisodicEvaluation(outcomes, protocol=protocol, leak=leak)
    predictions, probabilities, fold_scores = _pool(outcomes, folds, y, groups)
    if not is_continuous:
        return Evaluation(predictions, probabilities, fold_scores, protocol=protocol, leak=leak)
    predictions, names = predictions.rename(columns={"label": "rated"}), getattr(last_step(model), "target_names", None)
    return ContinuousEvaluation(predictions, fold_scores, names=names, protocol=protocol, leak=leak)


def _run_folds(
    run: Callable[..., Any],
    model: Any,
    X: Any,
    y: np.ndarray,
    groups: Any,
    folds: Folds,
    scorers: Any,
    n_jobs: int | None,
    verbose: bool,
) -> list[Any]:
    """What `run` gives for each fold's fitted model and test rows."""
    with extracted_once(model, X) as (rest, inputs):
        if predicts_traces(model) and isinstance(rest[0] if isinstance(rest, Pipeline) else rest, SequenceInput):
            # Here a mismatch is named by its place in all of y, and not in a fold.
            as_traces(y, [len(sequence) for sequence in as_sequences(inputs)])
        running = Parallel(n_jobs, return_as="generator")(
            delayed(_fit_and_run)(run, clone(rest), inputs, y, groups, fold, scorers) for fold in folds
        )
        return list(progress(running, total=len(folds), label="Folds", unit="fold", show=verbose))


def _fit_and_run(
    run: Callable[..., Any],
    model: Any,
    X: Any,
    y: np.ndarray,
    groups: Any,
    fold: tuple[np.ndarray, np.ndarray],
    scorers: Any,
) -> Any:
    train, test = fold
    fit_with_groups(model, _take(X, train), y[train], None if groups is None else groups[train])
    return run(model, _take(X, test), y, groups, test, scorers)


def _run_episodes(model: Any, X: Any, y: np.ndarray, groups: Any, test: np.ndarray, tests: Tests) -> dict[str, Any]:
    speakers = None if groups is None else groups[test]
    return {name: episodic_accuracy(model, X, y[test], **scorer.arguments(speakers)) for name, scorer in tests.items()}


def _make_scorers(scoring: Any) -> dict[str, Callable[..., float]]:
    if isinstance(scoring, str):
        scoring = [scoring]
    elif callable(scoring):
        scoring = {"score": scoring}
    named = scoring if isinstance(scoring, dict) else {name: name for name in scoring or ()}
    for scorer in named.values():
        if not callable(scorer):
            check_choice("scoring", scorer, get_scorer_names())
    return {name: check_scoring(scoring=scorer) for name, scorer in named.items()}


def _take(X: Any, rows: np.ndarray) -> Any:
    if hasattr(X, "iloc"):
        return X.iloc[rows]
    return X[rows] if hasattr(X, "shape") else [X[row] for row in rows]


def _predict(model: Any, X: Any, y: np.ndarray, groups: Any, test: np.ndarray, scorers: dict[str, Any]) -> _Outcome:
    last, inputs = split_last(model, X)
    probabilities = None
    if hasattr(last, "predict_proba"):
        probabilities = pd.DataFrame(last.predict_proba(inputs), test, last.classes_).reindex(
            columns=np.unique(y), fill_value=0.0
        )
    scores = {name: scorer(model, X, y[test]) for name, scorer in scorers.items()}
    return _Outcome(np.reshape(last.predict(inputs), y[test].shape), probabilities, scores)


def _as_cells(values: np.ndarray) -> Any:
    """Several ratings of one recording share a cell."""
    return values if values.ndim == 1 else list(map(tuple, values.tolist()))


def _pool(
    outcomes: list[_Outcome], folds: Folds, y: np.ndarray, groups: np.ndarray | None
) -> tuple[pd.DataFrame, pd.DataFrame | None, pd.DataFrame]:
    """The predictions and probabilities in the order of `X`, and each fold's extra scores."""
    tested = np.concatenate([test for _, test in folds])
    columns = {
        **({} if groups is None else {"speaker": groups[tested]}),
        "fold": np.repeat(np.arange(len(folds)), [len(test) for _, test in folds]),
        "label": _as_cells(y[tested]),
        "predicted": _as_cells(np.concatenate([outcome.predicted for outcome in outcomes])),
    }
    tables = [outcome.probabilities for outcome in outcomes]
    probabilities = None if any(table is None for table in tables) else pd.concat(tables).sort_index(kind="stable")
    fold_scores = pd.DataFrame([outcome.scores for outcome in outcomes]).rename_axis("fold")
    return pd.DataFrame(columns, tested).sort_index(kind="stable"), probabilities, fold_scores
