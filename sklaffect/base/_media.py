"""The loop over recordings or pictures that all media transformers share."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from sklaffect._utils.files import StrPath
from sklaffect._utils.messages import check_positive
from sklaffect._utils.progress import progress
from sklaffect._utils.remarks import Remarks, collect_remarks, warn_of
from sklaffect.base._cache import DiskCache, ProcessCache, digest
from sklaffect.exceptions import MediaError
from sklaffect.io import clip_name
from sklaffect.io._audio import keeping_last_file
from sklaffect.io._clips import AlteredClip, is_path, original_of, row_numbers

Outcome = Any  # a result, a `Remarked` one, or the text of the reason that there is none
MEMORY_LIMIT = 50.0  # GB


class Remarked(NamedTuple):
    """A result that comes with a warning. It is never cached, so that the warning is given every time."""

    result: Any
    remarks: Remarks


class MediaTransformer(TransformerMixin, BaseEstimator, ABC):
    """A transformer that treats each recording or picture on its own. Subclass one of its subclasses."""

    media: str
    _error: type[MediaError]
    _together = 16  # the most items in one task of a worker

    # Defaults for a subclass whose constructor doesn't offer them.
    n_jobs: int | None = None
    memory: StrPath | None = None
    memory_limit: float = MEMORY_LIMIT
    verbose: bool = False

    @abstractmethod
    def _items(self, X: Any) -> list[Any]:
        """The rows of `X`, unread."""

    @abstractmethod
    def _compute(self, item: Any) -> Any:
        """The result for one row. A ValueError says what is wrong with it."""

    @abstractmethod
    def _join(self, results: list[Any]) -> np.ndarray:
        """The output of `transform`, from each row's result."""

    def _check_params(self) -> None:
        """Raise if a parameter is out of range. Subclasses extend this."""
        check_positive("memory_limit", self.memory_limit)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the parameters. Nothing is learnt, and `transform` works without this."""
        self._check_params()
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Transform each recording or picture.

        Parameters
        ----------
        X : list, array, Series or frame
            A recording is a path, a waveform at `sample_rate`, or `(waveform, rate)`. A picture is a path, a PIL image
            or an array.

        Raises
        ------
        AudioError or ImageError
            With every row that can't be used.
        """
        self._check_params()
        items = self._items(X)
        disk = None if self.memory is None else DiskCache(self.memory, self, self.memory_limit)
        outcomes = progress(
            self._outcomes(items, disk), total=len(items), label=type(self).__name__, unit="item", show=self.verbose
        )
        results = list(outcomes if disk is None else disk.collect(outcomes))
        problems, remarked = [], []
        for place, (row, item, outcome) in enumerate(zip(row_numbers(items), items, results, strict=True)):
            if isinstance(outcome, str):
                problems.append(f"{clip_name(item, row)}: {outcome}")
            elif isinstance(outcome, Remarked):
                results[place] = outcome.result
                remarked.append((row, f"X[{row}] {item}" if is_path(item) else f"X[{row}]", outcome.remarks))
        if problems:
            raise self._error(list(dict.fromkeys(problems)))
        warn_of(remarked)
        return self._join(results)

    def _process_cache(self) -> ProcessCache | None:
        """Where this process keeps results, for a transformer that is slow enough to want that."""
        return None

    def _outcomes(self, items: list[Any], disk: DiskCache | None) -> Iterator[Outcome]:
        items = [_from_the_root(item) for item in items]

        def in_workers(wanted: list[Any]) -> Iterator[Outcome]:
            n_jobs = effective_n_jobs(self.n_jobs)
            size = min(self._together, max(len(wanted) // (4 * n_jobs if n_jobs > 1 else 1), 1))
            # Threads spare arrays a copy, but decoding holds the GIL too often for them.
            prefer = "processes" if is_path(original_of(items[0])) else "threads"
            tasks = (delayed(self._task)(wanted[start : start + size], disk) for start in range(0, len(wanted), size))
            for outcomes in Parallel(self.n_jobs, prefer=prefer, return_as="generator")(tasks):
                yield from outcomes

        return _through(self._process_cache(), items, in_workers)

    def _task(self, items: list[Any], disk: DiskCache | None) -> list[Outcome]:
        has_copies = any(isinstance(item, AlteredClip) for item in items)
        with keeping_last_file() if has_copies else nullcontext():
            return list(_through(disk, items, self._compute_all))

    def _compute_all(self, items: list[Any]) -> Iterator[Outcome]:
        return (attempt(self._compute, item) for item in items)

    @property
    def treats_rows_alone(self) -> bool:
        """Whether each row's output depends on that row alone, so that `evaluate` may run it outside the folds."""
        return not self.__sklearn_tags__().requires_fit

    def __getstate__(self) -> dict[str, Any]:
        """Paths are stored as text, which any system can open."""
        state = super().__getstate__()
        return {name: os.fspath(value) if isinstance(value, os.PathLike) else value for name, value in state.items()}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        kind = type(self)
        tags.requires_fit = (kind.fit, kind.fit_transform) != (MediaTransformer.fit, MediaTransformer.fit_transform)
        tags.input_tags.two_d_array = False
        tags.input_tags.one_d_array = tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = []
        return tags


def _from_the_root(item: Any) -> Any:
    """`item`, with any path made absolute: a reused worker may be in another folder."""
    if isinstance(item, AlteredClip):
        return replace(item, original=_from_the_root(item.original))
    return os.path.join(os.getcwd(), os.path.expanduser(item)) if is_path(item) else item


def attempt(compute: Any, item: Any) -> Outcome:
    """`compute(item)` with any remarks, or else the text of its ValueError. An altered copy needs no remarks."""
    try:
        with collect_remarks() as remarks:
            result = compute(item)
    except ValueError as error:
        return str(error)
    return Remarked(result, remarks) if remarks and not isinstance(item, AlteredClip) else result


def _through(cache: DiskCache | ProcessCache | None, items: list[Any], compute: Any) -> Iterator[Outcome]:
    """Each item's outcome, in order: from `cache`, or else from one call of `compute`, and then stored."""
    if cache is None:
        yield from compute(items)
        return
    keys = [digest(item) for item in items]
    stored = [None if key is None else cache.get(key) for key in keys]
    computed = compute([item for item, result in zip(items, stored, strict=True) if result is None])
    for key, result in zip(keys, stored, strict=True):
        outcome: Outcome = next(computed) if result is None else result
        if result is None and key is not None and not isinstance(outcome, str | Remarked):
            cache.put(key, outcome)
        yield outcome
    next(computed, None)  # lets joblib finish
