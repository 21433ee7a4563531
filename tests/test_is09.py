"""IS09 against a slow version in plain numpy and scipy, and pitch against voices of known F0."""

import librosa
import numpy as np
import pytest
import scipy
from hypothesis import given
from hypothesis import strategies as st

from sklaffect._dsp.is09 import is09_contours
from sklaffect.features import IS09Features


def features_of(waveform):
    return IS09Features().set_output(transform="pandas").transform([waveform]).iloc[0]


def reference_contours(waveform):
    """Energy, MFCC 1-12 and the zero-crossing rate, smoothed."""
    raw = np.lib.stride_tricks.sliding_window_view(waveform.astype(float), 400)[::160]
    frames = (raw - 0.97 * np.column_stack([raw[:, 0], raw[:, :-1]])) * np.hamming(400)
    edges, bins = np.linspace(0, librosa.hz_to_mel(8000, htk=True), 28), np.fft.rfftfreq(512, 1 / 16000)
    filters = [np.interp(librosa.hz_to_mel(bins, htk=True), edges[k : k + 3], [0, 1, 0]) for k in range(26)]
    bands = np.log(np.maximum(2**15 * np.abs(np.fft.rfft(frames, 512)) @ np.transpose(filters), 1))
    cepstra = scipy.fft.dct(bands, norm="ortho")[:, 1:13] * (1 + 11 * np.sin(np.pi * np.arange(1, 13) / 22))
    crossings = (raw[:, :-2] * raw[:, 1:-1] < 0).sum(axis=1) / 400
    contours = np.vstack([np.sqrt(np.mean(frames**2, axis=1)), cepstra.T, crossings])
    return scipy.ndimage.uniform_filter1d(contours, 3, mode="nearest")


def test_contours_match_the_reference(corpus):
    contours, expected = is09_contours(corpus.data[0]), reference_contours(corpus.data[0])
    np.testing.assert_allclose(contours[[0, 13]], expected[[0, 13]], rtol=1e-4)
    np.testing.assert_allclose(contours[1:13], expected[1:13], atol=5e-3)
    np.testing.assert_allclose(contours[16:], librosa.feature.delta(contours[:16], width=5, mode="nearest"), atol=1e-4)


def test_functionals_match_scipy(speech):
    found = features_of(speech).to_numpy().reshape(32, 12)
    for row, values in zip(found, is09_contours(speech)[:, :-2].astype(float), strict=True):
        line = scipy.stats.linregress(time := np.arange(len(values)), values)
        expected = [
            *(values.max(), values.min(), np.ptp(values), values.argmax(), values.argmin(), values.mean()),
            *(line.slope, line.intercept, np.mean((values - line.slope * time - line.intercept) ** 2), values.std()),
            *(scipy.stats.skew(values), scipy.stats.kurtosis(values, fisher=False)),
        ]
        np.testing.assert_allclose(row, expected, rtol=1e-4, atol=1e-8)


def test_names_and_their_order():
    names = IS09Features().get_feature_names_out()
    assert len(set(names)) == 384
    assert names[[0, 12, 161, 168, 180, 192, 204, 383]].tolist() == [
        "pcm_RMSenergy_sma_max",
        "pcm_fftMag_mfcc_sma[1]_max",
        "pcm_zcr_sma_amean",
        "voiceProb_sma_max",
        "F0_sma_max",
        "pcm_RMSenergy_sma_de_max",
        "pcm_fftMag_mfcc_sma_de[1]_max",
        "F0_sma_de_kurtosis",
    ]


@given(st.floats(70, 400), st.floats(-0.25, 0.25), st.sampled_from([1, 2]))
def test_pitch_follows_a_glide_even_without_its_fundamental(start, octaves, first_harmonic):
    f0 = start * 2 ** np.linspace(0, octaves * (start > 85), 8000)
    phase = 2 * np.pi * np.cumsum(f0) / 16000
    voice = sum(np.sin(k * phase) / k for k in range(first_harmonic, 12))
    found = is09_contours((0.1 * voice + np.random.default_rng(0).normal(0, 0.005, 8000)).astype(np.float32))[15]
    np.testing.assert_allclose(found[3:-3], f0[200::160][3 : len(found) - 3], rtol=0.02)


def test_noise_is_unvoiced_and_a_voice_is_harmonic():
    noise = features_of(np.random.default_rng(0).normal(0, 0.1, 16000))
    voice = features_of(scipy.signal.sawtooth(2 * np.pi * 200 * np.arange(16000) / 16000))
    assert noise["F0_sma_max"] == 0
    assert noise["voiceProb_sma_amean"] < 0.3 < 0.6 < voice["voiceProb_sma_amean"]


@given(st.integers(400, 3000), st.integers(-30, 6), st.integers(0, 100))
def test_features_are_finite_at_any_length_and_level(length, exponent, seed):
    assert np.isfinite(features_of(np.random.default_rng(seed).normal(size=length) * 10.0**exponent)).all()


@pytest.mark.parametrize("level", [0, 0.5])
def test_a_constant_has_finite_features_and_no_pitch(level):
    features = features_of(np.full(8000, level, float))
    assert np.isfinite(features).all() and features["F0_sma_max"] == 0


def test_agreement_with_opensmile(corpus):
    opensmile = pytest.importorskip("opensmile")
    smile, clips = opensmile.Smile(opensmile.FeatureSet.IS09), [np.round(w * 2**15) / 2**15 for w in corpus.data]
    ours, theirs = IS09Features().transform(clips), np.array([smile(clip, 16000).ravel() for clip in clips])
    assert smile.feature_names == IS09Features().get_feature_names_out().tolist()
    outside_f0 = [not name.startswith("F0") for name in smile.feature_names]
    assert np.sum(scipy.stats.pearsonr(ours[:, outside_f0], theirs[:, outside_f0]).statistic >= 0.99) >= 330
