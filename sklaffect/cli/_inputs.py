"""Turning arguments into corpora, and running models on them."""

import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from inspect import signature
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from sklaffect import plugins
from sklaffect._utils.estimators import last_step, media_of, parts, predicts_traces
from sklaffect._utils.messages import check_choice
from sklaffect.base import MediaTransformer
from sklaffect.base._media import attempt
from sklaffect.datasets import load_table
from sklaffect.datasets._cells import TABLE_EXTENSIONS
from sklaffect.datasets._files import absolute, find_recordings
from sklaffect.exceptions import AudioError, NoSpeechWarning
from sklaffect.io import holds_traces, is_silent


def _dataset_name(path: Path, model: Any, dataset: str | None) -> str:
    return dataset or ("folder" if path.is_dir() else "traces" if predicts_traces(model) else "table")


def read_corpus(path: Path, model: Any, dataset: str | None, **options: str | None) -> Bunch:
    """A corpus in the form that `model` takes. `options` that were left out are None."""
    name = _dataset_name(path, model, dataset)
    loader = plugins.get("datasets", name)
    given = {option: None if value.lower() == "none" else value for option, value in options.items() if value}
    taken = {option: value for option, value in given.items() if option in signature(loader).parameters}
    needs = {"step": last_step(model).step} if predicts_traces(model) else {"media": media_of(model) or "auto"}
    corpus = loader(
        path, **taken, **{key: value for key, value in needs.items() if key in signature(loader).parameters}
    )
    for option in given.keys() - taken.keys():
        if option not in ("target", "groups") or "frame" not in corpus:
            raise ValueError(f"--{option} does not apply to the dataset {name!r}. Leave it out.")
        if (column := given[option]) is not None:
            check_choice(f"column for --{option}:", column, list(corpus.frame))
        corpus[option] = None if column is None else corpus.frame[column].to_numpy()
    corpus.setdefault("groups", None)
    return corpus


def load_corpus(path: Path, model: Any, **options: Any) -> Bunch:
    """A corpus that `model` can be trained on. The model is told the names of any traces."""
    corpus, name = read_corpus(path, model, **options), _dataset_name(path, model, options["dataset"])
    if media_of(model) == "audio" and (
        ("image" in corpus.get("frame", ()) and "audio" not in corpus.frame) or np.ndim(corpus.data) == 3
    ):
        raise ValueError(f"The dataset {name!r} has pictures, and this recipe takes recordings. Give --recipe face.")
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
    return corpus


def gather_files(paths: Sequence[Path], media: str) -> pd.DataFrame:
    """The `path` of each "audio", "image" or "visual" file in some files, folders and tables, and any `speaker`."""
    frames = []
    for path in paths:
        if path.suffix.lower() in TABLE_EXTENSIONS and not path.is_dir():
            corpus = load_table(path, None, None, media="audio" if media == "audio" else "image")
            frames.append(corpus.frame.filter(["speaker"]).assign(path=corpus.data))
        else:
            files = find_recordings(path, media) if path.is_dir() else [absolute(path)]
            frames.append({"path": [str(file) for file in files]})
    return pd.concat(map(pd.DataFrame, frames), join="inner", ignore_index=True)


def find_silent(paths: Sequence[str]) -> list[bool]:
    """Whether each recording is silent. All that can't be read are reported together."""
    outcomes = [attempt(is_silent, path) for path in paths]
    if problems := [outcome for outcome in outcomes if isinstance(outcome, str)]:
        raise AudioError(problems)
    return outcomes


@contextmanager
def rows_without_speech() -> Iterator[set[int]]:
    """Collect the rows of `X` in which a model finds no speech, in place of its warning."""
    rows: set[int] = set()
    show = warnings.showwarning

    def collect(message: Any, *details: Any, **more: Any) -> None:
        if isinstance(message, NoSpeechWarning):
            rows.update(message.rows)
        else:
            show(message, *details, **more)

    with warnings.catch_warnings(action="always", category=NoSpeechWarning):
        warnings.showwarning = collect
        yield rows


def model_input(models: Iterable[Any], recordings: Any, speakers: Any) -> Any:
    """The `X` for some models: the recordings, in a frame with their speakers if one of their steps reads those."""
    steps = (part for model in models for part in parts(model).values())
    if speakers is not None and any(getattr(part, "reads_speakers", False) for part in steps):
        return pd.DataFrame({"audio": list(recordings), "speaker": list(speakers)})
    return recordings


@contextmanager
def in_terminal(model: Any, jobs: int | None, *, show_epochs: bool = False) -> Iterator[None]:
    """For a while, make a model show progress on standard error and use `jobs`. Neither belongs in a saved model."""
    wanted = {"verbose": True} if jobs is None else {"verbose": True, "n_jobs": jobs}
    steps = [
        part
        for part in parts(model).values()
        if isinstance(part, MediaTransformer) or (show_epochs and hasattr(part, "max_epochs"))
    ]
    before = [{name: getattr(step, name) for name in wanted.keys() & step.get_params()} for step in steps]
    for step, params in zip(steps, before, strict=True):
        step.set_params(**{name: wanted[name] for name in params})
    with redirect_stdout(sys.stderr):
        yield
    for step, params in zip(steps, before, strict=True):
        step.set_params(**params)
    if show_epochs:
        for network in _fitted_networks(last_step(model)):
            network.set_params(verbose=0)


def _fitted_networks(holder: Any) -> Iterator[Any]:
    """The copies of its networks that a meta-estimator has trained."""
    for value in vars(holder).values():
        yield from (one for one in (value.values() if isinstance(value, dict) else [value]) if hasattr(one, "history_"))
