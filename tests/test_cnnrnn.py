import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from skorch.callbacks import EpochScoring
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from sklaffect.features import MFCC
from sklaffect.models import CNNRNNClassifier
from sklaffect.nn import Recurrent
from sklaffect.preprocessing import Augmenter, FeatureMasker
from sklaffect.recipes import make_recipe

VARIANTS = ["lstm", "gru", "bilstm", "bigru", "bilstm-attention"]
# The last take of each synthetic speaker and emotion is the test.
TAKES = np.flatnonzero(np.arange(96) % 16 < 12), np.flatnonzero(np.arange(96) % 16 >= 12)


def network(rnn="bilstm", **params):
    small = {
        "channels": (8, 8),
        "hidden_size": 8,
        "lr": 0.02,
        "max_epochs": 3,
        "early_stopping": False,
        "random_state": 0,
    }
    return CNNRNNClassifier(rnn, **small | params)


def order_task(n, seed=0):
    """Two bursts, 24 frames apart. Only their order tells the label, and no convolution sees both."""
    random, X, y = np.random.default_rng(seed), [], np.arange(n) % 2
    for label in y:
        X.append(random.normal(0, 0.1, (random.integers(48, 80), 2)))
        start = random.integers(4, len(X[-1]) - 36)
        X[-1][start : start + 4, label] += 1
        X[-1][start + 28 : start + 32, 1 - label] += 1
    return X, y


@pytest.mark.parametrize("rnn", VARIANTS)
def test_each_variant_learns_an_order(rnn):
    assert network(rnn, max_epochs=25, batch_size=16).fit(*order_task(96)).score(*order_task(60, 1)) > 0.9


@pytest.mark.parametrize("rnn", VARIANTS)
@pytest.mark.parametrize("pooling", ["mean", "last"])
def test_a_clip_is_the_same_alone_and_among_far_longer_ones(rnn, pooling):
    model, random = network(rnn, pooling=pooling, pool_size=3).fit(*order_task(16)), np.random.default_rng(0)
    X = [random.normal(size=(length, 2)) for length in (530, 1, 2, 3, 4, 8, 9, 10, 53, 40000)]
    np.testing.assert_allclose(model.predict_proba(X), [model.predict_proba([one])[0] for one in X], atol=1e-5)


@given(st.lists(st.integers(1, 12), min_size=1, max_size=5), st.sampled_from([nn.LSTM, nn.GRU]))
def test_two_one_way_layers_equal_torchs_packed_bidirectional_one(lengths, cell):
    ours, theirs = Recurrent(cell, 3, 4, 2, bidirectional=True), cell(3, 4, 2, batch_first=True, bidirectional=True)
    for name, weight in theirs.named_parameters():
        kind, _, depth = name.removesuffix("_reverse").rpartition("_l")
        weight.data = getattr((ours.backwards if "reverse" in name else ours.forwards)[int(depth)], f"{kind}_l0").data
    x, sizes = torch.randn(len(lengths), max(lengths), 3), torch.tensor(lengths)
    packed, state = theirs(pack_padded_sequence(x, lengths, batch_first=True, enforce_sorted=False))
    found, last = ours(x, sizes), state[0] if cell is nn.LSTM else state
    for row, expected, length in zip(found, pad_packed_sequence(packed, batch_first=True)[0], lengths, strict=True):
        torch.testing.assert_close(row[:length], expected[:length])
    torch.testing.assert_close(ours.final_states(found, sizes), torch.cat([last[-2], last[-1]], dim=1))


def test_attention_finds_the_frames_that_matter():
    random, y = np.random.default_rng(0), np.arange(100) % 2
    X = [random.normal(0, 0.3, (random.integers(100, 200), 2)) for _ in y]
    for sequence, label in zip(X, y, strict=True):
        sequence[-24:-16, label] += 2
    weights = network("bilstm-attention", max_epochs=30, hidden_size=16).fit(X, y).attention_weights(X)
    assert list(map(len, weights)) == list(map(len, X))
    assert [one.sum() for one in weights] == pytest.approx([1] * 100, abs=1e-5)
    assert np.mean([one[-32:-8].mean() * len(one) for one in weights]) > 2
    with pytest.raises(ValueError, match="bilstm-attention"):
        network().fit(X, y).attention_weights(X)


@pytest.mark.parametrize("layer", range(3))
def test_each_penalty_shrinks_its_own_layer(layer):
    def norms(l2):
        module = network(l2=l2, max_epochs=15).fit(*order_task(32)).module_
        weights = [block.convolution.weight for block in module.blocks] + [module.recurrent.forwards[0].weight_ih_l0]
        return np.array([weight.norm().item() for weight in weights])

    assert ((norms(np.eye(3)[layer]) / norms((0, 0, 0))) < 0.5).tolist() == [k == layer for k in range(3)]


def test_crops_and_augmentation_reach_only_training_batches():
    seen = []

    def note(x, lengths):
        seen.extend(row[:length, 0].numpy() for row, length in zip(x, lengths, strict=True))
        return x

    X = [np.arange(1000.0 * k, 1000 * k + (200 if k else 7))[:, None] for k in range(60)]
    model = network(crop=1, step=0.02, augment=note, max_epochs=1, early_stopping=True).fit(X, np.arange(60) % 2)
    model.predict(X)
    crops = [np.round(crop * model.feature_scale_ + model.feature_mean_) for crop in seen]
    assert all((np.diff(crop) == 1).all() and len(crop) == (50 if crop[0] >= 1000 else 7) for crop in crops)
    assert np.unique([crop[0] // 1000 for crop in crops], return_counts=True)[1].tolist() == [4] * 52
    assert {0, 150} <= {min(crop[0] % 1000 // 10 * 10 + 10, 150) if crop[0] % 1000 > 9 else 0 for crop in crops}


def test_epoch_scoring_survives_sorting_by_length():
    callbacks = [EpochScoring("accuracy", name=str(flag), use_caching=flag) for flag in (True, False)]
    last = network(callbacks=callbacks, early_stopping=True, max_epochs=25).fit(*order_task(120)).history[-1]
    assert last["True"] == last["False"] > 0.8


def test_the_cosine_schedule_falls_and_starts_again():
    model, (X, y) = network(lr_schedule="cosine", max_epochs=4), order_task(8)
    for train in (model.fit, model.partial_fit):
        assert train(X, y).optimizer_.param_groups[0]["lr"] == pytest.approx(0.02 * (1 + np.cos(0.75 * np.pi)) / 2)


def test_a_search_reaches_the_variants_and_both_augmentations(corpus):
    model = make_pipeline(
        Augmenter(random_state=0), MFCC(), network(augment=FeatureMasker(), max_epochs=20, l2=(0, 0, 0))
    )
    grid = {
        "cnnrnnclassifier__rnn": ["lstm", "gru"],
        "cnnrnnclassifier__augment__time_masks": [1],
        "augmenter__snr_db": [None],
        "augmenter__gain_db": [None],
    }
    search = GridSearchCV(model, grid, cv=[TAKES], n_jobs=2, error_score="raise").fit(corpus.data, corpus.target)
    assert search.best_score_ > 0.4 and search.best_estimator_[-1].augment.time_masks == 1


@pytest.mark.parametrize("paper", [False, True])
def test_the_accent_recipe_learns(corpus, paper):
    assert cross_val_score(make_recipe("accent", paper), corpus.data, corpus.target, cv=[TAKES]) > 0.45
