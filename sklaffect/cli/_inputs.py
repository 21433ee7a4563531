"""Turning arguments into corpora, and running models on them."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from inspect import signature
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.utils import Bunch

from sklaffect import plugins
from sklaffect._utils.estimators import last_step, parts, predicts_traces
from sklaffect._utils.messages import check_choice
from sklaffect.base import AudioTransformer
from sklaffect.datasets import load_table
from sklaffect.datasets._cells import TABLE_EXTENSIONS
from sklaffect.datasets._files import absolute, find_recordings
from sklaffect.io import holds_traces
from sklaffect.model_selection._targets import as_targets


def read_corpus(path: Path, model: Any, dataset: str | None, **options: str | None) -> Bunch:
    """A corpus in the form that `model` takes, with its dataset's `name`. `options` that were left out are None."""
    wants_traces = predicts_traces(model)
    name = dataset or ("folder" if path.is_dir() else "traces" if wants_traces else "table")
    loader = plugins.get("datasets", name)
    given = {option: None if value.lower() == "none" else value for option, value in options.items() if value}
    taken = {option: value for option, value in given.items() if option in signature(loader).parameters}
    clock = {"step": last_step(model).step} if wants_traces and "step" in signature(loader).parameters else {}
    corpus = loader(path, **taken, **clock)
    for option in given.keys() - taken.keys():
        if option not in ("target", "groups") or "frame" not in corpus:
            raise ValueError(f"--{option} does not apply to the dataset {name!r}. Leave it out.")
        if (column := given[option]) is not None:
            check_choice(f"column for --{option}:", column, list(corpus.frame))
        corpus[option] = None if column is None else corpus.frame[column].to_numpy()
    corpus.setdefault("groups", None)
    corpus.name = name
    return corpus


def load_corpus(path: Path, model: Any, **options: Any) -> Bunch:
    """A corpus that `model` can be trained on. The model is told the names of any traces."""
    corpus = read_corpus(path, model, **options)
    name = corpus.name
    if predicts_traces(model):
        if not holds_traces(corpus.target):
            raise ValueError(
                f"Read as the dataset {name!r}, {path} has no ratings over time. Give a table of them, or name the "
                "corpus, as in --dataset recola."
            )
        last_step(model).set_params(target_names=corpus.get("target_names"))
    elif not holds_traces(corpus.target) and len(classes := set(() if corpus.target is None else corpus.target)) < 2:
        raise ValueError(
            f"Read as the dataset {name!r}, {path} has {len(classes)} class(es), and at least two are needed. Give a "
            "folder with a subfolder for each class or a table, or name the corpus, as in --dataset emodb."
        )
    as_targets(model, corpus.data, corpus.target)
    return corpus


def gather_recordings(paths: Sequence[Path]) -> pd.DataFrame:
    """The `audio` of some files, folders and tables, with the `speaker` where every one has it."""
    frames = []
    for path in paths:
        if path.suffix.lower() in TABLE_EXTENSIONS and not path.is_dir():
            frames.append(load_table(path, None, None).frame.filter(["audio", "speaker"]))
        else:
            files = find_recordings(path) if path.is_dir() else [absolute(path)]
            frames.append({"audio": [str(file) for file in files]})
    return pd.concat(map(pd.DataFrame, frames), join="inner", ignore_index=True)


def model_input(model: Any, recordings: Any, speakers: Any) -> Any:
    """The `X` for `model`: the recordings, in a frame with their speakers if one of its steps reads those."""
    if speakers is not None and any(getattr(part, "reads_speakers", False) for part in parts(model).values()):
        return pd.DataFrame({"audio": list(recordings), "speaker": list(speakers)})
    return recordings


@contextmanager
def in_terminal(model: Any, jobs: int | None, *, show_epochs: bool = False) -> Iterator[None]:
    """For a while, make a model show progress on standard error and use `jobs`. Neither belongs in a saved model."""
    wanted = {"verbose": True} if jobs is None else {"verbose": True, "n_jobs": jobs}
    steps = [
        part
        for part in parts(model).values()
        if isinstance(part, AudioTransformer) or (show_epochs and hasattr(part, "max_epochs"))
    ]
    before = [{name: getattr(step, name) for name in wanted.keys() & step.get_params()} for step in steps]
    for step, params in zip(steps, before, strict=True):
        step.set_params(**{name: wanted[name] for name in params})
    with redirect_stdout(sys.stderr):
        yield
    for step, params in zip(steps, before, strict=True):
        step.set_params(**params)
