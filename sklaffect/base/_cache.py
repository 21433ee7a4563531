"""Results for each recording, on disk or in the process, keyed on its content."""

import hashlib
import os
import threading
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType
from typing import Any

import joblib
import numpy as np
from sklearn.base import BaseEstimator

from sklaffect import __version__
from sklaffect._utils.files import StrPath, atomic_write
from sklaffect._utils.spill import spilled
from sklaffect.io._clips import AlteredClip, has_rate, is_path

# The last two are scikit-learn's. A Pipeline gives its steps a new callback context during each fit.
_WITHOUT_EFFECT = (
    *("n_jobs", "memory", "memory_limit", "cache_size", "verbose"),
    *("_sklearn_output_config", "_parent_callback_ctx"),
)
_HEX = "[0-9a-f]"


def _describe(value: Any) -> Any:
    """What decides an estimator's output: its state, and its own code, so that editing an extractor counts too."""
    if isinstance(value, BaseEstimator):
        kind = type(value)
        settings = value._settings() if hasattr(value, "_settings") else vars(value)
        state = {name: _describe(item) for name, item in settings.items() if name not in _WITHOUT_EFFECT}
        code = [_describe(method.__code__) for method in vars(kind).values() if hasattr(method, "__code__")]
        return kind.__module__, kind.__qualname__, state, code
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, _describe(value.co_consts)
    if isinstance(value, list | tuple):
        return [_describe(item) for item in value]
    return value


def _key(estimator: BaseEstimator) -> str:
    return f"{type(estimator).__name__}-{joblib.hash((__version__, _describe(estimator)), hash_name='sha1')}"


def digest(clip: Any) -> str | None:
    """What a recording's results are kept under, or None if it can't be read."""
    if isinstance(clip, AlteredClip):
        original = digest(clip.original)
        return None if original is None else joblib.hash((original, clip.alter), hash_name="sha1")
    try:
        if is_path(clip):
            with Path(clip).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        samples, rate = clip if has_rate(clip) else (clip, None)
        return joblib.hash((np.asarray(samples), rate), hash_name="sha1")
    except OSError, ValueError:
        return None


class DiskCache:
    """An estimator's results in `folder`, a file each. All estimators' files there come to at most `limit` GB."""

    def __init__(self, folder: StrPath, estimator: BaseEstimator, limit: float) -> None:
        self.folder, self.limit = Path(folder).expanduser().absolute() / _key(estimator), limit * 1e9
        self.folder.mkdir(parents=True, exist_ok=True)
        self.last_change = self.folder.stat().st_mtime_ns

    def get(self, key: str) -> np.ndarray | None:
        with suppress(OSError, ValueError, EOFError):  # an entry that is missing or damaged is made again
            result = np.load(entry := self.folder / f"{key}.npy", allow_pickle=False)
            with suppress(OSError):  # the folder may be another user's
                os.utime(entry)
            return result
        return None

    def put(self, key: str, result: np.ndarray) -> None:
        with atomic_write(self.folder / f"{key}.npy", durable=False) as file:
            np.save(file, result, allow_pickle=False)

    def collect(self, outcomes: Iterable[Any]) -> Iterator[Any]:
        """Pass a call's outcomes through, with large sequences left on disk, and then drop the least recently used."""
        yield from spilled(outcomes, self.folder)
        if self.folder.stat().st_mtime_ns == self.last_change:
            return
        entries = []
        for entry in self.folder.parent.glob(f"*-{_HEX * 40}/{_HEX * 40}*.npy"):  # and never a file of the user's
            with suppress(FileNotFoundError):  # another worker is doing the same
                entries.append(((status := entry.stat()).st_mtime_ns, status.st_size, entry))
        total = 0
        for _, size, entry in sorted(entries, reverse=True):
            if (total := total + size) > self.limit:
                entry.unlink(missing_ok=True)


class ProcessCache:
    """An estimator's results in memory. All estimators' come to at most `limit` GB, the least recently used going."""

    _results: OrderedDict[tuple[str, str], np.ndarray] = OrderedDict()  # noqa: RUF012
    _n_bytes, _lock = 0, threading.Lock()

    def __init__(self, estimator: BaseEstimator, limit: float) -> None:
        self.name, self.limit = _key(estimator), limit * 1e9

    def get(self, key: str) -> np.ndarray | None:
        with self._lock:
            if (self.name, key) not in self._results:
                return None
            self._results.move_to_end((self.name, key))
            return self._results[self.name, key].copy()  # a later step may work in place

    def put(self, key: str, result: np.ndarray) -> None:
        with self._lock:
            if (self.name, key) not in self._results:
                self._results[self.name, key] = result.copy()
                ProcessCache._n_bytes += result.nbytes
            while self._n_bytes > self.limit:
                ProcessCache._n_bytes -= self._results.popitem(last=False)[1].nbytes
