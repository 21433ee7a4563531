import numpy as np
import pytest
import soxr
from sklearn.model_selection import GridSearchCV, GroupKFold, LeaveOneGroupOut, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from sklaffect.datasets import load_table
from sklaffect.feature_selection import SVMRFE
from sklaffect.features import IS09Features
from sklaffect.model_selection import evaluate
from sklaffect.recipes import make_recipe


@pytest.fixture(scope="module")
def fitted(corpus):
    return make_recipe("emotion-svm").fit(corpus.data[:64], corpus.target[:64])


def test_emotion_svm_learns(corpus):
    assert evaluate(make_recipe("emotion-svm"), corpus.data, corpus.target, groups=corpus.groups).uar > 0.6


@pytest.mark.parametrize(
    ("change", "error"),
    [
        (lambda clip: clip / 30, 1e-3),
        (lambda clip: np.pad(clip, 24000), 1e-6),
        (lambda clip: np.round(clip * 2**13).astype(np.int16), 0.03),
        (lambda clip: (np.column_stack([soxr.resample(clip, 16000, 48000)] * 2), 48000), 0.03),
    ],
)
def test_emotion_svm_ignores_gain_silence_and_rate(corpus, fitted, change, error):
    clips = corpus.data[64:]
    assert np.abs(fitted.predict_proba(list(map(change, clips))) - fitted.predict_proba(clips)).mean() < error


def test_mistyped_names_suggest_the_closest():
    with pytest.raises(ValueError, match="Did you mean 'emotion-svm'"):
        make_recipe("emotion_svm")
    for name in ("C", "svmclasifier__C"):
        with pytest.raises(ValueError, match="Did you mean 'svmclassifier__C'"):
            make_recipe("emotion-svm", **{name: 1})


def test_plain_scikit_learn_tools_run_the_whole_pipeline(corpus_folder):
    corpus = load_table(corpus_folder / "table.csv")
    model = make_pipeline(IS09Features(), StandardScaler(), SVMRFE(n_features_to_select=72), SVC())
    assert cross_val_score(model, corpus.data, corpus.target, groups=corpus.groups, cv=LeaveOneGroupOut()).mean() > 0.6
    grid = {"is09features__max_duration": [60], "svmrfe__n_features_to_select": [10, 72], "svc__C": [1, 10]}
    search = GridSearchCV(model, grid, cv=GroupKFold(3), n_jobs=2, error_score="raise")
    assert search.fit(corpus.data, corpus.target, groups=corpus.groups).best_score_ > 0.6
