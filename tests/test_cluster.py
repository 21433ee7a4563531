"""Work that doesn't fit in one process: Dask workers, and sequences on disk."""

import os

import joblib
import numpy as np
import pytest
from distributed import Client, LocalCluster
from sklearn.base import clone
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sklaffect._utils import spill
from sklaffect.datasets import load_table
from sklaffect.features import MFCC, IS09Features
from sklaffect.models import CNNRNNClassifier, MLPClassifier


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")
def test_a_search_on_dask_gives_the_serial_scores(corpus_folder, tmp_path):
    corpus = load_table(corpus_folder / "table.csv")

    def score(model, X, y):
        (tmp_path / f"scored-by-{os.getpid()}").touch()
        return balanced_accuracy_score(y, model.predict(X)) + model.predict_proba(X).max(axis=1).mean()

    def search(n_jobs):
        model = make_pipeline(IS09Features(), StandardScaler(), MLPClassifier(max_epochs=3, random_state=0))
        grid = GridSearchCV(model, {"mlpclassifier__lr": [1e-4, 1e-2]}, scoring=score, cv=GroupKFold(3), n_jobs=n_jobs)
        return grid.set_params(error_score="raise").fit(corpus.data, corpus.target, groups=corpus.groups).cv_results_

    options = {"dashboard_address": None, "host": "127.0.0.1", "local_directory": tmp_path, "silence_logs": 50}
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, **options)
    with cluster, Client(cluster), joblib.parallel_config("dask"):
        found = search(-1)
    assert any(tmp_path.glob("scored-by-*")) and not (tmp_path / f"scored-by-{os.getpid()}").exists()
    np.testing.assert_allclose(found["mean_test_score"], search(None)["mean_test_score"], rtol=1e-6)


def is_on_disk(array):
    return isinstance(array, np.memmap) or (isinstance(array.base, np.ndarray) and is_on_disk(array.base))


def test_sequences_past_the_limit_train_from_disk(corpus, tmp_path, monkeypatch):
    model = make_pipeline(MFCC(), CNNRNNClassifier(max_epochs=2, random_state=0))
    expected = clone(model).fit(corpus.data, corpus.target).predict_proba(corpus.data)
    monkeypatch.setattr(spill, "MOST_IN_MEMORY", 50_000)
    sequences = model.set_params(mfcc__memory=tmp_path)[0].transform(corpus.data)
    assert (
        sum(one.nbytes for one in sequences if not is_on_disk(one)) <= 50_000 < sum(one.nbytes for one in sequences) / 4
    )
    assert is_on_disk(spill.empty_beside(sequences, (2000, 13))) and not is_on_disk(
        spill.empty_beside(sequences[:1], (2000, 13))
    )
    np.testing.assert_array_equal(model.fit(corpus.data, corpus.target).predict_proba(corpus.data), expected)
    assert len(list(tmp_path.glob("*/*"))) == len(corpus.data)
