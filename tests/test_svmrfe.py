import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_classification
from sklearn.feature_selection import RFE
from sklearn.metrics import balanced_accuracy_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import scale
from sklearn.svm import SVC, SVR

from sklaffect.feature_selection import SVMRFE


def problem(n_samples=90, n_features=15, n_classes=3, seed=0):
    X, y = make_classification(n_samples, n_features, n_informative=5, n_classes=n_classes, random_state=seed)
    return scale(X), y


@given(st.integers(0, 1000), st.integers(2, 4), st.sampled_from([0.1, 1]))
def test_the_ranking_is_that_of_scikit_learn(seed, n_classes, C):
    X, y = problem(n_classes=n_classes, seed=seed)
    expected = RFE(SVC(kernel="linear", C=C, tol=1e-8), n_features_to_select=3).fit(X, y).ranking_
    np.testing.assert_array_equal(np.maximum(SVMRFE(C=C, tol=1e-8).fit(X, y).ranking_ - 2, 1), expected)


@pytest.mark.parametrize(("step", "n_samples"), [(3, 90), (0.25, 90), (20, 90), (7, 1500)])
def test_steps_and_large_tables_select_as_scikit_learn_does(step, n_samples):
    X, y = problem(n_samples, 40)
    ours = SVMRFE(6, step=step, C=0.1, tol=1e-6).fit(X, y)
    theirs = RFE(SVC(kernel="linear", C=0.1, tol=1e-6), n_features_to_select=6, step=step).fit(X, y)
    np.testing.assert_array_equal(ours.support_, theirs.support_)
    assert sorted(ours.ranking_) == list(range(1, 41))


def test_regression_ranks_as_svr_does_in_any_units():
    random = np.random.default_rng(0)
    X = random.normal(size=(80, 12))
    y = scale(X @ random.normal(size=12) + random.normal(size=80))
    expected = RFE(SVR(kernel="linear", tol=1e-7), n_features_to_select=1).fit(X, y).ranking_
    np.testing.assert_array_equal(SVMRFE(tol=1e-7).fit(X, 50 + 20 * y).ranking_, expected)


def test_the_rbf_criterion_is_the_change_in_the_norm():
    X, y = problem(n_classes=2, n_features=8)
    left, order = list(range(8)), []
    while left:
        svc = SVC(gamma=0.1, tol=1e-7).fit(X[:, left], y)
        coef, vectors = svc.dual_coef_[0], svc.support_vectors_
        norms = [coef @ rbf_kernel(vectors * (np.arange(len(left)) != k), gamma=0.1) @ coef for k in range(len(left))]
        order.append(left.pop(np.argmax(norms)))
    np.testing.assert_array_equal(np.argsort(-SVMRFE(kernel="rbf", gamma=0.1, tol=1e-6).fit(X, y).ranking_), order)


@pytest.mark.parametrize("target", [lambda product: product > 0, lambda product: product])
def test_rbf_finds_features_that_matter_only_together(target):
    X = np.random.default_rng(0).normal(size=(300, 8))
    assert SVMRFE(2, kernel="rbf").fit(X, target(X[:, 2] * X[:, 5])).get_support(indices=True).tolist() == [2, 5]


def test_cross_validation_scores_each_size_with_whole_groups():
    X, y = problem(n_features=8)
    groups = np.arange(len(y)) % 3
    selector, expected = SVMRFE(cv=3, tol=1e-7).fit(X, y, groups), []
    for size in range(1, 9):
        svc = SVC(kernel="linear", tol=1e-7)
        model = make_pipeline(RFE(svc, n_features_to_select=size), svc)
        expected.append(
            balanced_accuracy_score(y, cross_val_predict(model, X, y, groups=groups, cv=LeaveOneGroupOut()))
        )
    np.testing.assert_allclose(selector.cv_results_["test_score"], expected)
    assert selector.transform(X).shape[1] == np.argmax(np.round(expected, 12)) + 1


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"kernel": "liner"}, "Did you mean 'linear'"),
        ({"n_features_to_select": 99}, "99.* 15"),
        ({"C": 0}, "C must"),
        ({"cv": 5}, "3 speaker"),
    ],
)
def test_bad_settings_are_explained(params, message):
    with pytest.raises(ValueError, match=message):
        SVMRFE(**params).fit(*problem(), groups=np.arange(90) % 3)
