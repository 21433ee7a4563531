import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import zscore
from sklearn.preprocessing import FunctionTransformer

from sklaffect.preprocessing import LevelNormalizer, SilenceTrimmer, SpeakerScaler


def apply(step, waveform):
    return step.transform([waveform])[0][0]


@given(st.integers(0, 30000), st.integers(0, 30000), st.integers(-10, 3))
def test_the_cut_ignores_padding_and_gain(speech, before, after, doublings):
    changed = np.pad(speech, (before, after)) * 2.0**doublings
    np.testing.assert_array_equal(apply(SilenceTrimmer(), changed), apply(SilenceTrimmer(), speech) * 2.0**doublings)


def test_pauses_stay_and_clicks_and_hiss_go():
    burst = np.sin(np.arange(4000))
    waveform = np.concatenate([np.zeros(8000), burst, np.zeros(8000), burst, np.zeros(8000)])
    waveform += np.random.default_rng(0).normal(0, 0.005, len(waveform))
    waveform[1000] = 1
    assert len(apply(SilenceTrimmer(), waveform)) == pytest.approx(16000, abs=10)


def test_a_recording_without_sound_is_left_whole():
    assert len(apply(SilenceTrimmer(), np.zeros(5000))) == 5000


@given(st.floats(0.01, 100), st.floats(-0.1, 0.1))
def test_the_level_ignores_gain_and_offset(speech, gain, offset):
    expected = 0.1 * zscore(speech.astype(float))
    np.testing.assert_allclose(apply(LevelNormalizer(), speech * gain + offset), expected, atol=1e-4)


def test_masking_noise_has_the_stated_level_throughout(speech):
    long = np.tile(speech, 8)
    noise = apply(LevelNormalizer(noise_db=20), long) - apply(LevelNormalizer(), long)
    assert [part.std() for part in np.array_split(noise, 8)] == pytest.approx([0.01] * 8, rel=0.03)


def table(speakers, seed):
    values = (
        np.random.default_rng(seed).normal(size=(len(speakers), 2)) + 10 * pd.factorize(np.array(speakers))[0][:, None]
    )
    return pd.DataFrame(values, columns=["a", "b"]).assign(speaker=speakers)


def test_speakers_are_scaled_by_their_own_statistics_where_there_are_enough():
    train, test = table(["x", "y"] * 12, 0), table(["new"] * 10 + ["rare"] * 2 + ["y"], 1)
    scaler = SpeakerScaler(FunctionTransformer())
    np.testing.assert_allclose(scaler.fit_transform(train), train.groupby("speaker").transform(zscore), atol=1e-5)
    found, known, values = scaler.transform(test), train[["a", "b"]].to_numpy(), test[["a", "b"]].to_numpy()
    np.testing.assert_allclose(found[:10], zscore(values[:10]), atol=1e-5)
    np.testing.assert_allclose(found[10:12], (values[10:12] - known.mean(0)) / known.std(0), atol=1e-5)
    np.testing.assert_allclose(found[12], (values[12] - known[1::2].mean(0)) / known[1::2].std(0), atol=1e-5)


def test_scaling_by_speaker_needs_speakers():
    with pytest.raises(ValueError, match="'speaker' columns"):
        SpeakerScaler(FunctionTransformer()).fit(np.zeros((3, 2)))
    with pytest.raises(ValueError, match="rows 1"):
        SpeakerScaler(FunctionTransformer()).fit(table(["x", "y"], 0).assign(speaker=["x", None]))
