"""The forms that a collection of sequences may take."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from sklaffect._utils.messages import listing
from sklaffect.io._clips import has_rate, is_path


def object_array(items: Iterable[Any]) -> np.ndarray:
    """A 1-D array of the items. `np.array` would stack arrays that happen to have one length."""
    return np.fromiter(items, object)


def as_sequences(X: Any, n_features: int | None = None) -> np.ndarray:
    """`X` as a 1-D object array of finite float32 `(frames, features)`, from that, a list, a Series or a 3-D array.

    Examples
    --------
    >>> [sequence.shape for sequence in as_sequences(np.zeros((2, 50, 13)))]
    [(50, 13), (50, 13)]
    """
    items = [] if is_path(X) or hasattr(X, "columns") or not np.iterable(X) else list(X)
    if not items or any(is_path(item) or has_rate(item) or np.ndim(item) != 2 for item in items):
        found = f"has shape {X.shape}" if getattr(X, "ndim", 1) > 1 else f"is {X!r:.80}"
        raise ValueError(
            f"X must be a list of sequences, each (frames, features), and it {found}. For recordings, put MFCC() or "
            "Spectrogram() first. Pass one sequence as [sequence]."
        )
    sequences = object_array(np.asarray(item, np.float32) for item in items)
    wanted = n_features or sequences[0].shape[1]
    if wrong := [f"X[{k}] {one.shape}" for k, one in enumerate(sequences) if one.shape[1] != wanted or not one.size]:
        raise ValueError(
            f"Each sequence needs at least one frame of {wanted} features, and these have other shapes: "
            f"{listing(wrong, 5)}. Transpose any that are (features, frames)."
        )
    if broken := [f"X[{k}]" for k, one in enumerate(sequences) if not np.isfinite(one).all()]:
        raise ValueError(f"{listing(broken)} have NaN or infinite values. Repair them, or leave them out.")
    return sequences
