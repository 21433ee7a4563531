"""What `evaluate` adds to plain cross-validation: searches, comparisons, second corpora, robustness and the page."""

import base64
import io
import json
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import soundfile
from click.testing import CliRunner
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import Ridge
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GridSearchCV, GroupShuffleSplit, StratifiedGroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils import Bunch

import sklaffect
from sklaffect.cli import main
from sklaffect.datasets import load_table
from sklaffect.display import write_report
from sklaffect.exceptions import SpeakerLeakWarning
from sklaffect.features import IS09Features
from sklaffect.io import load_audio
from sklaffect.model_selection import evaluate
from sklaffect.model_selection._robustness import changed_copies
from sklaffect.models import MLPClassifier
from sklaffect.recipes import make_recipe

PLAIN = make_pipeline(IS09Features(), StandardScaler(), SVC())


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts, self.pictures = set(), [], []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        for name, value in attributes:
            if name in ("src", "href"):
                svg = ElementTree.fromstring(base64.b64decode(value.removeprefix("data:image/svg+xml;base64,")))
                self.pictures.append(list(map(str.strip, svg.itertext())))

    def handle_data(self, data):
        self.texts.append(data)


def run(*arguments, code=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.stderr if code else result.stdout


def test_a_grid_is_searched_on_each_folds_training_speakers(corpus):
    grid, X, y = {"svc__C": [1e-3, 0.3, 10], "svc__gamma": ["scale", 1]}, PLAIN[0].transform(corpus.data), corpus.target
    result = evaluate(PLAIN, corpus.data, y, groups=corpus.groups, cv=2, param_grid=grid)
    for fold, rows in result.predictions.groupby("fold"):
        train = np.setdiff1d(np.arange(len(y)), rows.index)
        search = GridSearchCV(PLAIN[1:], grid, cv=StratifiedGroupKFold(3), scoring="balanced_accuracy")
        search.fit(X[train], y[train], groups=corpus.groups[train])
        assert result.chosen.loc[fold].to_dict() == search.best_params_
        assert rows["predicted"].tolist() == search.predict(X[rows.index]).tolist()
    with pytest.raises(ValueError, match="Did you mean 'svc__C'"):
        evaluate(PLAIN, corpus.data, y, groups=corpus.groups, param_grid={"C": [1]})


def test_models_are_compared_on_the_same_folds(corpus):
    models = {"chance": DummyClassifier(), "svm": PLAIN[1:], "again": PLAIN[1:]}
    X, cv = PLAIN[0].transform(corpus.data), GroupShuffleSplit(1, test_size=4, random_state=np.random.RandomState(0))
    scores = (comparison := evaluate(models, X, corpus.target, groups=corpus.groups, cv=cv)).scores
    assert len({tuple(result.predictions.index) for result in comparison.results.values()}) == 1
    assert scores.loc["chance", ["uar", "gain", "gain_low", "gain_high"]].tolist() == [0.25, 0, 0, 0]
    np.testing.assert_allclose(scores.loc["svm", ["gain", "gain_low", "gain_high"]], scores.loc["svm"][:3] - 0.25)
    with pytest.raises(ValueError, match="one task"):
        evaluate({"a": SVC(), "b": Ridge()}, X, corpus.target)


def test_a_second_corpus_is_tested_on_the_labels_that_both_have(corpus):
    first, labels = corpus.groups < "s04", np.where(corpus.target == "sad", "bored", corpus.target)
    X, y, groups = corpus.data[first], corpus.target[first], corpus.groups[first]
    test = Bunch(data=corpus.data[~first], target=labels[~first], groups=corpus.groups[~first])
    result, shared = evaluate(PLAIN, X, y, groups=groups, test=test), np.flatnonzero(test.target != "bored")
    expected = sklaffect.model_selection.fit_with_groups(PLAIN, X[y != "sad"], y[y != "sad"]).predict(test.data[shared])
    assert result.predictions["predicted"].to_dict() == dict(zip(shared, expected, strict=True))
    assert "left out: bored, sad" in result.protocol and result.speaker_independent
    with pytest.warns(SpeakerLeakWarning, match="rename them"):
        evaluate(PLAIN, X, y, groups=groups, test=Bunch(**test | {"groups": groups}))
    with pytest.raises(ValueError, match="share 0 label"):
        evaluate(PLAIN, X, y, groups=groups, test=Bunch(**test | {"target": np.arange(len(test.data)) % 2}))


def test_the_changes_are_what_they_say(corpus):
    noise = np.random.default_rng(0).normal(0, 0.1, 64000).astype(np.float32)
    copies = changed_copies(PLAIN, [noise, *corpus.data])
    changed = {name: load_audio(clips[0]) for name, clips in copies.items()}
    for name in ("coloured noise", "babble"):
        assert 20 * np.log10(np.std(changed[name] - noise) / 0.1) == pytest.approx(-15, abs=0.1)
    np.testing.assert_allclose(changed["20 dB quieter"], noise / 10)
    room_tone = changed["room tone around"] - np.pad(noise, (32000, 16000))
    assert 20 * np.log10([room_tone[:32000].std(), room_tone.std()]) == pytest.approx([-55, -55], abs=1.5)
    assert len(changed["a pause"]) == 64000 + 20800
    assert np.sum(changed["a pause"].reshape(-1, 160).std(axis=1) < 0.01) in (129, 130)
    assert np.abs(changed["a knock before"][:32000]).max() == pytest.approx(np.ptp(noise), rel=0.02)
    assert np.corrcoef(changed["echo"], noise)[0, 1] == pytest.approx(0.5**0.5, abs=0.03)
    telephone = np.abs(np.fft.rfft(changed["telephone band"])[:32000].reshape(80, -1)).mean(1)
    power = telephone / np.abs(np.fft.rfft(noise)).mean()
    assert power[0] < 0.02 and power[42:].max() < 0.02 and power[6:28].min() > 0.85  # in bands of 100 Hz


def test_robustness_tells_a_fragile_model_from_the_recipe(corpus):
    models = {"plain": PLAIN, "recipe": make_recipe("emotion-svm")}
    plain, recipe = evaluate(
        models, corpus.data, corpus.target, groups=corpus.groups, cv=2, robustness=True
    ).results.values()
    assert plain.robustness.loc["room tone around", "kept"] < 0.7
    around = ["20 dB quieter", "room tone around", "a pause", "a knock before"]
    assert recipe.robustness.loc[around, "kept"].min() >= 0.85
    confidence = recipe.robustness["confidence"]
    assert confidence["unchanged"] == pytest.approx(recipe.probabilities.max(axis=1).mean())
    assert confidence["babble"] < confidence["20 dB quieter"] == pytest.approx(confidence["unchanged"], abs=1e-3)
    labels = np.empty_like(corpus.target)
    for _, rows in plain.predictions.groupby("fold"):
        train, quiet = np.setdiff1d(np.arange(len(labels)), rows.index), corpus.data[rows.index] / 10
        labels[rows.index] = PLAIN.fit(corpus.data[train], corpus.target[train]).predict(quiet)
    kept = np.mean(labels == plain.predictions["predicted"])
    expected = balanced_accuracy_score(corpus.target, labels), kept
    assert plain.robustness.loc["20 dB quieter"].tolist() == pytest.approx(expected, abs=1e-5)


def test_traces_and_words_have_robustness_grids_and_pages(streams, words, tmp_path):
    network, names = "hierarchicalcontextregressor__", ["<b>$a$", "情"]
    params = {"max_epochs": 8, "label_context": False, "attention": False, "target_names": names}
    model = make_recipe("emotion-continuous", **{network + name: value for name, value in params.items()})
    result = evaluate(model, streams.data, streams.target, groups=streams.groups, cv=2, robustness=True)
    assert result.robustness.loc[["20 dB quieter", "room tone around", "a knock before"], "kept"].min() > 0.9
    write_report(result, tmp_path / "traces.html")
    page = Page(tmp_path / "traces.html")
    assert len(page.pictures) == 4 and set(names) <= set(page.pictures[0]) & set(page.texts) and "b" not in page.tags

    model = make_recipe("few-shot", fewshotclassifier__max_epochs=1, fewshotclassifier__episodes_per_epoch=2)
    grid = {"fewshotclassifier__lr": [1e-3, 3e-3]}
    result = evaluate(model, words.data, words.target, groups=words.groups, cv=2, robustness=True, param_grid=grid)
    kept = result.robustness["kept"]
    assert kept["20 dB quieter"] > 0.99 > kept["telephone band"] and len(result.chosen) == 2
    write_report(result, tmp_path / "words.html")
    assert {"The hardest classes", "telephone band", f"{result.accuracy:.3f}"} <= set(
        Page(tmp_path / "words.html").texts
    )


def test_users_text_stays_text_in_the_page(tmp_path):
    labels = np.array(["<script>alert(1)</script>", '"><img src=x>', "a & $b$"])[np.arange(90) % 3]
    speakers = np.array(["<i>", "</table>"])[np.arange(90) // 45]
    X = np.random.default_rng(0).normal(size=(90, 3)) + np.eye(3)[np.arange(90) % 3]
    result = evaluate({"<u>": MLPClassifier(max_epochs=5, random_state=0)}, X, labels, groups=speakers)
    write_report(result, tmp_path / "out.html", title="<q>", command="<s>")
    page, one = Page(tmp_path / "out.html"), result.results["<u>"]
    assert {*labels, *speakers, "<u>", "<q>", "<s>", sklaffect.__version__, f"{one.uar:.3f}"} <= set(page.texts)
    assert page.tags.isdisjoint(("script", "i", "u", "q", "s", "link")) and len(page.pictures) == 1
    wrong = one.probabilities.max(axis=1)[one.predictions.eval("label != predicted")]
    assert [text for text in page.texts if text.startswith("X[")] == [f"X[{row}]" for row in wrong.nlargest(20).index]


def test_the_command_compares_searches_and_tests_on_a_second_corpus(corpus_folder, encoder, tmp_path):
    frame = load_table(corpus_folder / "table.csv").frame
    frame[:48].to_csv(first := tmp_path / "first.csv", index=False)
    frame[48:].replace("sad", "low").to_csv(second := tmp_path / "second.csv", index=False)
    line = ["evaluate", first, "--test", second, "--rename", "low=sad", "--recipe", "emotion-svm"]
    line += ["--recipe", "speech-pretrained", "--set", f"model={encoder}", "--grid", "svmclassifier__gamma=scale,1"]
    found = json.loads(run(*line, "--json", "--report", tmp_path / "out.html", "--predictions", tmp_path / "out.csv"))
    assert found["results"]["emotion-svm"]["chosen"] == {"0": {"svmclassifier__gamma": "scale"}}
    table = pd.read_csv(tmp_path / "out.csv").query("recipe == 'speech-pretrained'")
    assert table["path"].tolist() == frame["audio"][48:].tolist()
    assert balanced_accuracy_score(table["label"], table["predicted"]) == pytest.approx(
        found["scores"]["speech-pretrained"]["uar"]
    )
    assert any(re.match(r"sklaffect evaluate .*--rename low=sad", text) for text in Page(tmp_path / "out.html").texts)
    assert "in both corpora" in run("evaluate", first, "--test", first, code=1)
    assert "one of the inputs" in run("evaluate", first, "--test", second, "--predictions", second, code=1)
    assert "Did you mean" in run(*line, "--set", "svmclassifer__C=1", code=1)


class Loudness(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.classes_ = np.array(["loud", "soft"])
        return self

    def predict(self, X):
        return np.where(X[:, 0] > 0.02, "loud", "soft")


def test_predict_labels_windows(tmp_path):
    tone = np.sin(np.arange(44100) / 9)
    soundfile.write(tmp_path / "long.wav", np.concatenate([tone * 0.9, tone * 0, tone / 10, tone[:22050] * 0.9]), 44100)
    sklaffect.save(make_pipeline(IS09Features(), Loudness()).fit([tone], ["loud"]), tmp_path / "model")
    line = ["predict", tmp_path / "model", tmp_path / "long.wav", "--trust", f"{__name__}.Loudness", "--window"]
    table = pd.read_csv(io.StringIO(run(*line, 0.8, "--step", 1.1))).fillna("")
    assert table.drop(columns="path").to_numpy().tolist() == [
        [0, 0.8, "loud", ""],
        [1.1, 1.9, "", "silence"],
        [2.2, 3, "soft", ""],
        [2.7, 3.5, "loud", ""],
    ]
    assert pd.read_csv(io.StringIO(run(*line, 60)))["end"].tolist() == [3.5]


@pytest.mark.parametrize("model", [DummyClassifier(), Ridge()])
def test_speakers_who_are_numbered_in_turn_are_mixed_in_each_fold(model):
    speakers = np.arange(96) // 4
    predictions = evaluate(model, np.eye(96), np.arange(96) % 2, groups=speakers, cv=2).predictions
    assert (predictions["speaker"] % 2).groupby(predictions["fold"]).mean().between(0.25, 0.75).all()


def test_a_file_in_both_corpora_is_refused_in_frames_too(corpus_folder):
    corpus = load_table(corpus_folder / "table.csv")
    with pytest.raises(ValueError, match=r"96 file.* in both corpora"):
        evaluate(PLAIN, corpus.frame, corpus.target, test=Bunch(data=corpus.frame, target=corpus.target))
