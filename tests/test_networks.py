"""The base class of the networks. It overrides private parts of skorch, and each has a test here."""

import copy
import pickle
import random
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import skorch
import torch
from hypothesis import given
from hypothesis import strategies as st
from joblib import parallel_config
from sklearn import config_context
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_blobs, make_moons
from sklearn.ensemble import VotingClassifier
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.utils import check_random_state
from skorch.callbacks import Callback, Checkpoint, EarlyStopping, EpochScoring, GradientNormClipping, LRScheduler
from torch import nn

import sklaffect
from sklaffect._utils import runtime
from sklaffect.exceptions import ModelFileError, StopTraining
from sklaffect.feature_selection import SVMRFE
from sklaffect.features import IS09Features
from sklaffect.models import MLPClassifier, NeuralClassifier, NeuralRegressor, SVMClassifier
from sklaffect.models._neural.data import count_batches
from sklaffect.models._neural.holdout import hold_out
from sklaffect.nn import Dropout

X, CODES = make_blobs(120, 5, centers=3, cluster_std=2, random_state=0)
X, Y = scale(X).astype(np.float32), np.array([7, 3, 5])[CODES]


def mlp(**params):
    return MLPClassifier(**{"hidden_layer_sizes": 16, "max_epochs": 5, "lr": 0.02, "random_state": 0} | params)


class Normed(nn.Module):
    def __init__(self, n_features, n_classes, width=8):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(n_features, width), nn.BatchNorm1d(width), nn.LazyLinear(n_classes))

    def forward(self, x):
        return self.layers(x), x


def test_the_classifier_learns_a_curved_boundary():
    X, y = make_moons(600, noise=0.1, random_state=0)
    assert MLPClassifier(lr=0.01, random_state=0).fit(X[:400], y[:400]).score(X[400:], y[400:]) > 0.96


@pytest.mark.parametrize("shape", [(), (1,), (2,)])
def test_the_regressor_learns_in_the_units_and_shape_of_y(shape):
    y = 50 + 20 * X @ np.random.default_rng(0).normal(size=(5, *shape))
    model = NeuralRegressor(random_state=0, lr=0.01).fit(X[:90], y[:90])
    assert model.predict(X).shape == y.shape and model.score(X[90:], y[90:]) > 0.97


@pytest.mark.parametrize("callbacks", [None, [Callback()]])
def test_training_equals_plain_skorch(callbacks):
    module, settings = (
        nn.Sequential(nn.Linear(5, 8), nn.Tanh(), nn.Linear(8, 3)),
        {"lr": 0.05, "max_epochs": 8, "batch_size": -1},
    )
    ours = NeuralClassifier(
        module, early_stopping=False, callbacks=callbacks, optimizer__weight_decay=0.3, **settings
    ).fit(X, CODES)
    theirs = skorch.NeuralNetClassifier(
        module,
        criterion=nn.CrossEntropyLoss,
        optimizer=torch.optim.AdamW,
        optimizer__weight_decay=0.3,
        train_split=None,
        **settings,
    ).fit(X, CODES)
    assert isinstance(ours, skorch.NeuralNet)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-5)
    np.testing.assert_allclose(ours.history[:, "train_loss"], theirs.history[:, "train_loss"], atol=1e-5)


@pytest.mark.parametrize("p", [0.1, 0.5, 0.9])
def test_dropout_drops_its_share_everywhere_and_keeps_the_mean(p):
    torch.manual_seed(0)
    outputs = Dropout(p)(torch.ones(40001, 4))
    np.testing.assert_allclose((outputs == 0).float().mean(dim=0), p, atol=0.01)
    assert outputs.max() == pytest.approx(1 / (1 - p))


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_a_seed_gives_one_model_and_leaves_global_state_alone(backend):
    def state():
        generators = torch.get_rng_state().numpy(), check_random_state(None).get_state(), random.getstate()
        return pickle.dumps(generators), torch.get_num_threads()

    before, model = state(), mlp()
    serial = cross_val_predict(model, X, Y, method="predict_proba")
    with parallel_config(backend):
        np.testing.assert_array_equal(cross_val_predict(model, X, Y, method="predict_proba", n_jobs=2), serial)
    pickle.loads(pickle.dumps(model.fit(X, Y)))
    assert state() == before
    assert not np.allclose(mlp(random_state=1).fit(X, Y).predict_proba(X), model.predict_proba(X))


def test_skorch_keywords_reach_their_parts_and_survive_clone():
    model = NeuralClassifier(Normed, max_epochs=1, module__width=4, optimizer__eps=0.1)
    model = clone(model.set_params(criterion__label_smoothing=0.2, callbacks__early_stopping__patience=3)).fit(X, Y)
    assert model.module_.layers[0].out_features == 4
    assert (model.optimizer_.defaults["eps"], model.criterion_.label_smoothing) == (0.1, 0.2)
    assert dict(model.callbacks_)["early_stopping"].patience == 3
    assert "module__width=4" in repr(model) and "lr=" not in repr(model)


def test_a_refit_takes_other_shapes_and_classes():
    model = NeuralClassifier(Normed, max_epochs=1)
    params = model.get_params()
    assert model.fit(X, Y).fit(X[:, :2], Y > 4).predict_proba(X[:, :2]).shape == (120, 2)
    assert model.get_params() == params


@pytest.mark.parametrize("n_rows", [3, 33])
def test_odd_numbers_of_rows_train_with_batch_norm(n_rows):
    model = NeuralClassifier(Normed, batch_size=8, lr=0.05, max_epochs=20, random_state=0).fit(X[:n_rows], Y[:n_rows])
    assert sum(model.history[-1, "batches", :, "train_batch_size"]) == n_rows
    assert model.history[-1, "train_loss"] < model.history[0, "train_loss"] / 2


@given(st.integers(2, 500), st.integers(2, 100))
def test_no_batch_has_one_row_or_is_too_large(n_rows, batch_size):
    sizes = [len(part) for part in np.array_split(np.arange(n_rows), count_batches(n_rows, batch_size))]
    assert min(sizes) >= 2 and max(sizes) <= max(batch_size, 3)


@given(st.integers(0, 1000), st.sampled_from([3, 10, 40, 300]))
def test_held_out_speakers_are_whole_and_every_class_still_trains(seed, n_speakers):
    labels = np.random.default_rng(seed).integers(4, size=300)
    labels[0], groups = 4, np.arange(300) % n_speakers
    is_held = hold_out(labels, groups, 0.2, seed)
    assert not set(groups[is_held]) & set(groups[~is_held])
    assert set(labels[~is_held]) == set(labels) and 0.09 < is_held.mean() < 0.35


@pytest.mark.parametrize("routing", [False, True])
def test_groups_reach_the_split(routing):
    class Spy(Callback):
        def on_epoch_end(self, net, dataset_train, dataset_valid):
            self.speakers_ = set(dataset_train.X[:, 0]), set(dataset_valid.X[:, 0])

    groups, model = np.arange(120) % 6, mlp(callbacks=[("spy", Spy())])
    with config_context(enable_metadata_routing=routing):
        pipeline = make_pipeline(model.set_fit_request(groups=True) if routing else model)
        pipeline.fit(np.column_stack([groups, X]), Y, **{"groups" if routing else "mlpclassifier__groups": groups})
    trained, held = dict(model.callbacks_)["spy"].speakers_
    assert len(held) == 1 and trained == set(groups) - held


def test_early_stopping_keeps_the_best_epoch():
    noise = np.random.default_rng(0).permutation(Y)
    model = mlp(max_epochs=100, patience=4, dropout=0).fit(X, noise)
    best = int(np.argmin(model.history[:, "valid_loss"])) + 1
    assert len(model.history) == best + 4
    np.testing.assert_array_equal(
        model.predict_proba(X), mlp(max_epochs=best, dropout=0).fit(X, noise).predict_proba(X)
    )


def test_balanced_weights_undo_the_prior():
    inputs, y = np.zeros((100, 1)), np.arange(100) < 10
    for weight, expected in ((None, 0.1), ("balanced", 0.5), ({True: 3, False: 1}, 0.25)):
        model = mlp(class_weight=weight, early_stopping=False, max_epochs=150, batch_size=-1, dropout=0).fit(inputs, y)
        assert model.predict_proba(inputs[:1])[0, 1] == pytest.approx(expected, abs=0.02)


def test_callbacks_work_on_copies():
    callbacks = [
        EarlyStopping("epoch", patience=3),
        LRScheduler("StepLR", step_size=1, gamma=0.5),
        GradientNormClipping(1.0),
    ]
    before = pickle.dumps(callbacks)
    model = mlp(callbacks=callbacks, max_epochs=20).fit(X, Y)
    assert len(model.history) == 4 and model.optimizer_.param_groups[0]["lr"] == 0.02 / 8
    assert pickle.dumps(callbacks) == before


def test_a_checkpoint_restores_weights(tmp_path):
    model = mlp(
        callbacks=[Checkpoint(lambda net: len(net.history) == 2, dirname=tmp_path, load_best=True)],
        early_stopping=False,
    )
    np.testing.assert_array_equal(
        model.fit(X, Y).forward(X), mlp(max_epochs=2, early_stopping=False).fit(X, Y).forward(X)
    )
    assert model.device == "auto"


@pytest.mark.parametrize("use_caching", [True, False])
@pytest.mark.parametrize(
    ("kind", "scoring", "y"), [(NeuralClassifier, "accuracy", Y), (NeuralRegressor, "r2", 50 + 9 * X[:, 0])]
)
def test_epoch_scoring_compares_like_with_like(use_caching, kind, scoring, y):
    callback = EpochScoring(scoring, lower_is_better=False, use_caching=use_caching)
    assert kind(callbacks=[callback], lr=0.01, max_epochs=15, random_state=0).fit(X, y).history[-1, scoring] > 0.8


def test_partial_fit_goes_on_and_takes_a_new_rate():
    model = mlp(max_epochs=2, class_weight="balanced").partial_fit(X[Y != 3], Y[Y != 3], classes=[3, 5, 7])
    assert model.set_params(lr=0.03).partial_fit(X, Y, epochs=10).score(X, Y) > 0.9
    assert len(model.history) == 12 and model.optimizer_.param_groups[0]["lr"] == 0.03
    assert len(model.set_params(warm_start=True).fit(X, Y).history) == 14
    with pytest.raises(ValueError, match="new classes: 4"):
        model.partial_fit(X[:1], [4])


@pytest.mark.parametrize("when", ["on_batch_end", "on_epoch_end"])
def test_ctrl_c_stops_cross_validation(when):
    interrupt = type("Interrupt", (Callback,), {when: lambda *_, **__: signal.raise_signal(signal.SIGINT)})
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    try:
        with pytest.raises(KeyboardInterrupt):
            cross_val_score(mlp(callbacks=[EarlyStopping(), interrupt()]), X, Y)
    finally:
        signal.signal(signal.SIGINT, previous)


def test_a_callback_can_end_training():
    class Enough(Callback):
        def on_epoch_end(self, net, **kwargs):
            raise StopTraining

    assert len(mlp(callbacks=[Enough()]).fit(X, Y).history) == 1


def test_a_loss_that_turns_nan_is_an_error():
    model = mlp(optimizer=torch.optim.SGD, lr=1e30)
    with pytest.raises(ValueError, match="NaN"):
        model.fit(X, Y)
    with pytest.raises(ValueError, match=r"NaN|not fitted"):
        model.predict(X)


def test_a_module_that_ends_in_a_softmax_gives_the_same_model():
    layer = nn.Linear(5, 3)
    models = [
        NeuralClassifier(module, max_epochs=3, random_state=0)
        for module in (layer, nn.Sequential(layer, nn.Softmax(1)))
    ]
    np.testing.assert_allclose(*(model.fit(X, Y).predict_proba(X) for model in models), atol=1e-5)


def test_mixed_precision_trains_and_predicts_in_float32():
    exact, mixed = (mlp(mixed_precision=flag).fit(X, Y).predict_proba(X) for flag in (False, True))
    assert mixed.dtype == np.float32 and 0 < np.abs(exact - mixed).max() < 0.05


def test_an_optimiser_that_needs_a_closure():
    assert mlp(optimizer=torch.optim.LBFGS, lr=0.1, dropout=0, batch_size=-1).fit(X, Y).score(X, Y) > 0.9


@pytest.mark.parametrize(
    "network",
    [
        mlp(
            class_weight="balanced",
            callbacks=[EarlyStopping(), EpochScoring("accuracy"), LRScheduler("StepLR", step_size=2)],
        ),
        NeuralClassifier(Normed, criterion__weight=torch.tensor([1.0, 2, 3])),
        NeuralClassifier(nn.Sequential(nn.Linear(5, 4), nn.BatchNorm1d(4), nn.Linear(4, 3)), optimizer=torch.optim.SGD),
        NeuralRegressor(),
    ],
)
def test_a_saved_pipeline_predicts_and_trains_on_exactly(tmp_path, monkeypatch, network):
    model = make_pipeline(StandardScaler(), network.set_params(max_epochs=3, random_state=0)).fit(X, Y)
    sklaffect.save(model, tmp_path / "model")
    for module, name in ((pickle, "load"), (pickle, "loads"), (pickle, "Unpickler"), (torch, "load")):
        monkeypatch.delattr(module, name)
    loaded = sklaffect.load(tmp_path / "model", trusted=[Normed])
    np.testing.assert_array_equal(loaded.predict(X), model.predict(X), strict=True)
    assert loaded[-1].history[:, "train_loss"] == network.history[:, "train_loss"]
    np.testing.assert_allclose(*(one[-1].partial_fit(X, Y).forward(X) for one in (loaded, model)), atol=1e-6)


def test_a_saved_network_keeps_the_shape_of_its_fit_and_needs_no_gpu(tmp_path):
    model = mlp().fit(X, Y)
    expected = model.predict_proba(X)
    sklaffect.save(model.set_params(hidden_layer_sizes=99, device=torch.device("cuda:99")), tmp_path / "model")
    np.testing.assert_array_equal(sklaffect.load(tmp_path / "model").predict_proba(X), expected)


def test_an_own_module_needs_trust(tmp_path):
    sklaffect.save(NeuralClassifier(Normed, max_epochs=1).fit(X, Y), tmp_path / "model")
    with pytest.raises(ModelFileError, match="Normed"):
        sklaffect.load(tmp_path / "model")


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (mlp(max_epoch=3), "Did you mean 'max_epochs'"),
        (mlp(module__dropuot=0), "Did you mean 'dropout'"),
        (mlp(callbacks__earlystopping__patience=1), "Did you mean 'early_stopping'"),
        (mlp(class_weight="balance"), "Did you mean 'balanced'"),
        (mlp(device="gpu"), "'cuda'"),
        (mlp(device="cuda:99"), "finds none here"),
        (mlp(batch_size=0), "batch_size"),
        (NeuralClassifier(nn.Linear(5, 2)), "needs 3 output"),
        (NeuralClassifier(nn.Linear(5, 3), module__bias=False), "class of a torch module"),
    ],
)
def test_mistakes_are_explained(model, message):
    with pytest.raises(ValueError, match=message):
        copy.deepcopy(model).fit(X, Y)


def test_searches_and_ensembles_behind_an_extractor(corpus):
    front = make_pipeline(IS09Features(), StandardScaler(), SVMRFE(step=0.2))
    grid = {"pipeline__svmrfe__n_features_to_select": [20, 72], "mlpclassifier__dropout": [0, 0.3]}
    search = GridSearchCV(make_pipeline(front, mlp(max_epochs=15)), grid, cv=3, n_jobs=2, error_score="raise")
    assert search.fit(corpus.data, corpus.target).best_score_ > 0.5
    best = search.best_estimator_
    for model in (
        VotingClassifier([("a", best), ("b", make_pipeline(front, SVMClassifier()))], voting="soft"),
        CalibratedClassifierCV(best, cv=2),
    ):
        assert model.fit(corpus.data[:64], corpus.target[:64]).score(corpus.data[64:], corpus.target[64:]) > 0.5


@pytest.mark.parametrize("precision", ["none", "tf32", "ieee"])
def test_a_card_computes_in_full_float32_and_the_setting_is_put_back(precision):
    cudnn = torch.backends.cudnn

    def precisions():
        return [level.fp32_precision for level in (cudnn.conv, cudnn.rnn, torch.backends.cuda.matmul)]

    with torch.backends.flags(fp32_precision=precision):
        before = precisions()
        with runtime.exact_kernels(torch.device("cuda")):
            assert precisions() == ["ieee"] * 3 and cudnn.deterministic
        assert precisions() == before and not cudnn.deterministic


def test_the_gpu_script_runs_on_the_cpu():
    script = Path(__file__).parents[1] / "examples/benchmarks/gpu.py"
    done = subprocess.run([sys.executable, script, "--device", "cpu", "--small", "mlp"], capture_output=True, text=True)
    assert (done.returncode, done.stdout.count("passed")) == (0, 7), done.stdout + done.stderr
