from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
import pywt
import torch
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_validate

import sklaffect
from sklaffect.cli import main
from sklaffect.datasets import load_iemocap
from sklaffect.features import MFCC, MedianPitch, Spectrogram
from sklaffect.models import CRNNClassifier, PersonalizedClassifier, SpeakerClasses, SpeakerCNNClassifier
from sklaffect.preprocessing import WaveletDenoiser, _wavelets
from sklaffect.recipes import adapt, make_recipe
from sklaffect.testing._networks import check_no_stray_tensors


def denoise(waveform, *args, **params):
    return WaveletDenoiser(*args, **params).transform([waveform])[0][0]


def snr(clean, found):
    return 10 * np.log10(clean.var() / (clean - found).var())


@pytest.mark.parametrize("mode", ["compromise", "soft", "hard"])
def test_the_denoiser_raises_the_ratio_and_spares_clean_speech(speech, mode):
    for before in (0, 5, 10):
        noisy = speech + np.random.default_rng(0).normal(0, speech.std() * 10 ** (-before / 20), len(speech))
        assert snr(speech, denoise(noisy, mode)) > before + 2
        assert snr(speech, denoise(np.pad(noisy, 16000), mode)[16000:-16000]) > before + 2
    assert snr(speech, denoise(speech, mode)) > 25


def test_the_thresholds_agree_with_pywavelets(monkeypatch):
    monkeypatch.setattr(_wavelets, "_noise_level", lambda *_: 0.5)
    noise = np.random.default_rng(0).normal(size=2000)
    bands = pywt.wavedec(noise, "db4", level=3)
    soft, hard = (pywt.waverec([pywt.threshold(band, 1, mode) for band in bands], "db4") for mode in ("soft", "hard"))
    for mode, expected in {"soft": soft, "hard": hard, "compromise": (soft + hard) / 2}.items():
        np.testing.assert_allclose(denoise(noise, mode, threshold=2, wavelet="db4", level=3), expected, atol=1e-5)


@given(st.integers(1, 3000), st.sampled_from(["haar", "db4", "sym16"]))
def test_a_threshold_of_zero_changes_nothing(length, wavelet):
    noise = np.random.default_rng(length).normal(size=length)
    np.testing.assert_allclose(denoise(noise, threshold=0, wavelet=wavelet), noise, atol=1e-5)


def test_classes_follow_each_speakers_pitch_within_their_sex():
    pitch = [[100, 1], [400, 1], [100, 1], [140, 1], [170, 1], [200, 1], [240, 1], [0, 0], [120, 1]]
    sex = ["M", "m", None, "Male ", "F", "f", "female", "f", None]
    classes = SpeakerClasses().fit(pitch, speakers=list("aaabcdefg"), sex=sex)
    assert classes.labels_.tolist() == [
        *["male-low"] * 3,
        "male-high",
        "female-low",
        "other",
        "female-high",
        "other",
        "other",
    ]
    with pytest.raises(ValueError, match="more than one sex, in rows 0, 1"):
        SpeakerClasses().fit(pitch[:2], speakers=["a", "a"], sex=["f", "m"])


def test_other_splits_by_likeness_while_it_is_the_largest():
    pitch = [[100, 1], [130, 1], [190, 1], [240, 1]] * 3 + [[0, 0]] * 9
    embeddings = np.r_[np.zeros(12), [0, 0, 0, 1], [9] * 5][:, None]
    labels = SpeakerClasses().fit(pitch).split_other(embeddings).labels_[12:].tolist()
    assert labels == ["other"] * 4 + ["new-1"] * 5  # after which "other" is no longer the largest
    assert len(SpeakerClasses(max_classes=5).fit(pitch).split_other(embeddings).shares_) == 5


def bands(n, seed=0):
    """Spectrograms in which each of two labels, drawn independently, lights its own bands."""
    random = np.random.default_rng(seed)
    y = random.integers(2, size=(n, 2))
    return [random.normal(size=(random.integers(16, 40), 16)) + 2 * np.repeat(row, 8) for row in y], y


def small(**params):
    return CRNNClassifier(
        random_state=0, **{"channels": (8, 8), "hidden_size": 16, "max_epochs": 12, "lr": 0.01} | params
    )


@pytest.mark.parametrize(
    "params",
    [
        {},
        {"channels": (), "rnn": "lstm", "n_layers": 3},
        {"dense_sizes": (32,), "batch_norm": False, "criterion": torch.nn.MSELoss},
    ],
)
def test_the_crnn_learns_one_label_or_several(params):
    (X, y), (new_X, new_y) = bands(96), bands(40, seed=1)
    assert small(**params).fit(X, y @ [1, 2]).score(new_X, new_y @ [1, 2]) > 0.9
    model = small(**params).fit(X, y)
    assert model.score(new_X, new_y) > 0.9 and model.predict_proba(new_X).sum(axis=1).max() > 1.5


def test_the_side_input_is_used_and_required():
    X, y = bands(96)
    labels = np.random.default_rng(1).integers(2, size=96)
    pairs = [(sequence, [100 + label, 0]) for sequence, label in zip(X, labels, strict=True)]
    model = small(lr=0.03).fit(pairs[:64], labels[:64])
    assert model.score(pairs[64:], labels[64:]) > 0.9
    check_no_stray_tensors(small(colour=True), pairs, y)
    with pytest.raises(ValueError, match="side inputs of 0 values, and training had 2"):
        model.predict(X)


def test_adapting_learns_a_persons_ways_and_keeps_the_classes_that_they_did_not_give():
    (X, y), (own, own_y) = bands(96), bands(60, seed=1)
    model, labels = small().fit(X, y @ [1, 2]), np.array([0, 2, 1, 3])[own_y @ [1, 2]]  # this person swaps two
    before = model.predict_proba(own)
    tuned = adapt(model, own[:16], labels[:16], lr=0.01)
    assert tuned.score(own[16:], labels[16:]) > 0.9 > 0.6 > model.score(own[16:], labels[16:])
    assert np.array_equal(model.predict_proba(own), before) and tuned.get_params() == model.get_params()
    rows = np.flatnonzero(y[:, 1] == 0)[:8]
    assert adapt(model, [X[row] for row in rows], y[rows, 0]).score(own, own_y @ [1, 2]) > 0.9
    for targets, message in (([0, 0], "at least two classes"), ([0, 7], "new classes: 7")):
        with pytest.raises(ValueError, match=message):
            adapt(model, X[:2], targets)


def test_the_speaker_network_tells_new_low_voices_from_high_ones(corpus):
    X, is_high = MFCC(rasta=True, deltas=2).transform(corpus.data), np.arange(96) // 16 % 2
    model = SpeakerCNNClassifier(random_state=0, max_epochs=25).fit(X[:64], is_high[:64])
    assert model.score(X[64:], is_high[64:]) > 0.75
    low, high = (np.median(MedianPitch().transform(corpus.data[rows : rows + 16])[:, 0]) for rows in (0, 16))
    assert 110 < low < 160 < 190 < high < 270


def whole(**params):
    network, voices = small(max_epochs=20), SpeakerCNNClassifier(max_epochs=3, random_state=0)
    return PersonalizedClassifier(
        Spectrogram(24, step=0.04), network, speaker_model=voices, min_clips=16, class_epochs=1, **params
    )


@pytest.fixture(scope="module")
def frame(corpus):
    return corpus.frame.assign(sex=np.where(np.arange(96) // 16 % 2, "female", "male"))


@pytest.fixture(scope="module")
def fitted(frame):
    return whole().fit(frame[:64], frame["label"][:64])


def test_each_clip_goes_to_its_classs_network_from_audio_alone(fitted, frame):
    assert set(fitted.class_models_) == {"female-high", "female-low", "male-high", "male-low"}
    assert fitted.score(frame["audio"][64:].tolist(), frame["label"][64:]) > 0.5
    routes, plain, changed = fitted.predict_speaker_class(frame), fitted.predict_proba(frame), deepcopy(fitted)
    np.testing.assert_array_equal(fitted.predict_proba(frame.assign(sex="male", speaker="s01")), plain)
    changed.class_models_[routes[0]].module_.output.bias.data[0] += 5
    assert ((changed.predict_proba(frame) != plain).any(axis=1) == (routes == routes[0])).all() and len(set(routes)) > 1


def test_an_adapted_model_is_one_persons_and_survives_a_file(fitted, frame, tmp_path):
    own = frame[80:]
    sklaffect.save(tuned := adapt(fitted, own[:8], own["label"][:8]), tmp_path / "model")
    assert fitted.class_models_ and not tuned.class_models_ and tuned.score(own[8:], own["label"][8:]) > 0.7
    np.testing.assert_array_equal(sklaffect.load(tmp_path / "model").predict_proba(own), tuned.predict_proba(own))


def test_a_forced_split_gives_new_classes_their_networks_and_several_labels_pass_through(frame):
    y = np.column_stack([frame["label"].isin(["angry", "happy"]), frame["label"].isin(["happy", "sad"])]).astype(int)
    model = whole(speaker_classes=SpeakerClasses(margin=50)).fit(frame, y)
    assert "new-1" in model.class_models_ and model.predict(frame).shape == (96, 2) and model.score(frame, y) > 0.5


def test_nothing_about_a_test_speaker_reaches_any_part(frame):
    is_test, model = frame["speaker"] > "s04", whole().set_params(classifier__max_epochs=1)
    other = frame.assign(
        audio=frame["audio"].where(~is_test, frame["audio"].map(np.flip)), sex=frame["sex"].where(~is_test, "x")
    )
    cv = [(np.flatnonzero(~is_test), np.flatnonzero(is_test))]
    a, b = (cross_validate(model, X, X["label"], cv=cv, return_estimator=True)["estimator"][0] for X in (frame, other))
    assert len(a.speaker_classes_.labels_) == 64
    np.testing.assert_array_equal(a.predict_proba(frame), b.predict_proba(frame))


def test_a_search_reaches_the_parts(frame):
    assert PersonalizedClassifier().set_params(classifier__lr=1).classifier.lr != PersonalizedClassifier().classifier.lr
    grid = {"classifier__lr": [1e-9, 0.01], "speaker_classes__margin": [0.1], "features__n_mels": [16]}
    search = GridSearchCV(whole(), grid, cv=GroupKFold(2), refit=False, error_score="raise")
    assert search.fit(frame, frame["label"], groups=frame["speaker"]).best_params_["classifier__lr"] == 0.01


def test_the_recipe_learns_whatever_the_gain_and_silence(corpus):
    model = make_recipe("emotion-personalized", personalizedclassifier__classifier__max_epochs=25)
    model.fit(corpus.data[:64], corpus.target[:64])
    changed = [np.pad(clip / 10, 24000) for clip in corpus.data[64:]]
    assert model.score(corpus.data[64:], corpus.target[64:]) > 0.5
    np.testing.assert_allclose(model.predict_proba(changed), model.predict_proba(corpus.data[64:]), atol=0.02)


def test_the_commands_evaluate_and_save_the_recipe(corpus_folder, tmp_path):
    settings = [f"--set=personalizedclassifier__{one}" for one in ("classifier__max_epochs=1", "embedding=true")]
    data, model = [str(corpus_folder / "table.csv"), "--recipe", "emotion-personalized", *settings], str(tmp_path / "m")
    for arguments, expected in [
        (["evaluate", *data, "--folds", "2"], "Speaker-independent"),
        (["train", *data, "-o", model], "all 96"),
        (["predict", model, str(corpus_folder / "sad")], "p_sad"),
    ]:
        assert expected in CliRunner().invoke(main, arguments, catch_exceptions=False).stdout


def test_the_papers_mode_has_its_sizes_and_trains(frame):
    model = make_recipe("emotion-personalized", paper=True)[-1]
    model.set_params(classifier__max_epochs=6, speaker_model__max_epochs=1, min_clips=99)
    rows = frame.iloc[[0, 3, 16, 19]]
    network, shapes = clone(model).fit(rows, rows["label"]).classifier_, []
    network.module_.blocks[0].register_forward_pre_hook(lambda _, inputs: shapes.append(inputs[0].shape[1:]))
    network.predict([(model.features.transform(rows[:1])[0], np.zeros(1024))])
    assert shapes == [(3, 310, 310)] and network.module_.output.in_features == 2048
    assert network.history[-1, "train_loss"] < network.history[0, "train_loss"] / 2


def test_iemocap(tmp_path):
    codes = {"F000": "exc", "M000": "fru", "M001": "sad"}
    lines = [
        f"[1.0000 - 2.5000]\tSes02F_script01_1b_{name}\t{code}\t[4.0000, 3.5000, 3.0000]"
        for name, code in codes.items()
    ]
    (tables := tmp_path / "Session2/dialog/EmoEvaluation").mkdir(parents=True)
    (tables / "Ses02F_script01_1b.txt").write_text("% [START - END]\n\n" + "\nC-E1:\tSadness;\t()\n\n".join(lines))
    (tables / "._Ses02F_script01_1b.txt").write_text("[junk")
    (sounds := tmp_path / "Session2/sentences/wav/Ses02F_script01_1b").mkdir(parents=True)
    for name in codes:
        (sounds / f"Ses02F_script01_1b_{name}.wav").touch()
    corpus = load_iemocap(tmp_path)
    assert (corpus.target.tolist(), corpus.groups.tolist()) == (["happy", "sad"], ["Ses02F", "Ses02M"])
    assert pd.unique(corpus.frame["sex"]).tolist() == ["female", "male"]
    assert load_iemocap(tmp_path, ["activation", "valence"]).target.tolist() == [[3.5, 4]] * 3
    (sounds / "Ses02F_script01_1b_M001.wav").unlink()
    with pytest.raises(ValueError, match="lacks 1 recording"):
        load_iemocap(tmp_path)
    with pytest.raises(ValueError, match="has no Session"):
        load_iemocap(tmp_path / "Session2")
