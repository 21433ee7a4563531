"""Transformers of sequences, and augmentation."""

import numpy as np
import pytest
import scipy
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sklaffect.feature_selection import SVMRFE
from sklaffect.features import MFCC, Functionals
from sklaffect.preprocessing import Augmenter, FeatureMasker, FrameWise

lengths = st.lists(st.integers(1, 40), min_size=1, max_size=6)


def sequences(lengths, n_features=3):
    random = np.random.default_rng(0)
    return [random.normal(3, 2, (length, n_features)).astype(np.float32) for length in lengths]


@given(lengths, st.lists(st.floats(0, 100), max_size=4))
def test_functionals_equal_numpy(lengths, percentiles):
    X = sequences(lengths)
    found = Functionals(["stddev", "maxPos"], percentiles=percentiles).fit_transform(X)
    expected = [
        np.vstack([one.std(axis=0), one.argmax(axis=0), np.percentile(one, percentiles, axis=0)]).T.ravel() for one in X
    ]
    np.testing.assert_allclose(found, expected, atol=1e-5)


@given(lengths)
def test_framewise_equals_the_transformer_on_all_frames(lengths):
    X = sequences(lengths)
    found = FrameWise(StandardScaler()).fit_transform(X)
    assert found.shape == (len(X),) and list(map(len, found)) == lengths
    np.testing.assert_allclose(np.concatenate(found), StandardScaler().fit_transform(np.concatenate(X)), atol=1e-5)


def test_a_selector_gets_each_frames_label_and_speaker():
    X, y = np.array(sequences([1000] * 80, 5)), np.arange(80) % 2
    X[:, :, 3] += 9 * y[:, None]
    selector = FrameWise(make_pipeline(StandardScaler(), SVMRFE(cv=GroupKFold(2)))).fit(X, y, np.arange(80) // 10)
    assert selector.transformer_[0].n_samples_seen_ == 5000
    assert "x3" in selector.get_feature_names_out()
    assert selector.transform(X).shape == (80,)


def test_names_and_pandas_output_pass_through_sequences(corpus):
    model = make_pipeline(MFCC(2), FrameWise(StandardScaler()), Functionals(["amean"], percentiles=[50]))
    names = ["mfcc[0]_amean", "mfcc[0]_p50", "mfcc[1]_amean", "mfcc[1]_p50"]
    assert model.set_output(transform="pandas").fit_transform(corpus.data[:3]).shape == (3, 4)
    assert model.get_feature_names_out().tolist() == names


def perturb(waveform, **params):
    only = {"speed": None, "snr_db": None, "gain_db": None, "probability": 1} | params
    return Augmenter(**only).fit_transform([waveform])[0][0]


def test_each_perturbation_has_its_stated_size():
    tone = np.sin(2 * np.pi * 400 * np.arange(16000) / 16000).astype(np.float32)
    np.testing.assert_allclose(perturb(tone, gain_db=(20, 20)), 10 * tone, rtol=1e-5)
    assert (perturb(tone, snr_db=(20, 20)) - tone).std() == pytest.approx(tone.std() / 10, rel=0.03)
    faster = perturb(tone, speed=(1.25, 1.25))
    frequencies, power = scipy.signal.periodogram(faster, 16000)
    assert (len(faster), frequencies[power.argmax()]) == (12800, 500)


def test_only_training_recordings_are_perturbed_and_a_seed_repeats(corpus):
    clips = corpus.data[:40]
    model = make_pipeline(Augmenter(speed=None, snr_db=None, random_state=0), MFCC(), Functionals())
    trained, clean = model.fit_transform(clips), model[1:].transform(clips)
    np.testing.assert_array_equal(model.transform(clips), clean)
    assert 10 < (trained != clean).any(axis=1).sum() < 30
    np.testing.assert_array_equal(model.set_params(augmenter__n_jobs=2).fit_transform(clips[::-1]), trained[::-1])


def test_masks_are_runs_within_each_length():
    torch.manual_seed(0)
    x, lengths = torch.ones(2000, 100, 20), torch.full((2000,), 50)
    hidden = FeatureMasker(time_masks=1, time_share=0.4, feature_masks=0)(x, lengths)[:, :, 0] == 0
    assert not hidden[:, 50:].any() and hidden.sum(dim=1).max() == 20
    assert hidden.sum(dim=1).float().mean() == pytest.approx(10, abs=0.5)
    assert hidden.int().diff().abs().sum(dim=1).max() == 2
    hidden = FeatureMasker(time_masks=0, feature_masks=1, feature_share=0.5)(x, lengths) == 0
    assert (hidden == hidden[:, :1]).all() and hidden.float().mean() == pytest.approx(0.25, abs=0.02)
