"""The forms that a collection of recordings may take."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class AlteredClip:
    """A recording that is changed as it is read, so that no corpus of copies is ever held in memory.

    `alter(waveform, rate)` must always give the same result, and be picklable: caches know a copy by it.
    """

    original: Any
    alter: Callable[[np.ndarray, int], np.ndarray]


def original_of(clip: Any) -> Any:
    """The recording that `clip` is a copy of, or else `clip`."""
    return original_of(clip.original) if isinstance(clip, AlteredClip) else clip


def is_path(clip: Any) -> bool:
    """Whether `clip` names a file."""
    return isinstance(clip, str | os.PathLike)


def has_rate(clip: Any) -> bool:
    """Whether `clip` is a `(waveform, rate)` pair."""
    return (
        isinstance(clip, tuple | list)
        and len(clip) == 2
        and isinstance(clip[1], Real)
        and hasattr(clip[0], "__len__")
        and not isinstance(clip[0], str)
    )


def clip_name(clip: Any, index: int | None = None, *, bare: str = "The waveform") -> str:
    """What to call a recording or a picture in a message: its path, or else its place in `X`."""
    if is_path(original_of(clip)):
        return str(original_of(clip))
    return bare if index is None else f"X[{index}]"


def row_numbers(clips: list[Any]) -> list[int]:
    """Each clip's row in the user's `X`. Copies that follow their originals have those rows."""
    if isinstance(clips[0], AlteredClip):
        return list(range(len(clips)))
    return (np.cumsum([not isinstance(clip, AlteredClip) for clip in clips]) - 1).tolist()


def with_clips(X: Any, clips: np.ndarray) -> Any:
    """`clips` in place of the recordings of `X`. A frame keeps its other columns."""
    if not hasattr(X, "columns"):
        return clips
    replaced = X.copy()
    replaced["audio" if "audio" in X.columns else X.columns[0]] = clips
    return replaced


def rows_of(X: Any, column: str, what: str) -> list[Any]:
    """The items of a collection, or of a frame's only column or its `column`. There is at least one."""
    if hasattr(X, "columns"):
        columns = list(X.columns)
        if column not in columns and len(columns) != 1:
            raise ValueError(f"X has the columns {columns!s:.200}. Name the one that holds the {what}s {column!r}.")
        X = X[column if column in columns else columns[0]]
    if isinstance(X, np.ndarray) and X.shape[1:] == (1,) and X.dtype.kind not in "fiu":
        X = X[:, 0]
    if isinstance(X, dict | set) or not np.iterable(X):
        raise ValueError(f"X is a {type(X).__name__}. Pass a list of {what}s, such as a corpus's data.")
    if not (rows := list(X)):
        raise ValueError(f"X is empty. Pass at least one {what}.")
    return rows


def as_clips(X: Any) -> list[Any]:
    """The recordings of `X` as a list, without reading them.

    `X` is a list, array or Series of recordings, a 2-D `(clips, samples)` array, or a frame with one column or an
    `audio` column.

    Examples
    --------
    >>> as_clips(np.array([["a.wav"], ["b.wav"]], dtype=object))
    ['a.wav', 'b.wav']
    """
    if is_path(X):
        raise ValueError(
            f"X is one path, and a list of recordings is needed. Pass [{os.fspath(X)!r}], or load a folder with "
            "sklaffect.datasets.load_folder and pass its data."
        )
    if has_rate(X):
        raise ValueError("X is one (waveform, rate) pair, and a list of recordings is needed. Pass [(waveform, rate)].")
    if isinstance(X, np.ndarray) and X.dtype.kind in "fiu" and X.ndim > 1 and (X.ndim > 2 or 0 < X.shape[1] <= 8):
        raise ValueError(
            f"X has shape {X.shape}, and a numeric X must be (clips, samples). Pass one recording with channels "
            "as [waveform], and several as a list."
        )
    clips = rows_of(X, "audio", "recording")
    if all(isinstance(clip, Real) for clip in clips[:100]):
        raise ValueError("X is one waveform, and a list of recordings is needed. Pass [waveform].")
    return clips
