import librosa
import numpy as np
import pytest
import scipy
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from sklaffect._dsp.spectra import rasta_filter, resize_rows
from sklaffect.features import MFCC, Spectrogram


def apply(extractor, waveform):
    return extractor.transform([waveform])[0]


@pytest.mark.parametrize(
    ("rate", "frame", "n_fft", "hop", "bands"),
    [
        (16000, 400, 512, 160, {}),
        (16000, 512, 512, 320, {"fmin": 100, "fmax": 4000}),
        (8000, 200, 256, 80, {}),
        (22050, 551, 1024, 147, {}),
        (48000, 2400, 4096, 480, {}),
    ],
)
def test_mfcc_and_spectrograms_equal_librosa(speech, rate, frame, n_fft, hop, bands):
    ours = {"sample_rate": rate, "frame": frame / rate, "step": hop / rate}
    theirs = {"y": speech, "n_fft": n_fft, "win_length": frame, "hop_length": hop}
    expected = librosa.feature.mfcc(sr=rate, n_mfcc=13, n_mels=40, **theirs, **bands).T
    np.testing.assert_allclose(apply(MFCC(**ours, **bands), speech), expected, atol=2e-3)
    mel = librosa.power_to_db(librosa.feature.melspectrogram(sr=rate, n_mels=40, **theirs, **bands)).T
    np.testing.assert_allclose(apply(Spectrogram(**ours, **bands), speech), mel, atol=2e-3)
    linear = librosa.power_to_db(np.abs(librosa.stft(**theirs)) ** 2).T
    np.testing.assert_allclose(apply(Spectrogram(None, **ours), speech), linear, atol=2e-2)


def test_deltas_and_normalisation(speech):
    plain = apply(MFCC(), speech)
    first = librosa.feature.delta(plain, width=5, axis=0, mode="nearest")
    expected = np.hstack([plain, first, librosa.feature.delta(first, width=5, axis=0, mode="nearest")])
    np.testing.assert_allclose(apply(MFCC(deltas=2), speech), expected, atol=1e-4)
    np.testing.assert_allclose(
        apply(MFCC(deltas=2, normalize="standard"), speech), scipy.stats.zscore(expected), atol=1e-4
    )
    np.testing.assert_allclose(apply(MFCC(normalize="mean"), 8 * speech), plain - plain.mean(axis=0), atol=2e-3)


def test_rasta_has_the_published_transfer_function():
    impulse = np.eye(1, 2048, 8, dtype=np.float32)
    frequencies, published = scipy.signal.freqz(
        0.1 * np.array([2, 1, 0, -1, -2]), [1, -0.98], 1025, include_nyquist=True
    )
    # The impulse is at frame 8, and centring the numerator brings the response 2 frames forward.
    np.testing.assert_allclose(np.fft.rfft(rasta_filter(impulse)[0]), published * np.exp(-6j * frequencies), atol=1e-4)


def test_rasta_removes_a_fixed_channel(speech):
    noisy = speech + np.random.default_rng(0).normal(0, 1e-3, len(speech))
    filtered = scipy.signal.lfilter([3, 1.5], [1], noisy)
    plain, rasta = (np.abs(apply(one, noisy) - apply(one, filtered)).mean() for one in (MFCC(), MFCC(rasta=True)))
    assert rasta < plain / 10


@pytest.mark.parametrize("rate", [11025, 16000, 22050])
def test_frames_keep_to_the_clock(rate):
    waveform = np.zeros(100 * rate)
    waveform[99 * rate] = 1
    levels = apply(Spectrogram(sample_rate=rate), waveform)
    assert len(levels) == 10001 and levels.sum(axis=1).argmax() == 9900


@given(st.integers(1, 80), st.integers(1, 80))
def test_resizing_keeps_the_mean_of_a_ramp_and_its_order(before, after):
    resized = resize_rows(np.arange(before, dtype=np.float32)[:, None], after).ravel()
    assert len(resized) == after and (np.diff(resized) >= -1e-9).all()
    assert resized.mean() == pytest.approx((before - 1) / 2)


def test_shrinking_averages(speech):
    whole = apply(Spectrogram(), speech[:15840])
    np.testing.assert_allclose(
        apply(Spectrogram(size=(25, 20)), speech[:15840]), whole.reshape(25, 4, 20, 2).mean(axis=(1, 3)), atol=1e-4
    )


def test_inherited_parameters_survive_clone():
    assert repr(clone(MFCC(5, n_jobs=2, step=0.02))) == "MFCC(n_jobs=2, n_mfcc=5, step=0.02)"


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"frame": 25}, "in seconds"),
        ({"step": 160}, "in seconds"),
        ({"fmax": 9000}, "half of"),
        ({"n_mels": 400}, "between"),
        ({"n_mfcc": 50}, "as many bands"),
        ({"normalize": "standrad"}, "Did you mean"),
    ],
)
def test_bad_settings_are_explained(speech, params, message):
    with pytest.raises(ValueError, match=message):
        MFCC(**params).transform([speech])


def test_cepstra_do_not_depend_on_the_number_of_threads():
    clips, found = [np.random.default_rng(0).normal(size=16000 * seconds + 777) for seconds in range(30, 40)], []
    for n_threads in (1, 2):
        with threadpool_limits(n_threads):
            found.append(np.concatenate(MFCC().transform(clips)))
    np.testing.assert_array_equal(*found)
