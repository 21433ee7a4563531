"""Every loader and command, on what isn't a corpus, a recording or a picture: a message, and no output."""

import shutil

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner
from photos import write_video

import sklaffect
from sklaffect import plugins
from sklaffect.cli import main
from sklaffect.recipes import make_recipe

BAD_AUDIO = ("empty.wav", "text.wav", "nan.wav", "mute.mp4")
RECIPES = [one.name for one in plugins.providers("recipes") if one.package == "sklaffect"]


def refusal(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 1 and "Error: " in result.stderr, result.output
    return result.stderr


@pytest.fixture(scope="module")
def spoilt(corpus_folder, tmp_path_factory):
    """A corpus with four bad recordings in it."""
    root = shutil.copytree(corpus_folder, tmp_path_factory.mktemp("spoilt") / "corpus")
    (root / "sad/empty.wav").touch()
    (root / "sad/text.wav").write_text("not audio")
    soundfile.write(root / "sad/nan.wav", np.full(8000, np.nan), 16000, "FLOAT")
    write_video(root / "sad/mute.mp4", [np.zeros((16, 16, 3), np.uint8)], 5)
    return root


@pytest.mark.parametrize("name", plugins.available("datasets"))
@pytest.mark.parametrize("what", ["absent", "folder", "empty.csv", "binary.csv", "header.csv"])
def test_a_loader_names_the_path_that_it_cant_use(name, what, tmp_path):
    (tmp_path / "folder").mkdir()
    for file, content in {"empty": b"", "binary": bytes(range(256)), "header": b"path,label,emotion,time\n"}.items():
        (tmp_path / f"{file}.csv").write_bytes(content)
    with pytest.raises((ValueError, FileNotFoundError), match=what):
        plugins.get("datasets", name)(tmp_path / what)


@pytest.mark.parametrize("recipe", [name for name in RECIPES if name != "face" and "continuous" not in name])
@pytest.mark.parametrize("command", ["evaluate", "train"])
def test_all_bad_recordings_are_named_before_training(recipe, command, spoilt, encoder, tmp_path):
    line = [command, spoilt, "--recipe", recipe, "-o" if command == "train" else "--report", tmp_path / "out.html"]
    line += ["--set", f"model={encoder}"] * ("pretrained" in recipe)
    message = refusal(*line, *["--ways", 2] * ("few" in recipe and command == "evaluate"))
    assert all(name in message for name in BAD_AUDIO) and not any(tmp_path.iterdir())


def test_the_other_commands_name_them_all(spoilt, corpus, tmp_path):
    short = {"fewshotclassifier__max_epochs": 1, "fewshotclassifier__episodes_per_epoch": 1}
    sklaffect.save(
        make_recipe("few-shot", **short).fit(corpus.data[:8], corpus.target[:8]), model := tmp_path / "model"
    )
    for line in (["predict", model], ["predict", model, "--window", 1], ["extract"], ["enroll", model]):
        message = refusal(*line, spoilt, "-o", tmp_path / "out")
        assert all(name in message for name in BAD_AUDIO) and not (tmp_path / "out").exists(), line


def test_bad_pictures_and_the_wrong_medium(faces_folder, corpus_folder, tmp_path):
    root = shutil.copytree(faces_folder, tmp_path / "faces")
    assert "no recordings" in refusal("evaluate", root)
    assert "no pictures" in refusal("evaluate", corpus_folder, "--recipe", "face")
    assert "--recipe face" in refusal("evaluate", root / "table.csv", "--image", "photo")
    assert "doesn't read any" in refusal("evaluate", root, "--recipe", "face", "--robustness")
    (root / "sad/empty.png").touch()
    (root / "sad/phone.HEIC").write_bytes(b"\0\0\0\x18ftypheic")
    for line in (["evaluate", "--recipe", "face"], ["extract", "--features", "image-pixels"]):
        assert all(name in refusal(*line, root) for name in ("empty.png", "phone.HEIC"))


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_mistyped_parameter_gets_a_suggestion(recipe, corpus_folder):
    name = next(name for name in make_recipe(recipe).get_params() if name.endswith("__n_jobs"))
    assert f"Did you mean {name!r}" in refusal("evaluate", corpus_folder, "--recipe", recipe, "--set", f"{name[:-1]}=1")
