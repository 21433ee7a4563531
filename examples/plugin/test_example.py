"""The plugin's own tests, on synthetic speech. Install the plugin, and then run pytest here."""

import json

import pytest
import soundfile
from click.testing import CliRunner
from sklearn.model_selection import GridSearchCV, GroupKFold

from sklaffect import plugins
from sklaffect.cli import main
from sklaffect.datasets import make_emotional_speech
from sklaffect.recipes import make_recipe
from sklaffect.testing import check_component

ENTRIES = {"features": "spectral-shape", "models": "gated", "datasets": "named-files", "recipes": "spectral-gated"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("corpus")
    for take, (waveform, label, speaker) in make_emotional_speech(6, 4, random_state=0).frame.iterrows():
        soundfile.write(root / f"{speaker}_{label}_{take}.wav", waveform, 16000)
    return root


def run(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.parametrize(("kind", "name"), ENTRIES.items())
def test_each_component_is_listed_and_conforms(folder, kind, name):
    assert f"{name}  (from sklaffect-example)" in run("list", kind)
    check_component(plugins.get(kind, name), *([folder] if kind == "datasets" else []))


def test_a_parallel_search(folder):
    corpus = plugins.get("datasets", "named-files")(folder)
    grid = {"gatedclassifier__width": [8, 32]}
    search = GridSearchCV(make_recipe("spectral-gated"), grid, cv=GroupKFold(3), n_jobs=2, error_score="raise")
    assert search.fit(corpus.data, corpus.target, groups=corpus.groups).best_score_ > 0.5


def test_the_commands(folder, tmp_path):
    options = "--dataset", "named-files", "--recipe", "spectral-gated"
    assert json.loads(run("evaluate", folder, *options, "--json"))["uar"] > 0.5
    run("train", folder, *options, "-o", tmp_path / "model")
    assert "p_angry" in run("predict", tmp_path / "model", folder)
    assert "centroid_mean" in run("extract", folder, "--features", "spectral-shape")
