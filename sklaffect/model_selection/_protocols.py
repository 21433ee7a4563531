"""Choosing the folds, and finding what leaks between their two sides."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import KFold, StratifiedKFold

from sklaffect._utils.folds import make_folds
from sklaffect._utils.messages import listing
from sklaffect.model_selection._split import ClassDisjointKFold

_MOST_LEFT_OUT_SINGLY = 10
_FOLDS = 5

Folds = list[tuple[np.ndarray, np.ndarray]]


def plan_folds(cv: Any, y: np.ndarray, groups: np.ndarray | None, *, stratify: bool) -> tuple[Folds, str]:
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
        if cv != n_speakers:  # corpora often number men and women in turn, and dealing in order would part them
            groups = np.random.RandomState(0).permutation(n_speakers or 0)[np.unique(groups, return_inverse=True)[1]]
    rows = np.arange(len(y))
    folds = [
        (rows[train], rows[test]) for train, test in make_folds(cv, rows, y, groups, stratify=stratify) if len(test)
    ]
    if not folds:
        raise ValueError("cv gives no folds. If it is a generator that has been used, pass the splitter itself.")
    return folds, protocol.format(len(folds))


def find_leak(folds: Folds, groups: np.ndarray | None, *, two_corpora: bool = False) -> str | None:
    """Why the score isn't speaker-independent, if it isn't."""
    if groups is None:
        cause, remedy = "no speakers were given", "Give each recording's speaker as groups."
    elif shared := sorted({speaker for train, test in folds for speaker in set(groups[train]) & set(groups[test])}):
        cause = f"{len(shared)} speaker(s) are in both the training and the test part of a fold ({listing(shared, 5)})"
        remedy = "Leave cv out, or use a splitter that respects groups."
        if two_corpora:
            remedy = "Remove them from one corpus or, if they are different people, rename them."
    else:
        return None
    return f"The score is not speaker-independent, and is likely too high for new speakers: {cause}. {remedy}"


def split_classes(cv: Any, y: np.ndarray, n_way: int) -> Any:
    """The `cv` of a few-shot model. The default is as many folds of whole classes as have `n_way` each, up to 5."""
    if cv is None:
        cv = int(np.clip(len(np.unique(y)) // n_way, 2, _FOLDS))
    return ClassDisjointKFold(int(cv), shuffle=True, random_state=0) if isinstance(cv, Integral) else cv


def tests_new_classes(folds: Folds, y: np.ndarray) -> bool:
    """Whether no fold trains on a class that it tests."""
    return all(set(y[train]).isdisjoint(y[test]) for train, test in folds)
