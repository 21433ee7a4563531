"""Scores to probabilities, by one temperature that is fitted on held-out rows."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

_FOLDS = 3
_ENOUGH_HELD_OUT = 1000  # rows, to fit one temperature


def fit_temperature(labels: np.ndarray, held_out_logits: Callable[[np.ndarray], np.ndarray]) -> float:
    """The temperature with the least class-weighted log loss.

    `labels` are numbered from 0. `held_out_logits(is_held_out)` trains on the other rows, and scores these.
    """
    # Each class is cut into runs, so that a corpus in speaker order is held out mostly by speaker.
    counts, fold = np.bincount(labels), np.full(len(labels), -1)
    for label in np.flatnonzero(counts > 1):
        fold[labels == label] = np.arange(counts[label]) * _FOLDS // counts[label]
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
