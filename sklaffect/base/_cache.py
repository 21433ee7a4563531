"""Results on disk, one file for each recording."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import CodeType
from typing import Any

import joblib
import numpy as np
from sklearn.base import BaseEstimator

from sklaffect import __version__
from sklaffect._utils.files import StrPath, atomic_write
from sklaffect.io._clips import has_rate, is_path

# The last two are scikit-learn's. A Pipeline gives its steps a new callback context during each fit.
_WITHOUT_EFFECT = ("n_jobs", "memory", "verbose", "_sklearn_output_config", "_parent_callback_ctx")


def _describe(value: Any) -> Any:
    """What decides an estimator's output: its state, and its own code, so that editing an extractor counts too."""
    if isinstance(value, BaseEstimator):
        kind = type(value)
        state = {name: _describe(item) for name, item in vars(value).items() if name not in _WITHOUT_EFFECT}
        code = [_describe(method.__code__) for method in vars(kind).values() if hasattr(method, "__code__")]
        return kind.__module__, kind.__qualname__, state, code
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, _describe(value.co_consts)
    if isinstance(value, list | tuple):
        return [_describe(item) for item in value]
    return value


class ClipCache:
    """An estimator's results, keyed on a recording's content, the estimator and the version of sklaffect."""

    def __init__(self, folder: StrPath, estimator: BaseEstimator) -> None:
        key = joblib.hash((__version__, _describe(estimator)), hash_name="sha1")
        self.folder = Path(folder).expanduser().absolute() / f"{type(estimator).__name__}-{key}"
        self.folder.mkdir(parents=True, exist_ok=True)

    def fetch(self, clip: Any, compute: Callable[[Any], np.ndarray]) -> np.ndarray:
        """The stored result for `clip`, or else `compute(clip)`, which is then stored."""
        try:
            entry = self.folder / f"{_digest(clip)}.npy"
        except OSError:
            return compute(clip)  # which says what is wrong with the file
        with suppress(OSError, ValueError, EOFError):  # an entry that is missing or damaged is made again
            return np.load(entry, allow_pickle=False)
        result = compute(clip)
        with atomic_write(entry, durable=False) as file:
            np.save(file, result, allow_pickle=False)
        return result


def _digest(clip: Any) -> str:
    if is_path(clip):
        with Path(clip).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    samples, rate = clip if has_rate(clip) else (clip, None)
    return joblib.hash((np.asarray(samples), rate), hash_name="sha1")
