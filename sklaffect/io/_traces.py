"""The forms that continuous ratings may take: a trace for each recording."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sklaffect._utils.messages import listing
from sklaffect.io._sequences import object_array

MOST_MISMATCH = 12  # rows by which a trace may be longer or shorter than its recording


def holds_traces(y: Any) -> bool:
    """Whether `y` has an array for each recording, and is not a column or a table of labels."""
    if isinstance(y, list | tuple):
        return len(y) > 0 and (
            getattr(y[0], "ndim", 0) > 0 or np.ndim(y[0]) > 1 or (np.ndim(y[0]) == 1 and len(set(map(len, y))) > 1)
        )
    ndim = getattr(y, "ndim", 0)
    return ndim == 3 or (ndim == 1 and len(y) > 0 and np.ndim(next(iter(y))) > 0)


def as_traces(y: Any, lengths: Sequence[int] | None = None, *, name: str = "y") -> np.ndarray:
    """`y` as a 1-D object array of float64 `(frames, dimensions)`, with NaN in the gaps.

    With `lengths`, a trace that is a few rows longer or shorter is cut, or padded with a gap.

    Examples
    --------
    >>> as_traces([[1, 2, 3], [4]], lengths=[2, 2])[1].ravel()
    array([ 4., nan])
    """
    items = list(np.asarray(y) if hasattr(y, "columns") else y) if np.iterable(y) else []
    if not items or any(np.ndim(item) not in (1, 2) for item in items):
        raise ValueError(
            f"{name} must hold a trace for each recording, shaped (frames,) or (frames, dimensions), and it is "
            f"{y!r:.80}. Pass one trace as [trace]. For one rating a recording, use a regressor of tables."
        )
    traces = [np.asarray(item, np.float64) for item in items]
    traces = [trace[:, None] if trace.ndim == 1 else trace for trace in traces]
    if lengths is not None:
        traces = _align(traces, lengths, name)
    if len(widths := {trace.shape[1] for trace in traces}) > 1:
        raise ValueError(f"The traces of {name} have {listing(sorted(widths))} dimensions. Give all the same ones.")
    if broken := [f"{name}[{k}]" for k, trace in enumerate(traces) if np.isinf(trace).any()]:
        raise ValueError(f"{listing(broken)} have infinite values. Mark a gap with NaN.")
    return object_array(traces)


def _align(traces: list[np.ndarray], lengths: Sequence[int], name: str) -> list[np.ndarray]:
    if len(traces) != len(lengths):
        raise ValueError(f"{name} has {len(traces)} trace(s) for {len(lengths)} recording(s). Give one for each.")
    pairs = list(zip(traces, lengths, strict=True))
    if wrong := [
        f"{name}[{k}] has {len(trace)} rows for {length} frames"
        for k, (trace, length) in enumerate(pairs)
        if abs(len(trace) - length) > MOST_MISMATCH
    ]:
        raise ValueError(
            f"Ratings and recordings may differ by {MOST_MISMATCH} rows at most, and {listing(wrong, 5)}. Give the "
            "extractor the ratings' step, and fill any unrated part with NaN."
        )
    return [
        trace[:length]
        if len(trace) >= length
        else np.pad(trace, ((0, length - len(trace)), (0, 0)), constant_values=np.nan)
        for trace, length in pairs
    ]
