import io
import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import soundfile
from click.testing import CliRunner

import sklaffect
from sklaffect.cli import main
from sklaffect.datasets import load_table
from sklaffect.features import MFCC, IS09Features
from sklaffect.model_selection import evaluate
from sklaffect.recipes import make_recipe


def run(*arguments, exit_code=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result.stderr if exit_code else result.stdout


@pytest.fixture(scope="module")
def model_file(corpus_folder, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "emotion.skops"
    run("train", corpus_folder / "table.csv", "-o", path, "--set", "svmclassifier__C=10", "-j", "2")
    return path


def test_the_demo_learns_and_says_that_it_is_synthetic():
    output = run("demo")
    assert float(output.split("UAR")[1].split()[0]) > 0.6
    assert "synthetic" in output and "--dataset emodb" in output


def test_evaluate_agrees_with_python(corpus_folder, tmp_path):
    corpus = load_table(corpus_folder / "table.csv")
    expected = evaluate(make_recipe("emotion-svm"), corpus.data, corpus.target, groups=corpus.groups)
    output = run("evaluate", corpus_folder / "table.csv", "--json", "--predictions", tmp_path / "p.csv")
    assert json.loads(output) | {"seconds": expected.seconds} == expected.to_dict()
    written = pd.read_csv(tmp_path / "p.csv")
    assert written["path"].tolist() == corpus.data.tolist()
    np.testing.assert_allclose(written.filter(like="p_"), expected.probabilities, atol=1e-6)


def test_evaluate_says_whether_a_folder_has_speakers(corpus_folder):
    assert "not speaker-independent" in run("evaluate", corpus_folder)
    assert "3 folds of whole speakers" in run("evaluate", corpus_folder, "--groups", "^[^_]+", "--folds", 3)


def test_train_saves_a_plain_model_of_all_the_data(corpus_folder, model_file):
    corpus, saved = load_table(corpus_folder / "table.csv"), sklaffect.load(model_file)
    expected = make_recipe("emotion-svm", svmclassifier__C=10).fit(corpus.data, corpus.target)
    np.testing.assert_allclose(saved.predict_proba(corpus.data), expected.predict_proba(corpus.data))
    assert (saved[0].verbose, saved[0].n_jobs) == (False, None)


def test_predict_names_no_emotion_for_silence(corpus_folder, model_file, tmp_path):
    soundfile.write(tmp_path / "quiet.wav", np.zeros(16000), 16000)
    table = pd.read_csv(io.StringIO(run("predict", model_file, tmp_path / "quiet.wav", corpus_folder / "sad")))
    assert table.iloc[0].dropna().tolist() == [str(tmp_path / "quiet.wav"), "silence"]
    assert table["predicted"][1:].tolist() == sklaffect.load(model_file).predict(table["path"][1:]).tolist()
    assert table["predicted"][1:].tolist() == ["sad"] * 24
    np.testing.assert_allclose(table.filter(like="p_")[1:].sum(axis=1), 1, atol=1e-5)


def test_labels_stay_text_in_a_spreadsheet(corpus_folder, tmp_path):
    for label, name in {"sad": "=1+1", "angry": 'a,"nan"'}.items():
        shutil.copytree(corpus_folder / label, tmp_path / "data" / name)
    run("train", tmp_path / "data", "-o", tmp_path / "model")
    run("predict", tmp_path / "model", tmp_path / "data", "-o", tmp_path / "out.csv")
    assert set(pd.read_csv(tmp_path / "out.csv")["predicted"]) == {"'=1+1", 'a,"nan"'}


def test_extract_writes_exact_features(corpus_folder, tmp_path):
    run("extract", corpus_folder / "table.csv", "-o", tmp_path / "f.tsv")
    table = pd.read_csv(tmp_path / "f.tsv", sep="\t", index_col="path").astype(np.float32)
    assert table.columns.tolist() == list(IS09Features().get_feature_names_out())
    np.testing.assert_array_equal(table, IS09Features().transform(table.index))


def test_mistakes_give_messages_and_harm_nothing(corpus_folder, model_file):
    table = corpus_folder / "table.csv"
    before = table.read_bytes()
    assert "overwritten" in run("extract", table, "-o", table, exit_code=1)
    assert "Choose another name" in run("predict", model_file, corpus_folder, "-o", "take.wav", exit_code=1)
    assert "Did you mean 'emodb'" in run("evaluate", corpus_folder, "--dataset", "emod", exit_code=1)
    assert "--sheet does not apply" in run("evaluate", corpus_folder, "--sheet", "a", exit_code=1)
    assert "not a sklaffect model" in run("predict", table, corpus_folder, exit_code=1)
    assert "2 recordings" in run("predict", model_file, "a.wav", "b.wav", exit_code=1)
    assert table.read_bytes() == before


@pytest.mark.parametrize("command", ["--help", "list", "predict"])
def test_commands_import_only_what_they_need(corpus_folder, model_file, command):
    arguments = [model_file, corpus_folder / "sad"] if command == "predict" else []
    script = "import sys, sklaffect.cli; sklaffect.cli.main(standalone_mode=False); print(*sys.modules)"
    output = subprocess.run(
        [sys.executable, "-c", script, command, *arguments], capture_output=True, text=True, check=True
    )
    heavy = set(output.stdout.splitlines()[-1].split()) & {"torch", "numba", "sklearn"}
    assert heavy == ({"numba", "sklearn"} if command == "predict" else set())


def test_extract_writes_a_row_for_each_frame(corpus_folder):
    paths = sorted((corpus_folder / "sad").iterdir())[:2]
    table = pd.read_csv(io.StringIO(run("extract", *paths, "--features", "mfcc", "--set", "n_mfcc=5")))
    for (_, rows), expected in zip(table.groupby("path"), MFCC(5).transform(paths), strict=True):
        assert rows["frame"].tolist() == list(range(len(expected)))
        np.testing.assert_array_equal(rows.filter(like="mfcc").astype(np.float32), expected)
