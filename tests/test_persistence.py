import errno
import os
import pickle

import numpy as np
import pytest
from sklearn.base import BaseEstimator
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

import sklaffect
from sklaffect.exceptions import ModelFileError
from sklaffect.feature_selection import SVMRFE
from sklaffect.models import SVMClassifier

opened = []


class Stranger(BaseEstimator):
    def __setstate__(self, state):
        opened.append(self)


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(StandardScaler(), SVMRFE(cv=StratifiedKFold(2)), SVMClassifier()).set_output(transform="pandas"),
        make_pipeline(SelectKBest(k=2), CalibratedClassifierCV(SVC())),
        GridSearchCV(LogisticRegression(), {"alpha": [1, 2]}, scoring="balanced_accuracy", cv=StratifiedKFold(2)),
        VotingClassifier([("a", RandomForestClassifier(3)), ("b", KNeighborsClassifier())], voting="soft"),
    ],
)
def test_usual_models_come_back_exactly(tmp_path, model):
    X = np.random.default_rng(0).normal(size=(40, 4))
    sklaffect.save(model.fit(X, np.where(X[:, 0] > 0, "=a", "b").astype(object)), tmp_path / "new" / "model")
    loaded = sklaffect.load(tmp_path / "new" / "model")
    np.testing.assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))
    np.testing.assert_array_equal(loaded.predict(X), model.predict(X), strict=True)


def test_other_types_are_listed_and_not_built(tmp_path):
    stranger = Stranger()
    stranger.state_ = 1
    sklaffect.save(make_pipeline(FunctionTransformer(os.system), stranger), tmp_path / "model")
    opened.clear()
    with pytest.raises(ModelFileError, match=r"\.system.*Stranger"):
        sklaffect.load(tmp_path / "model")
    assert not opened
    sklaffect.load(tmp_path / "model", trusted=[Stranger, os.system])
    assert opened


def test_damaged_foreign_and_newer_files_are_refused(tmp_path, monkeypatch):
    sklaffect.save(StandardScaler().fit([[1.25], [1.25]]), path := tmp_path / "model")
    whole = path.read_bytes()
    flipped = whole.replace(np.float64(1.25).tobytes(), np.float64(2).tobytes())
    for content in (b"", whole[:-30], whole[:200], flipped, pickle.dumps(SVC())):
        path.write_bytes(content)
        with pytest.raises(ModelFileError, match=r"cut short|damaged"):
            sklaffect.load(path)
    with monkeypatch.context() as patch:
        patch.setattr("sklaffect.persistence._files.FORMAT", 99)
        sklaffect.save(SVC(), path)
    with pytest.raises(ModelFileError, match=r"format 99.*Upgrade"):
        sklaffect.load(path)


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
def test_a_failed_save_leaves_the_earlier_file(tmp_path, monkeypatch, failure):
    def fail(_):
        raise failure

    sklaffect.save(SVC(C=1), tmp_path / "model")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(type(failure)):
        sklaffect.save(SVC(C=2), tmp_path / "model")
    assert sklaffect.load(tmp_path / "model").C == 1
    assert os.listdir(tmp_path) == ["model"]


def test_a_model_that_could_not_be_opened_is_not_saved(tmp_path):
    with pytest.raises(ModelFileError, match="lambda"):
        sklaffect.save(FunctionTransformer(lambda X: X), tmp_path / "model")
    assert not os.listdir(tmp_path)
