"""Scores to probabilities, by one temperature that is fitted on held-out rows."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from sklearn.utils import check_consistent_length

_FOLDS = 3
_ENOUGH_HELD_OUT = 1000  # rows, to fit one temperature


def _assign_folds(labels: np.ndarray, groups: Any) -> np.ndarray:
    """Each row's fold, or -1 where its class has no other group to train on."""
    # Each class is cut into runs of groups, or else of rows: a corpus in speaker order is held out mostly by speaker.
    units = np.arange(len(labels)) if groups is None else pd.factorize(np.asarray(groups))[0]
    fold = np.full(len(labels), -1)
    for label in range(labels.max() + 1):
        distinct, ranks = np.unique(units[labels == label], return_inverse=True)
        if len(distinct) > 1:
            fold[labels == label] = ranks * _FOLDS // len(distinct)
    return fold


def fit_temperature(
    labels: np.ndarray, held_out_logits: Callable[[np.ndarray], np.ndarray], groups: Any = None
) -> float:
    """The temperature with the least class-weighted log loss.

    `labels` are numbered from 0. `held_out_logits(is_held_out)` trains on the other rows, and scores these. The rows
    of one class and one of `groups` are held out together.
    """
    check_consistent_length(labels, groups)
    counts, fold = np.bincount(labels), _assign_folds(labels, groups)
    logits, is_scored = np.zeros((len(labels), len(counts))), np.zeros(len(labels), bool)
    for number in np.unique(fold[fold >= 0]):
        logits[fold == number] = held_out_logits(fold == number)
        is_scored |= fold == number
        if is_scored.sum() >= _ENOUGH_HELD_OUT:
            break
    # As in Platt's method, targets stop short of 1: a few right answers don't justify certainty.
    doubt = 1 / (counts[labels, None] + 2)
    targets = np.where(labels[:, None] == np.arange(len(counts)), 1 - doubt, doubt / (len(counts) - 1))
    targets *= is_scored[:, None] / counts[labels, None]
    best = minimize_scalar(
        lambda log: -(targets * log_softmax(logits / np.exp(log), axis=1)).sum(),
        bounds=(-5, 5),
        options={"xatol": 1e-3},
    )
    return float(np.exp(best.x)) if logits.any() else 1.0
