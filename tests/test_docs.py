"""Runs the `python` and `sh` blocks of each page, in a folder of synthetic recordings with the names that they use."""

import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner
from joblib.externals.loky import get_reusable_executor
from matplotlib import pyplot
from photos import portrait, two_portraits, write_video

from sklaffect import plugins
from sklaffect.cli import main
from sklaffect.features._pretrained import source

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.fixture
def workspace(corpus, corpus_folder, streams_folder, words_folder, faces_folder, encoder, tmp_path, monkeypatch):
    monkeypatch.setattr(source, "_on_hub", lambda name, revision: source.locate(encoder, revision))
    monkeypatch.chdir(tmp_path)
    get_reusable_executor(reuse=True).shutdown()  # earlier workers would resolve relative paths in their own folder
    monkeypatch.setattr(plugins, "_registered", {kind: {} for kind in plugins.KINDS})
    for folder in (".", "corpus"):
        shutil.copytree(corpus_folder, folder, dirs_exist_ok=True)
    shutil.copytree(streams_folder, "study")
    shutil.copytree(words_folder, "words")
    for word in sorted(words_folder.iterdir())[:2]:
        shutil.copytree(word, f"new-words/{word.name}-2")
    shutil.copytree(faces_folder, "faces")
    for folder in ("recordings", "emodb", "photos"):
        Path(folder).mkdir()
    two_portraits().save("photos/group.jpg")
    write_video("photos/talk.mp4", [np.asarray(portrait())] * 3, 5)
    soundfile.write("recordings/take.wav", corpus.data[0], 16000)
    letters = {"angry": "W", "happy": "F", "neutral": "N", "sad": "T"}
    for number, (waveform, label, speaker) in enumerate(corpus.frame[:48].itertuples(index=False)):
        soundfile.write(f"emodb/{speaker[1:]}a{number:02}{letters[label]}a.wav", waveform, 16000)


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name)
def test_snippets_run(page, workspace):
    names = {"__name__": "__main__"}
    for language, code in BLOCK.findall(page.read_text()):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        else:
            for program, *arguments in (shlex.split(line, comments=True) for line in code.splitlines()):
                result = CliRunner().invoke(main, arguments, catch_exceptions=False)
                assert (program, result.exit_code) == ("sklaffect", 0), result.output


def test_links_lead_somewhere():
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text()):
            target = page.parent / name
            assert target.exists(), f"{page.name}: {name}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings]


def test_the_api_reference_is_current():
    assert runpy.run_path(ROOT / "docs/make_api.py")["reference"]() + "\n" == (ROOT / "docs/api.md").read_text()


@pytest.fixture
def example(tmp_path, monkeypatch, capsys):
    def run(name, *arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        runpy.run_path(str(ROOT / f"examples/{name}.py"), run_name="__main__")
        return capsys.readouterr().out

    yield run
    pyplot.close("all")


def test_the_accent_example_reports_each_variant_and_class(example):
    output = example("accent")
    assert len(re.findall(r"^(lstm|bilstm|bigru|bilstm-attention) +[01]\.\d+$", output, re.MULTILINE)) == 4
    assert len(re.findall(r"^ *(angry|happy|neutral|sad)( +[01]\.\d+){3} +6$", output, re.MULTILINE)) == 4


def test_the_continuous_example_reports_the_ablation_and_draws(example, tmp_path):
    output = example("continuous", "--epochs", "3")
    assert len(re.findall(r"(True|False) +(True|False|paper) +-?0\.\d+$", output, re.MULTILINE)) == 6
    assert (tmp_path / "timeline.png").stat().st_size > 10_000


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("few_shot", r"1-shot accuracy: (0\.[789]|1\.0).*\nAmong all 10"),
        ("personalized", r"other clips: \d.*after adapting"),
        ("face", r"BiLSTM alone +[01]\.\d"),
    ],
)
def test_the_other_examples_report(name, expected, example):
    assert re.search(expected, example(name, "--epochs", "2"))
