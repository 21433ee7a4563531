"""`SpeechDetector`, and that the recipes and commands go by the speech alone."""

import io

import numpy as np
import pandas as pd
import pytest
import soundfile
import soxr
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.pipeline import make_pipeline
from sounds import RATE, in_a_room, rumble, thump, without_speech
from test_cli import run

import sklaffect
from sklaffect._dsp import activity
from sklaffect.datasets import make_continuous_emotion
from sklaffect.exceptions import NoSpeechWarning
from sklaffect.features import IS09Features
from sklaffect.models import SVMClassifier
from sklaffect.preprocessing import LevelNormalizer, SpeechDetector
from sklaffect.recipes import make_recipe


@pytest.fixture(scope="module")
def fitted(corpus):
    return make_recipe("emotion-svm").fit(corpus.data[:64], corpus.target[:64])


@pytest.fixture(scope="module")
def tracer(streams):
    model = make_recipe("emotion-continuous")
    model[-1].set_params(label_context=False, attention=False, target_names=streams.target_names)
    return model.fit(streams.data, streams.target)


def test_the_network_is_the_convolution_that_torch_computes(speech):
    weights = {name: torch.tensor(value, dtype=torch.float32) for name, value in np.load(activity.WEIGHTS).items()}
    x = torch.tensor(activity.network_input(activity.mel_levels(speech)).T)
    for number, reach in enumerate(activity.DILATIONS):
        kernel, bias = weights[f"weight_{number}"].permute(2, 1, 0), weights[f"bias_{number}"]
        x = torch.conv1d(x, kernel, bias, padding=reach, dilation=reach).relu() + (x if number else 0)
    expected = weights["weight_out"] @ x + weights["bias_out"]
    np.testing.assert_allclose(activity.speech_logits(speech), expected, atol=1e-3)


def test_a_long_recording_has_no_seams(streams, monkeypatch):
    whole = activity.speech_logits(streams.data[0])
    monkeypatch.setattr(activity, "_PIECE", 300)
    np.testing.assert_allclose(activity.speech_logits(streams.data[0]), whole, atol=0.05)


@given(st.integers(0, 95), st.floats(0.5, 4), st.floats(1, 3), st.floats(-60, 20))
def test_speech_is_found_wherever_it_lies_at_any_gain(corpus, row, before, pause, gain_db):
    clip, detector = corpus.data[row], SpeechDetector(max_pause=0.6)
    [(start, end)] = detector.find_speech(clip)
    bang = thump() * np.ptp(clip)
    room = in_a_room(0.2, bang, before, clip, pause, clip, 1, level=clip.std()) * 10 ** (gain_db / 20)
    first = 0.45 + before
    expected = [(place + start, place + end) for place in (first, first + len(clip) / RATE + pause)]
    np.testing.assert_allclose(detector.find_speech(room), expected, atol=0.15)


@pytest.mark.parametrize(("down_db", "pause", "n_kept"), [(35, 1, 1), (20, 1, 2), (35, 4, 2)])
def test_a_much_fainter_voice_beside_the_speech_is_background(corpus, down_db, pause, n_kept):
    clip = corpus.data[0]
    recording = np.concatenate([clip * 10 ** (-down_db / 20), np.zeros(pause * RATE, np.float32), clip])
    both = SpeechDetector(max_pause=0.6).find_speech(recording)
    assert len(both) == 2
    assert SpeechDetector(max_pause=0.6, background_db=30).find_speech(recording) == both[-n_kept:]


def test_a_voice_in_the_next_room_leaves_the_labels(corpus, fitted):
    clips, others = corpus.data[64:], corpus.data[:32]
    faint = (other * clip.std() / other.std() / 100 for clip, other in zip(clips, others, strict=True))
    mixed = [np.concatenate([one, np.zeros(RATE, np.float32), clip]) for one, clip in zip(faint, clips, strict=True)]
    assert np.mean(fitted.predict(mixed) == fitted.predict(clips)) > 0.9


def test_every_synthetic_clip_is_speech_at_any_rate(corpus, words):
    assert all(SpeechDetector().find_speech(clip) for clip in (*corpus.data, *words.data))
    for rate in (8000, 44100):
        found = SpeechDetector(sample_rate=rate).find_speech(soxr.resample(corpus.data[0], RATE, rate))
        np.testing.assert_allclose(
            np.ravel(found)[[0, -1]], np.ravel(SpeechDetector().find_speech(corpus.data[0]))[[0, -1]], atol=0.1
        )


@pytest.mark.parametrize("name", without_speech())
def test_other_sounds_are_not_speech(name):
    assert SpeechDetector().find_speech(without_speech()[name]) == []


def test_fit_and_predict_warn_with_the_rows_that_have_no_speech(corpus, fitted, tmp_path):
    hum, clips = without_speech()["hum"], list(corpus.data[:8])
    with pytest.warns(NoSpeechWarning, match=r"in X\[1\], X\[3\]\.") as caught:
        probabilities = fitted.predict_proba([clips[0], hum, clips[1], np.zeros(RATE)])
    assert np.isfinite(probabilities).all() and [one.message.rows for one in caught] == [[1, 3]]
    model = make_recipe("emotion-svm", audiounion__memory=tmp_path)
    for _ in range(2):  # from the cache too
        with pytest.warns(NoSpeechWarning, match=r"in X\[8\]\.") as caught:
            model.fit([*clips, hum], corpus.target[:9])
        assert len(caught) == 1


def test_keeping_time_silences_all_else(speech):
    room = in_a_room(thump(), 1, speech, 2, level=speech.std())
    [(muted, _)], spans = SpeechDetector(keep_time=True).transform([room]), SpeechDetector().find_speech(room)
    is_speech = np.zeros(len(room), bool)
    for start, end in spans:
        is_speech[round(start * RATE) : round(end * RATE)] = True
    np.testing.assert_array_equal(muted[is_speech], room[is_speech])
    assert np.ptp(muted[~is_speech]) == 0 and not is_speech[:RATE].any()


@pytest.mark.parametrize(("pause", "kept"), [(0.6, 0), (1.3, 0.8), (5, 0.8)])
def test_only_a_long_pause_is_kept_as_a_short_silence(corpus, pause, kept):
    clip = SpeechDetector().transform(corpus.data[:1])[0][0]
    recording = np.concatenate([clip, np.zeros(round(pause * RATE), np.float32), clip])
    cut, shortened = (SpeechDetector(keep_pause=seconds).transform([recording])[0][0] for seconds in (None, 0.8))
    assert len(shortened) - len(cut) == kept * RATE
    assert np.ptp(shortened[len(shortened) // 2 :][:4000]) == 0 if kept else np.array_equal(shortened, cut)


def test_a_sliding_level_depends_only_on_what_is_near():
    noise = rumble(4 * RATE)
    [(levelled, _)] = LevelNormalizer(window=1).transform([np.concatenate([noise / 100, noise * 0, noise])])
    quiet, silent, loud = levelled.reshape(3, -1)
    assert [quiet.std(), np.abs(silent).max(), loud.std()] == pytest.approx([0.1, 0, 0.1], abs=0.005)


@pytest.mark.parametrize(
    "layout",
    [lambda clip: (2, clip, 1), lambda clip: (0.5, thump() * np.ptp(clip), 1, clip), lambda clip: (clip, 1.3, clip)],
    ids=["room tone", "a thump", "a pause"],
)
def test_what_lies_around_the_speech_leaves_the_labels(corpus, fitted, layout):
    clips = corpus.data[64:]
    changed = [in_a_room(*layout(clip), level=clip.std()) for clip in clips]
    assert np.abs(fitted.predict_proba(changed) - fitted.predict_proba(clips)).mean() < 0.06


def test_a_lasting_emotion_keeps_its_gap(tracer):
    lasting = make_continuous_emotion(10, 60, lasting=True, random_state=1)
    rated, found = ([trace[:, 0].mean() for trace in one] for one in (lasting.target, tracer.predict(lasting.data)))
    assert max(trace[:, 0].std() for trace in lasting.target) < np.std(rated) / 2
    assert np.polyfit(rated, found, 1)[0] > 0.6


@pytest.fixture
def recordings(corpus, tmp_path):
    clip = corpus.data[70]
    sounds = {**without_speech(), "call": in_a_room(12, clip, 12, level=clip.std()), "zeros": np.zeros(RATE)}
    (tmp_path / "takes").mkdir()
    for name, sound in sounds.items():
        soundfile.write(tmp_path / f"takes/{name}.wav", sound / 10, RATE, "FLOAT")
    return tmp_path / "takes"


def predict(model, recordings, *options):
    sklaffect.save(model, path := recordings.parent / "model.skops")
    table = pd.read_csv(io.StringIO(run("predict", path, recordings, *options)))
    return table.set_index(table["path"].str.extract(r"([^/]*)\.wav")[0]).fillna({"note": ""})


def test_the_command_names_no_emotion_without_speech(corpus, fitted, recordings):
    table = predict(fitted, recordings)
    assert table["note"].to_dict() == {**dict.fromkeys(without_speech(), "no speech"), "call": "", "zeros": "silence"}
    assert table["predicted"].dropna().to_dict() == {"call": fitted.predict(corpus.data[70:71])[0]}
    assert table.filter(like="p_").dropna(how="all").index.tolist() == ["call"]
    windows = predict(fitted, recordings, "--window", 5).dropna(subset="predicted")
    assert windows["start"].to_dict() == {"call": 10}


def test_a_model_without_a_detector_labels_any_sound(corpus, recordings):
    model = make_pipeline(IS09Features(), SVMClassifier()).fit(corpus.data[:16], corpus.target[:16])
    assert predict(model, recordings)["note"].value_counts().to_dict() == {"": 9, "silence": 1}


def test_traces_are_blank_far_from_speech(corpus, tracer, recordings):
    table = predict(tracer, recordings)
    assert (table["arousal"].isna() == (table["note"] != "")).all()
    known = table.dropna(subset="arousal")
    assert set(known.index) == {"call"}
    end = 12 + len(corpus.data[70]) / RATE + tracer[-1].delay_
    assert [known["time"].min(), known["time"].max()] == pytest.approx([11, end + 1], abs=0.4)


def test_a_word_is_not_enrolled_from_noise(words, recordings):
    model = make_recipe("few-shot", fewshotclassifier__max_epochs=1).fit(words.data, words.target)
    sklaffect.save(model, path := recordings.parent / "words.skops")
    arguments = "enroll", path, recordings / "call.wav", recordings / "hum.wav", "--label", "new"
    assert "hum.wav: no speech" in run(*arguments, "-o", output := recordings / "new.skops", exit_code=1)
    assert not output.exists()
