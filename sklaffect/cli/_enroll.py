"""The enroll command's work."""

from itertools import compress
from pathlib import Path
from typing import Any

import click

import sklaffect
from sklaffect import recipes
from sklaffect._utils.estimators import is_few_shot, last_step, media_of
from sklaffect._utils.messages import listing
from sklaffect.cli._inputs import find_silent, gather_files, read_corpus, rows_without_speech
from sklaffect.cli._outputs import check_output
from sklaffect.datasets._spelling import check_spelling
from sklaffect.io import AUDIO_EXTENSIONS, IMAGE_EXTENSIONS


def enroll(
    model_file: Path,
    data: tuple[Path, ...],
    output: Path,
    label: str | None,
    replace: bool,
    trust: tuple[str, ...],
    **loader_options: Any,
) -> None:
    model = sklaffect.load(model_file, trust)
    if label is not None:
        labels = [label.strip()] * len(paths := gather_files(data, media_of(model) or "audio")["path"].tolist())
    else:
        corpora = [read_corpus(path, model, **loader_options) for path in _check_labelled(data)]
        paths, labels = ([item for corpus in corpora for item in corpus[key].tolist()] for key in ("data", "target"))
    check_output(output, [model_file, *data, *paths], is_table=False)
    if media_of(model) == "audio" and (silent := list(compress(paths, find_silent(paths)))):
        raise ValueError(f"{listing(silent)}: silence can't stand for a word. Record it again, or leave it out.")
    known = [] if replace or not is_few_shot(model) else last_step(model).classes_.tolist()
    labels = _like(known, labels)
    names = [str(name) for name in (*known, *labels)]
    check_spelling("classes", names, ["the model"] * len(known) + paths, "in")
    with rows_without_speech() as rows:
        enrolled = recipes.enroll(model, paths, labels, replace)
    if speechless := [paths[row] for row in sorted(rows)]:
        raise ValueError(f"{listing(speechless)}: no speech was found. Record the word again, or leave it out.")
    sklaffect.save(enrolled, output)
    total = len(last_step(enrolled).classes_)
    click.echo(f"Enrolled {len(set(labels))} class(es) from {len(paths)} recording(s). {output} knows {total}.")


def _check_labelled(data: tuple[Path, ...]) -> tuple[Path, ...]:
    if bare := [path for path in data if path.suffix.lower() in AUDIO_EXTENSIONS | IMAGE_EXTENSIONS]:
        raise ValueError(f"It isn't clear which class {listing(bare, 3)} is. Name it with --label.")
    return data


def _like(known: list[Any], labels: list[Any]) -> list[Any]:
    """Labels as text or as numbers, whichever the model's are. A command line or a table doesn't say."""
    if known and not isinstance(known[0], str) and all(str(label).isdecimal() for label in labels):
        return [int(label) for label in labels]
    return [str(label) for label in labels] if known and isinstance(known[0], str) else labels
