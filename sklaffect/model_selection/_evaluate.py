"""Cross-validating a model on speakers that it hasn't heard."""

import warnings
from collections.abc import Callable
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone, is_regressor
from sklearn.metrics import check_scoring, get_scorer_names
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.pipeline import Pipeline
from sklearn.utils.parallel import Parallel, delayed

from sklaffect._utils.estimators import last_step, predicts_traces, split_last
from sklaffect._utils.fitting import fit_with_groups
from sklaffect._utils.folds import make_folds
from sklaffect._utils.messages import check_choice, listing
from sklaffect._utils.progress import progress
from sklaffect.base import SequenceInput
from sklaffect.exceptions import SpeakerLeakWarning
from sklaffect.io import as_sequences, as_traces
from sklaffect.model_selection._continuous import ContinuousEvaluation
from sklaffect.model_selection._evaluation import Evaluation
from sklaffect.model_selection._extraction import extracted_once
from sklaffect.model_selection._targets import as_column, as_targets

_MOST_LEFT_OUT_SINGLY = 10
_FOLDS = 5

Folds = list[tuple[np.ndarray, np.ndarray]]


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
    scoring : str, callable, list or dict, default=None
        More scores, in scikit-learn's forms, for each fold. A scorer gets the fold's model without its leading
        extractors, and their output.
    n_jobs : int, default=None
        Folds to work on at once.
    verbose : bool, default=False
        Show a progress bar on long work.

    Returns
    -------
    result : Evaluation, or ContinuousEvaluation for a regressor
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
    folds, protocol = _plan(cv, y, groups, stratify=not is_continuous)
    scorers = _make_scorers(scoring)
    if (leak := _find_leak(folds, groups)) is not None:
        warnings.warn(leak, SpeakerLeakWarning, stacklevel=2)

    with extracted_once(model, X) as (rest, inputs):
        if predicts_traces(model) and isinstance(rest[0] if isinstance(rest, Pipeline) else rest, SequenceInput):
            as_traces(
                y, [len(sequence) for sequence in as_sequences(inputs)]
            )  # here a mismatch has its place in all of y
        running = Parallel(n_jobs, return_as="generator")(
            delayed(_run_fold)(clone(rest), inputs, y, groups, train, test, scorers) for train, test in folds
        )
        outcomes = list(progress(running, total=len(folds), label="Folds", unit="fold", show=verbose))
    predictions, probabilities, fold_scores = _pool(outcomes, folds, y, groups)
    if not is_continuous:
        return Evaluation(predictions, probabilities, fold_scores, protocol=protocol, leak=leak)
    predictions, names = predictions.rename(columns={"label": "rated"}), getattr(last_step(model), "target_names", None)
    return ContinuousEvaluation(predictions, fold_scores, names=names, protocol=protocol, leak=leak)


def _plan(cv: Any, y: np.ndarray, groups: np.ndarray | None, *, stratify: bool) -> tuple[Folds, str]:
    """The folds, and their description."""
    n_speakers = None if groups is None else len(np.unique(groups))
    if cv is None:
        cv = max(n_speakers, 2) if n_speakers is not None and n_speakers <= _MOST_LEFT_OUT_SINGLY else _FOLDS
    if not isinstance(cv, Integral):
        protocol = "{} folds of " + (type(cv).__name__ if hasattr(cv, "split") else "your own")
    elif groups is None:
        cv, protocol = (StratifiedKFold if stratify else KFold)(cv, shuffle=True, random_state=0), "{} shuffled folds"
    else:
        protocol = "leave one speaker out" if cv == n_speakers else "{} folds of whole speakers"
    rows = np.arange(len(y))
    folds = [
        (rows[train], rows[test]) for train, test in make_folds(cv, rows, y, groups, stratify=stratify) if len(test)
    ]
    if not folds:
        raise ValueError("cv gives no folds. If it is a generator that has been used, pass the splitter itself.")
    return folds, protocol.format(len(folds))


def _find_leak(folds: Folds, groups: np.ndarray | None) -> str | None:
    """Why the score isn't speaker-independent, if it isn't."""
    if groups is None:
        cause, remedy = "no speakers were given", "Give each recording's speaker as groups."
    elif shared := sorted({speaker for train, test in folds for speaker in set(groups[train]) & set(groups[test])}):
        cause = f"{len(shared)} speaker(s) are in both the training and the test part of a fold ({listing(shared, 5)})"
        remedy = "Leave cv out, or use a splitter that respects groups."
    else:
        return None
    return f"The score is not speaker-independent, and is likely too high for new speakers: {cause}. {remedy}"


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


def _run_fold(
    model: Any,
    X: Any,
    y: np.ndarray,
    groups: np.ndarray | None,
    train: np.ndarray,
    test: np.ndarray,
    scorers: dict[str, Callable[..., float]],
) -> _Outcome:
    fit_with_groups(model, _take(X, train), y[train], None if groups is None else groups[train])
    last, inputs = split_last(model, _take(X, test))
    probabilities = None
    if hasattr(last, "predict_proba"):
        probabilities = pd.DataFrame(last.predict_proba(inputs), test, last.classes_).reindex(
            columns=np.unique(y), fill_value=0.0
        )
    scores = {name: scorer(model, _take(X, test), y[test]) for name, scorer in scorers.items()}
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
