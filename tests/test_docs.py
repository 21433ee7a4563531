"""Runs the `python` and `sh` blocks of each page, in a folder of synthetic recordings with the names that they use."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import soundfile
from click.testing import CliRunner
from joblib.externals.loky import get_reusable_executor

from sklaffect import plugins
from sklaffect.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.fixture
def workspace(corpus, corpus_folder, streams_folder, words_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    get_reusable_executor(reuse=True).shutdown()  # earlier workers would resolve relative paths in their own folder
    monkeypatch.setattr(plugins, "_registered", {kind: {} for kind in plugins.KINDS})
    for folder in (".", "corpus"):
        shutil.copytree(corpus_folder, folder, dirs_exist_ok=True)
    shutil.copytree(streams_folder, "study")
    shutil.copytree(words_folder, "words")
    for word in sorted(words_folder.iterdir())[:2]:
        shutil.copytree(word, f"new-words/{word.name}-2")
    for folder in ("recordings", "emodb"):
        Path(folder).mkdir()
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


def test_the_accent_example_reports_each_variant_and_class():
    done = subprocess.run([sys.executable, ROOT / "examples/accent.py"], capture_output=True, text=True, check=True)
    assert len(re.findall(r"^(lstm|bilstm|bigru|bilstm-attention) +[01]\.\d+$", done.stdout, re.MULTILINE)) == 4
    assert len(re.findall(r"^ *(angry|happy|neutral|sad)( +[01]\.\d+){3} +6$", done.stdout, re.MULTILINE)) == 4


def test_the_continuous_example_reports_the_ablation_and_draws(tmp_path):
    line = [sys.executable, ROOT / "examples/continuous.py", "--epochs", "3"]
    done = subprocess.run(line, capture_output=True, text=True, check=True, cwd=tmp_path)
    assert len(re.findall(r"(True|False) +(True|False|paper) +-?0\.\d+$", done.stdout, re.MULTILINE)) == 6
    assert (tmp_path / "timeline.png").stat().st_size > 10_000


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("few_shot", r"1-shot accuracy: (0\.[789]|1\.0).*\nAmong all 10"),
        ("personalized", r"other clips: \d.*after adapting"),
    ],
)
def test_the_other_examples_report(name, expected):
    line = [sys.executable, ROOT / f"examples/{name}.py", "--epochs", "2"]
    assert re.search(expected, subprocess.run(line, capture_output=True, text=True, check=True).stdout)
