"""Extracting features once for all the folds, where that can leak nothing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import FeatureUnion, Pipeline

from sklaffect._utils.estimators import is_plain_pipeline, media_of, parts
from sklaffect.base import AudioTransformer
from sklaffect.io import as_clips
from sklaffect.preprocessing._augmented import count_copies


def _learns_nothing(step: Any) -> bool:
    """Whether each row of the step's output depends on one recording alone."""
    if isinstance(step, Pipeline | FeatureUnion):
        members = step.steps if isinstance(step, Pipeline) else step.transformer_list
        return all(_learns_nothing(member) for _, member in members)
    return step is None or isinstance(step, str) or getattr(step, "treats_rows_alone", False)


def count_leading(model: Any) -> int:
    """How many of a Pipeline's first steps read the media and learn nothing."""
    if not is_plain_pipeline(model):
        return 0
    n_leading = next((k for k, (_, step) in enumerate(model.steps) if not _learns_nothing(step)), 0)
    return n_leading if n_leading and media_of(model[:n_leading]) else 0


def _holds_recordings(X: Any) -> bool:
    try:
        as_clips(X)
    except ValueError:
        return False
    return True


def _as_it_is(X: Any) -> Any:
    return X


class Extracted(NamedTuple):
    """A model and an `X` that behave like the given ones, where `X` may also hold altered copies to train on."""

    model: Any
    X: Any
    extract: Callable[[Any], Any]  # turns other recordings into such an X
    places: np.ndarray  # of each given row in this X. Its copies follow it


def training_rows(model: Any, places: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The places of some rows and of the copies that `model` would train on, and the row that each comes from."""
    n_copies = count_copies(model) if count_leading(model) else 0
    counts = 1 + n_copies * model._is_copied(len(rows)) if n_copies else np.ones(len(rows), int)
    origins = rows.repeat(counts)
    return places[origins] + np.arange(len(origins)) - (counts.cumsum() - counts).repeat(counts), origins


@contextmanager
def extracted_once(model: Any, X: Any, n_rows: int, trained: list[np.ndarray]) -> Iterator[Extracted]:
    """Read every recording before any training. `trained` has each fold's training rows.

    A Pipeline's leading extractors run here. One that is nested more deeply gets a temporary cache.
    """
    model, places = clone(model), np.arange(n_rows)
    if n_leading := count_leading(model):
        if count_copies(model):
            copied = np.concatenate([rows[model._is_copied(len(rows))] for rows in trained])
            X, origins = model._with_copies(X, np.isin(places, copied))
            places = np.searchsorted(origins, places)
        leading = model[:n_leading]
        yield Extracted(model[n_leading:], leading.fit_transform(X), leading.fit_transform, places)
        return
    steps = [part for part in parts(model).values() if isinstance(part, AudioTransformer) and _learns_nothing(part)]
    with TemporaryDirectory(prefix="sklaffect-") as folder:
        for step in steps:
            if step.get_params(deep=False).get("memory", "absent") is None:
                step.set_params(memory=folder)
        if steps and _holds_recordings(X):
            steps[0].transform(X)
        yield Extracted(model, X, _as_it_is, places)
