import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    LeaveOneGroupOut,
    cross_val_predict,
    cross_val_score,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sklaffect.base import AudioExtractor
from sklaffect.exceptions import AudioError, SpeakerLeakWarning
from sklaffect.feature_selection import SVMRFE
from sklaffect.model_selection import evaluate, fit_with_groups
from sklaffect.model_selection._scores import bootstrap_intervals, count_outcomes, overall_scores
from sklaffect.preprocessing import SpeakerScaler

seen = []


class Mean(AudioExtractor):
    feature_names = ("mean",)

    def _transform_clip(self, waveform, sample_rate):
        seen.append("extracted")
        return [waveform.mean()]


class LearningMean(Mean):
    def fit(self, X, y=None):
        seen.append(len(X))
        return self


def problem(seed=0, n_speakers=5):
    random = np.random.default_rng(seed)
    y = random.choice(3, 24 * n_speakers, p=[0.5, 0.3, 0.2])
    return random.normal(size=(len(y), 4)) + y[:, None], np.array(["a", "b", "c"])[y], np.arange(len(y)) % n_speakers


@given(st.integers(0, 1000))
@pytest.mark.filterwarnings("ignore:Number of classes in training fold")
def test_every_figure_agrees_with_scikit_learn(seed):
    X, y, groups = problem(seed, 3)
    model, cv = KNeighborsClassifier(), {"groups": groups, "cv": LeaveOneGroupOut()}
    result, predicted = evaluate(model, X, y, groups=groups, scoring="accuracy"), cross_val_predict(model, X, y, **cv)
    assert result.predictions["predicted"].tolist() == predicted.tolist()
    assert result.uar == pytest.approx(metrics.balanced_accuracy_score(y, predicted))
    assert result.accuracy == pytest.approx(metrics.accuracy_score(y, predicted))
    assert result.macro_f1 == pytest.approx(metrics.f1_score(y, predicted, average="macro"))
    np.testing.assert_array_equal(result.confusion, metrics.confusion_matrix(y, predicted))
    np.testing.assert_allclose(
        result.per_class.T, metrics.precision_recall_fscore_support(y, predicted, average=None, zero_division=np.nan)
    )
    np.testing.assert_allclose(result.probabilities, cross_val_predict(model, X, y, method="predict_proba", **cv))
    for found in (result.per_speaker["accuracy"], result.fold_scores["accuracy"]):
        np.testing.assert_allclose(found, cross_val_score(model, X, y, **cv))


@pytest.mark.parametrize(("n_speakers", "cv", "n_folds"), [(10, None, 10), (11, None, 5), (6, 3, 3)])
def test_folds_hold_whole_speakers(n_speakers, cv, n_folds):
    X, y, groups = problem(n_speakers=n_speakers)
    result = evaluate(DummyClassifier(), X, y, groups=groups, cv=cv)
    assert result.speaker_independent and result.predictions["fold"].nunique() == n_folds
    assert (result.predictions.groupby("speaker")["fold"].nunique() == 1).all()


def test_labels_that_depend_only_on_the_speaker_score_at_chance():
    random, groups = np.random.default_rng(0), np.arange(600) % 60
    X, y = random.normal(size=(60, 20))[groups] + random.normal(0, 0.1, (600, 20)), groups % 2
    assert evaluate(KNeighborsClassifier(), X, y, groups=groups).uar < 0.65
    for arguments in ({}, {"groups": groups, "cv": KFold()}):
        with pytest.warns(SpeakerLeakWarning):
            leaky = evaluate(KNeighborsClassifier(), X, y, **arguments)
        assert leaky.uar == 1 and not leaky.speaker_independent
        assert "not speaker-independent" in str(leaky)


def test_the_interval_covers_the_truth_when_speakers_differ():
    random, speakers, covered = np.random.default_rng(0), np.repeat(np.arange(10), 50), []
    for _ in range(150):
        labels = random.integers(2, size=500)
        is_right = random.random(500) < random.beta(7, 3, 10)[speakers]
        low, high = bootstrap_intervals(
            count_outcomes(speakers, labels, np.where(is_right, labels, 1 - labels), 2), overall_scores
        )[0]
        covered.append(low < 0.7 < high)
    assert 0.9 < np.mean(covered) < 0.995


def test_a_class_that_one_speaker_has_gets_no_probability_in_that_fold():
    X, y, groups = problem()
    y[0] = "0"
    result = evaluate(LogisticRegression(), X, y, groups=groups, n_jobs=2)
    assert result.probabilities.loc[0, "0"] == 0
    np.testing.assert_allclose(result.probabilities.sum(axis=1), 1)
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["per_class"]["0"]["precision"] is None


@pytest.mark.parametrize("extractor", [Mean(), SpeakerScaler(Mean())])
def test_each_recording_is_extracted_once_and_checked_before_training(corpus, extractor):
    model, frame = make_pipeline(extractor, DummyClassifier()), corpus.frame.copy()
    seen.clear()
    assert evaluate(model, frame, corpus.target).speaker_independent
    assert len(seen) == len(frame)
    frame.loc[[0, len(frame) - 1], "audio"] = ["first.wav", "last.wav"]
    with pytest.raises(AudioError, match=r"(?s)first\.wav.*last\.wav"):
        evaluate(model, frame, corpus.target)


def test_an_extractor_that_learns_is_fitted_in_each_fold(corpus):
    seen.clear()
    evaluate(make_pipeline(LearningMean(), DummyClassifier()), corpus.frame, corpus.target)
    assert [item for item in seen if item != "extracted"] == [80] * 6


def test_speakers_reach_inner_splits():
    X, y, groups = problem()
    model = make_pipeline(StandardScaler(), SVMRFE(cv=GroupKFold(2)), LogisticRegression())
    search = GridSearchCV(model, {"svmrfe__C": [0.1, 1]}, cv=GroupKFold(2), error_score="raise")
    for one in (model, search):  # GroupKFold raises without groups
        assert evaluate(one, X, y, groups=groups).uar > 0.6
    swapping = GridSearchCV(model, {"svmrfe": [StandardScaler()]}, error_score="raise")
    assert fit_with_groups(swapping, X, y, groups).best_score_ > 0.6


@pytest.mark.parametrize(
    "y", [[1, 2] * 6, [True, False] * 6, pd.Categorical(["x", "y"] * 6), pd.Series([1, 2] * 6, dtype=object)]
)
def test_labels_come_back_as_given(y):
    result = evaluate(KNeighborsClassifier(1), np.array([[0], [1]] * 6), y, groups=np.arange(12) // 4)
    assert list(map(repr, result.predictions["predicted"])) == list(map(repr, y))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"cv": 6}, "5 speaker.*6 folds"),
        ({"groups": [1] * 120}, "1 speaker"),
        ({"groups": [1, 2]}, "2 items.*120"),
        ({"y": ["a", None] + ["b"] * 118}, "no label in rows 1"),
        ({"y": np.linspace(0, 1, 120)}, "regression"),
        ({"y": ["a"] * 120}, "two classes"),
        ({"scoring": "acuracy"}, "Did you mean 'accuracy'"),
    ],
)
def test_bad_arguments_are_explained(change, message):
    with pytest.raises(ValueError, match=message):
        evaluate(DummyClassifier(), **dict(zip(("X", "y", "groups"), problem(), strict=True)) | change)
