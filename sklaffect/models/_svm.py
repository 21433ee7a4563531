"""A one-against-rest SVM with calibrated probabilities."""

from functools import partial
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from sklaffect._svm.kernels import RBFKernel, rbf_times, scaled_gamma
from sklaffect._svm.machine import Machine
from sklaffect._utils.messages import check_positive
from sklaffect.models._calibration import fit_temperature
from sklaffect.models._classes import number_classes

_PART_SIZE = 4096  # rows that a machine solves at a time, where the kernel is too large to keep


class SVMClassifier(ClassifierMixin, BaseEstimator):
    """An RBF support vector machine for each class against the rest, with probabilities.

    Every class weighs the same, however rare it is. The decisions are those of
    `OneVsRestClassifier(SVC(class_weight="balanced"))`, but all the machines share one kernel matrix. Probabilities
    are their softmax, at a temperature fitted on inner folds, so the likeliest class is the predicted one.
    Standardise the features first.

    Parameters
    ----------
    C : float, default=1.0
        The cost of a margin error, as in `SVC`.
    gamma : float or "scale", default="scale"
        The kernel's coefficient. "scale" is one over the features' total variance.
    tol : float, default=1e-3
        The solver's stopping tolerance, as in `SVC`.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
    support_vectors_ : array of shape (n_support, n_features)
        With the training mean, `mean_`, taken off.
    dual_coef_ : array of shape (n_support, n_machines)
        There is a machine for each class, or one for two classes.
    intercept_ : array of shape (n_machines,)
    gamma_ : float
    temperature_ : float

    Examples
    --------
    >>> model = SVMClassifier().fit([[0], [1], [2], [7], [8], [9]], ["low"] * 3 + ["high"] * 3)
    >>> model.predict([[1.5]]).item()
    'low'
    """

    __metadata_request__fit = {"groups": True}  # noqa: RUF012

    def __init__(self, *, C: float = 1.0, gamma: float | str = "scale", tol: float = 1e-3) -> None:
        self.C = C
        self.gamma = gamma
        self.tol = tol

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Train on `X` `(n_samples, n_features)` and the labels `y`. The inner folds hold out whole `groups`."""
        check_positive("C", self.C)
        check_positive("tol", self.tol)
        if self.gamma != "scale":
            check_positive("gamma, unless it is 'scale',", self.gamma)
        X, y = validate_data(self, X, y, dtype=np.float64)
        self.classes_, labels = number_classes(y)

        self.mean_ = X.mean(axis=0)
        self.gamma_ = scaled_gamma(X) if self.gamma == "scale" else float(self.gamma)
        kernel = RBFKernel(X - self.mean_, self.gamma_)
        coef, self.intercept_ = self._train(kernel, labels, np.ones(len(X), bool))
        is_support = coef.any(axis=1)
        self.support_vectors_, self.dual_coef_ = kernel.X[is_support], coef[is_support]
        self.temperature_ = fit_temperature(labels, partial(self._held_out_logits, kernel, labels), groups)
        return self

    def _train(self, kernel: RBFKernel, labels: np.ndarray, is_used: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Coefficients `(rows, machines)` and intercepts. Rows that aren't used have no cost, and so stay at zero."""
        coef, intercepts = [], []
        for label in range(len(self.classes_)) if len(self.classes_) > 2 else [1]:
            is_member = labels == label
            share = is_member[is_used].mean()
            costs = self.C * is_used / (2 * np.where(is_member, share, 1 - share))
            machine = Machine.classifier(np.arange(len(labels)), is_member, costs)
            machine.gram = kernel.whole
            machine.solve(kernel, self.tol, _PART_SIZE if kernel.whole is None else len(labels))
            coef.append(machine.coef)
            intercepts.append(machine.intercept())
        return np.column_stack(coef), np.array(intercepts)

    def _held_out_logits(self, kernel: RBFKernel, labels: np.ndarray, is_held_out: np.ndarray) -> np.ndarray:
        coef, intercepts = self._train(kernel, labels, ~is_held_out)
        support = np.flatnonzero(coef.any(axis=1))
        return _logits(kernel.times(np.flatnonzero(is_held_out), support, coef[support]) + intercepts)

    def _scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        return rbf_times(X - self.mean_, self.support_vectors_, self.dual_coef_, self.gamma_) + self.intercept_

    def decision_function(self, X: Any) -> np.ndarray:
        """Each machine's output, as `(n_samples, n_classes)`, or `(n_samples,)` for two classes."""
        scores = self._scores(X)
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict_proba(self, X: Any) -> np.ndarray:
        """Probabilities `(n_samples, n_classes)` in the order of `classes_`, if all classes were equally common."""
        return softmax(_logits(self._scores(X)) / self.temperature_, axis=1)

    def predict(self, X: Any) -> np.ndarray:
        """The likeliest class of each row."""
        best = _logits(self._scores(X)).argmax(axis=1)
        return self.classes_[best]


def _logits(scores: np.ndarray) -> np.ndarray:
    return np.hstack([-scores, scores]) if scores.shape[1] == 1 else scores
