"""Cross-validating a model on speakers that it hasn't heard."""

import time
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_regressor
from sklearn.metrics import check_scoring, get_scorer_names

from sklaffect._utils.estimators import is_few_shot, media_of, predicts_traces
from sklaffect._utils.messages import check_choice
from sklaffect.exceptions import SpeakerLeakWarning
from sklaffect.io import clip_name
from sklaffect.io._clips import rows_of
from sklaffect.model_selection._comparison import Comparison
from sklaffect.model_selection._fewshot import find_support_leak, most_ways, plan_tests
from sklaffect.model_selection._folds import Task, run_folds
from sklaffect.model_selection._pooling import pool
from sklaffect.model_selection._protocols import find_leak, plan_folds, split_classes, tests_new_classes
from sklaffect.model_selection._robustness import changed_copies
from sklaffect.model_selection._search import with_search
from sklaffect.model_selection._second_corpus import join_corpora
from sklaffect.model_selection._settings import describe
from sklaffect.model_selection._targets import as_column, as_targets


def evaluate(
    model: Any,
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    cv: Any = None,
    scoring: Any = None,
    param_grid: Any = None,
    test: Any = None,
    robustness: bool = False,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> Any:
    """Cross-validate a model on speakers that it has not been trained on.

    Features are extracted once, and all bad recordings are reported before any training. Every step that learns is
    fitted afresh in each fold, with the training speakers as `groups` if it takes them.

    Parameters
    ----------
    model : classifier, regressor or Pipeline, or a dict of them by name
        It is cloned, and stays unfitted. Those of a dict are compared on the same folds.
    X : recordings, pictures or features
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
    param_grid : dict or list of dict, default=None
        As for `GridSearchCV`. Each fold searches it on its own training speakers, for the best UAR, CCC or few-shot
        accuracy. With a dict of models, give a dict of grids under the names of those to be searched.
    test : corpus, default=None
        Train on `X`, and test on this second corpus, in place of `cv`. A classifier uses the labels that both have.
    robustness : bool, default=False
        Also test with room tone around, a pause, a knock, coloured noise, babble, echo, a telephone's band, and 20 dB
        quieter. The result's `robustness` has the score and the mean confidence under each.
    n_jobs : int, default=None
        Folds to work on at once.
    verbose : bool, default=False
        Show a progress bar on long work.

    Returns
    -------
    result : Evaluation, or ContinuousEvaluation for a regressor, or EpisodicEvaluation for new classes
        Print it for a report, or pass it to `sklaffect.display.write_report`. A dict of models gives a `Comparison`.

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
    is_several = isinstance(model, Mapping)
    models, grids = (dict(model), param_grid or {}) if is_several else ({"": model}, {"": param_grid})
    first = _check_models(models, grids)
    if groups is None and isinstance(X, pd.DataFrame) and "speaker" in X:
        groups = X["speaker"]
    y = as_targets(first, X, y)
    groups = None if groups is None else as_column(groups, "groups", "speaker", X)
    if test is None:
        splitter = split_classes(cv, y, most_ways(scoring)) if is_few_shot(first) else cv
        folds, protocol = plan_folds(splitter, y, groups, stratify=not is_regressor(first))
        places = np.arange(len(y))
    elif cv is not None:
        raise ValueError("A second corpus is tested once, so there are no folds to choose. Leave one of them out.")
    else:
        X, y, groups, fold, tested, protocol = join_corpora(first, X, y, groups, test)
        folds, places = [fold], np.concatenate([fold[0], tested])
    is_episodic = is_few_shot(first) and tests_new_classes(folds, y)
    scorers: Any = (
        plan_tests(scoring, y, groups, [rows for _, rows in folds]) if is_episodic else _make_scorers(scoring)
    )
    leak = find_support_leak(scorers, groups) if is_episodic else find_leak(folds, groups, two_corpora=test is not None)
    if leak is not None:
        warnings.warn(leak, SpeakerLeakWarning, stacklevel=2)

    task, results = Task(y, groups, folds, scorers, is_episodic), {}
    searched = {name: with_search(models[name], grid, y, groups, folds) for name, grid in grids.items() if grid}
    for name, one in models.items():
        start, changed = time.perf_counter(), changed_copies(one, X) if robustness else {}
        outcomes = run_folds(searched.get(name, one), X, changed, task, n_jobs, verbose)
        results[name] = result = pool(one, outcomes, task, places, protocol=protocol, leak=leak)
        result.seconds, result.names = time.perf_counter() - start, _name_rows(one, X, task, places)
        result.settings = describe(one, cv=cv, scoring=scoring, param_grid=grids.get(name) or None)
    return Comparison(results) if is_several else results[""]


def _check_models(models: dict[str, Any], grids: Any) -> Any:
    """The first model, if all do one task."""
    if (
        len({(is_regressor(one), predicts_traces(one), is_few_shot(one), media_of(one)) for one in models.values()})
        != 1
    ):
        raise ValueError("Give at least one model, and only models of one task: labels, ratings, traces or new words.")
    for name in grids:
        check_choice("model in param_grid, which needs a grid under each model's name:", name, list(models))
    return next(iter(models.values()))


def _name_rows(model: Any, X: Any, task: Task, places: np.ndarray) -> pd.Series:
    tested = np.unique(np.concatenate([test for _, test in task.folds]))
    items = rows_of(X, media, "row") if (media := media_of(model)) else [None] * len(places)
    return pd.Series([clip_name(items[row], places[row]) for row in tested], places[tested], object)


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
