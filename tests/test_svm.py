"""The solver and the classifier, against libsvm."""

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from sklearn.datasets import make_classification
from sklearn.metrics import log_loss
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVC, SVR

from sklaffect._svm import kernels
from sklaffect._svm.machine import Machine
from sklaffect.models import SVMClassifier


@given(
    st.integers(0, 1000),
    st.integers(1, 30),
    st.sampled_from([0.01, 1, 10]),
    st.booleans(),
    st.booleans(),
    st.booleans(),
)
@example(1, 1, 0.01, True, False, False)  # no free coefficient, so the intercept is the middle of a range
def test_machines_reach_the_optimum_of_libsvm(seed, n_features, C, is_linear, is_regression, in_parts):
    random, rows = np.random.default_rng(seed), np.arange(60)
    X = random.normal(size=(60, n_features))
    X[1], y = X[0], X[:, 0] + random.normal(size=60)
    kernel = kernels.LinearKernel(X) if is_linear else kernels.RBFKernel(X, 0.1)
    settings = {"kernel": "linear" if is_linear else "rbf", "gamma": 0.1, "C": C, "tol": 1e-7}
    machine = Machine.regressor(y, C, 0.1) if is_regression else Machine.classifier(rows, y > 0, C)
    machine.solve(kernel, 1e-6, 32 if in_parts else 1000)
    expected = (
        SVR(**settings).fit(X, y).predict(X) if is_regression else SVC(**settings).fit(X, y > 0).decision_function(X)
    )
    np.testing.assert_allclose(kernel.times(rows, *machine.support()) + machine.intercept(), expected, atol=2e-3)


def problem(n_samples, n_classes):
    X, y = make_classification(
        n_samples, 12, n_informative=6, n_classes=n_classes, weights=[0.1] * (n_classes - 1), random_state=0
    )
    return scale(X), y


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("is_kept", [True, False])
def test_decisions_equal_one_against_rest(monkeypatch, n_classes, is_kept):
    if not is_kept:
        monkeypatch.setattr(kernels, "KEPT_ROWS", 10)
        monkeypatch.setattr("sklaffect.models._svm._PART_SIZE", 64)
    X, y = problem(300, n_classes)
    ours = SVMClassifier(C=2, tol=1e-5).fit(X, y)
    theirs = OneVsRestClassifier(SVC(C=2, class_weight="balanced", tol=1e-5)).fit(X, y)
    np.testing.assert_allclose(ours.decision_function(X + 0.1), theirs.decision_function(X + 0.1), atol=1e-3)


@pytest.mark.parametrize("n_train", [600, 3200])
def test_probabilities_are_calibrated(n_train):
    X, y = problem(n_train + 3000, 4)
    model = SVMClassifier().fit(X[:n_train], y[:n_train])
    X, y, fitted = X[n_train:], y[n_train:], model.temperature_
    losses = []
    for factor in (0.5, 1, 2):
        model.temperature_ = factor * fitted
        losses.append(log_loss(y, model.predict_proba(X), sample_weight=1 / np.bincount(y)[y]))
    assert np.argmin(losses) == 1


@pytest.mark.parametrize("labels", [["b", "a"], [2, 1], [True, False]])
def test_labels_come_back_as_given(labels):
    X, y = np.array([[0], [9], [1], [8]]), np.array(labels * 2)
    model = SVMClassifier().fit(X, y)
    np.testing.assert_array_equal(model.predict(X), y, strict=True)
    np.testing.assert_array_equal(model.classes_[model.predict_proba(X).argmax(axis=1)], y)
