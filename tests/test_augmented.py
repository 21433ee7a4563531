"""Training on altered copies, and the simulation that alters them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import GroupKFold, KFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sounds import RATE, rumble

from sklaffect._dsp import rooms
from sklaffect.base import AudioExtractor
from sklaffect.exceptions import AudioError, SpeakerLeakWarning
from sklaffect.model_selection import evaluate
from sklaffect.preprocessing import AugmentedPipeline, Augmenter
from sklaffect.recipes import make_recipe

LOUDER = Augmenter(speed=None, snr_db=None, gain_db=(20, 20), probability=1, random_state=0)
CLIPS = [np.ones(100 + row, np.float32) for row in range(24)]
LABELS = np.arange(24) % 2
extracted, fits = [], []


class RowAndGain(AudioExtractor):
    feature_names = ("row", "gain")

    def _transform_clip(self, waveform, sample_rate):
        extracted.append(len(waveform))
        return [len(waveform) - 100, waveform[0]]


class Spy(ClassifierMixin, BaseEstimator):
    def __init__(self, unused=0):
        self.unused = unused

    def fit(self, X, y, groups=None, sample_weight=None):
        self.classes_, self.rows_ = np.unique(y), set(X[:, 0])
        fits.append({"X": X, "y": y, "groups": groups, "sample_weight": sample_weight})
        return self

    def predict(self, X):
        assert not self.rows_ & set(X[:, 0]), "a copy of a test row was trained on"
        return X[:, 0].astype(int) % 2


@pytest.fixture
def model():
    extracted.clear()
    fits.clear()
    return AugmentedPipeline(make_pipeline(RowAndGain(), Spy()).steps, augmenter=LOUDER, n_copies=2)


def test_each_copy_has_its_originals_label_weight_and_group(model):
    model.fit(CLIPS, LABELS, spy__sample_weight=np.arange(24) / 10)
    [seen], rows = fits, np.arange(24).repeat(3)
    np.testing.assert_allclose(seen["X"], np.column_stack([rows, [1, 10, 10] * 24]))
    for name, expected in {"y": rows % 2, "groups": rows, "sample_weight": rows / 10}.items():
        np.testing.assert_array_equal(seen[name], expected)
    np.testing.assert_array_equal(model[:-1].transform(CLIPS)[:, 1], 1)


def test_evaluate_extracts_each_copy_once_and_tests_on_originals(model):
    speakers = np.arange(24) // 6
    result = evaluate(model, CLIPS, LABELS, groups=speakers)
    assert len(extracted) == 72 and len(result.predictions) == 24 and result.uar == 1
    for seen in fits:
        assert len(seen["X"]) == 54
        np.testing.assert_array_equal(seen["groups"], seen["X"][:, 0] // 6)


@pytest.mark.filterwarnings("ignore", category=SpeakerLeakWarning)
@pytest.mark.parametrize("speakers", [None, np.arange(24) // 4])
@pytest.mark.parametrize("grid", [{"spy__unused": [0, 1]}, {"n_copies": [1, 3]}])
def test_a_search_never_splits_a_recording_from_its_copies(model, speakers, grid):
    assert evaluate(model, CLIPS, LABELS, groups=speakers, cv=2, param_grid=grid).uar == 1
    assert len(fits) == 14 and all(10 in seen["X"][:, 1] for seen in fits)


def test_a_large_corpus_gets_a_bounded_number_of_copies(model):
    model.set_params(max_copied=5).fit(CLIPS, LABELS)
    assert sorted(np.bincount(fits[0]["groups"])) == [1] * 19 + [3] * 5


@pytest.mark.parametrize("max_copied", [None, 20])
def test_evaluate_agrees_with_scikit_learns_own_loop(corpus, max_copied):
    model, folds = make_recipe("emotion-svm", max_copied=max_copied), KFold(3)
    model.steps[-1] = ("neighbours", KNeighborsClassifier(weights="distance"))
    result = evaluate(model, corpus.data, corpus.target, groups=corpus.groups, cv=folds)
    expected = cross_val_predict(model, corpus.data, corpus.target, cv=folds, method="predict_proba")
    np.testing.assert_allclose(result.probabilities, expected, atol=1e-5)


def test_a_bad_recording_is_named_once_by_its_own_row(model):
    with pytest.raises(AudioError) as caught:
        model.fit([*CLIPS[:5], np.full(100, np.nan)], LABELS[:6])
    assert [problem[:5] for problem in caught.value.problems] == ["X[5]:"]


def test_ratings_of_the_wrong_length_are_named_by_their_own_row(streams):
    with pytest.raises(ValueError, match=r"and y\[1\] has 50 rows for \d+ frames\."):
        make_recipe("emotion-continuous").fit(streams.data[:2], [streams.target[0], streams.target[1][:50]])


def test_routed_groups_reach_the_splitter_and_the_machine(corpus):
    model, arguments = make_recipe("emotion-svm"), {"X": corpus.data[:48], "y": corpus.target[:48]}
    expected = evaluate(model, **arguments, groups=corpus.groups[:48]).probabilities
    with config_context(enable_metadata_routing=True):
        params = {"groups": corpus.groups[:48]}
        found = cross_val_predict(model, **arguments, params=params, cv=GroupKFold(3), method="predict_proba")
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_copies_make_the_recipe_hold_up_in_echo_and_noise(corpus):
    response = np.random.default_rng(0).normal(size=8000) * np.geomspace(1, 1e-3, 8000)
    echoing = [signal.fftconvolve(clip, response)[: len(clip)] for clip in corpus.data[64:]]
    noisy = [clip + rumble(len(clip)) * clip.std() / 5 for clip in echoing]
    plain, usual = (
        make_recipe("emotion-svm", **options).fit(corpus.data[:64], corpus.target[:64]).score(noisy, corpus.target[64:])
        for options in ({"n_copies": 0}, {})
    )
    assert usual > plain + 0.1


@given(st.integers(1, 9000), st.integers(1, 500))
def test_convolution_in_blocks_agrees_with_scipy(n, n_taps):
    random = np.random.default_rng(n)
    waveform, taps = random.normal(size=n).astype(np.float32), random.normal(size=n_taps)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rooms, "_AT_ONCE", 2048)
        np.testing.assert_allclose(rooms.convolve(waveform, taps), signal.convolve(waveform, taps)[:n], atol=1e-3)


@pytest.mark.parametrize("rt60", [0.3, 0.9])
def test_an_echo_has_the_reverberation_time_and_direct_share_asked_for(rt60):
    response = rooms.reverberate(np.eye(1, RATE, dtype=np.float32)[0], RATE, np.random.default_rng(0), rt60, 3)
    remaining = 10 * np.log10(np.cumsum(response[:0:-1] ** 2.0)[::-1] + 1e-20)  # Schroeder's integral
    start, stop = (np.argmax(remaining < remaining[0] - fall) for fall in (5, 25))
    assert 3 * (stop - start) / RATE == pytest.approx(rt60, rel=0.15)
    assert 20 * np.log10(response[0]) - remaining[0] == pytest.approx(3, abs=0.1)


@pytest.mark.parametrize("slope_db", [-6, -3, 0])
def test_coloured_noise_has_the_slope_asked_for(slope_db):
    hertz, power = signal.welch(rooms.coloured_noise(5 * RATE, RATE, np.random.default_rng(0), slope_db), RATE)
    assert np.polyfit(np.log2(hertz[3:-1]), 10 * np.log10(power[3:-1]), 1)[0] == pytest.approx(slope_db, abs=0.2)
