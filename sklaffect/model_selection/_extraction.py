"""Extracting features once for all the folds, where that can leak nothing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import Any

from sklearn.base import clone
from sklearn.pipeline import FeatureUnion, Pipeline

from sklaffect._utils.estimators import media_of, parts
from sklaffect.base import AudioTransformer
from sklaffect.io import as_clips


def _learns_nothing(step: Any) -> bool:
    """Whether each row of the step's output depends on one recording alone."""
    if isinstance(step, Pipeline | FeatureUnion):
        members = step.steps if isinstance(step, Pipeline) else step.transformer_list
        return all(_learns_nothing(member) for _, member in members)
    return step is None or isinstance(step, str) or getattr(step, "treats_rows_alone", False)


def count_leading(model: Any) -> int:
    """How many of a Pipeline's first steps read the media and learn nothing."""
    if type(model) is not Pipeline:
        return 0
    n_leading = next((k for k, (_, step) in enumerate(model.steps) if not _learns_nothing(step)), 0)
    return n_leading if n_leading and media_of(model[:n_leading]) else 0


def _holds_recordings(X: Any) -> bool:
    try:
        as_clips(X)
    except ValueError:
        return False
    return True


@contextmanager
def extracted_once(model: Any, X: Any) -> Iterator[tuple[Any, Any, Callable[[Any], Any]]]:
    """Give a model and an `X` that behave like these, and what turns other recordings into such an `X`.

    Every recording is read before any training. A Pipeline's leading extractors run here. One that is nested more
    deeply gets a temporary cache.
    """
    model = clone(model)
    if n_leading := count_leading(model):
        leading = model[:n_leading]
        yield model[n_leading:], leading.fit_transform(X), leading.fit_transform
        return
    steps = [part for part in parts(model).values() if isinstance(part, AudioTransformer) and _learns_nothing(part)]
    with TemporaryDirectory(prefix="sklaffect-") as folder:
        for step in steps:
            if step.get_params(deep=False).get("memory", "absent") is None:
                step.set_params(memory=folder)
        if steps and _holds_recordings(X):
            steps[0].transform(X)
        yield model, X, lambda other: other
