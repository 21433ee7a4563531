"""Putting a parameter search inside a model, so that each fold tunes on its own training part."""

from typing import Any

import numpy as np
from sklearn.base import clone, is_regressor
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    ParameterGrid,
    StratifiedGroupKFold,
    StratifiedKFold,
)

from sklaffect._utils.estimators import is_few_shot, set_params
from sklaffect.metrics import ccc_scorer, episodic_scorer
from sklaffect.model_selection._extraction import count_leading
from sklaffect.model_selection._protocols import Folds
from sklaffect.model_selection._split import ClassDisjointKFold
from sklaffect.preprocessing._augmented import count_copies

_FOLDS = 3


def _inner_protocol(model: Any, y: np.ndarray, groups: np.ndarray | None, folds: Folds) -> tuple[Any, Any]:
    """The splitter and the score."""
    if is_few_shot(model):
        n_classes = min(len(np.unique(y[train])) for train, _ in folds)
        return ClassDisjointKFold(2, shuffle=True, random_state=0), episodic_scorer(
            n_way=min(5, max(n_classes // 2, 2))
        )
    scoring = ccc_scorer if is_regressor(model) else "balanced_accuracy"
    if groups is None:
        return (KFold if is_regressor(model) else StratifiedKFold)(_FOLDS, shuffle=True, random_state=0), scoring
    if (n_speakers := min(len(np.unique(groups[train])) for train, _ in folds)) < 2:
        raise ValueError("A search needs two speakers in each fold's training part. Add some, or leave the grid out.")
    return (GroupKFold if is_regressor(model) else StratifiedGroupKFold)(min(_FOLDS, n_speakers)), scoring


def with_search(model: Any, grid: Any, y: np.ndarray, groups: np.ndarray | None, folds: Folds) -> Any:
    """`model` with a `GridSearchCV` around all but those leading extractors that `grid` leaves alone."""
    candidates = list(ParameterGrid(grid))
    for params in candidates:
        set_params(clone(model), clone(params, safe=False))  # a mistyped name is refused before any work
    cv, scoring = _inner_protocol(model, y, groups, folds)
    touched = {name.partition("__")[0] for params in candidates for name in params}
    n_kept = count_leading(model)
    if count_copies(model) and (groups is None or is_few_shot(model) or not touched <= set(model.named_steps)):
        n_kept = 0  # the copies must then be made within the search's own splits
    n_kept = next((k for k in range(n_kept) if model.steps[k][0] in touched), n_kept)
    search = GridSearchCV(model[n_kept:] if n_kept else model, grid, cv=cv, scoring=scoring, error_score="raise")
    return clone(model).set_params(steps=[*model.steps[:n_kept], ("search", search)]) if n_kept else search
