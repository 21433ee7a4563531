"""Applying a transformer of tables to the frames of sequences."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.utils import check_consistent_length, get_tags
from sklearn.utils.validation import check_is_fitted

from sklaffect._utils.delay import delay_in_rows
from sklaffect._utils.estimators import parts
from sklaffect._utils.fitting import fit_with_groups
from sklaffect._utils.messages import check_positive
from sklaffect.base import SequenceInput, SequenceOutput
from sklaffect.io import as_traces, holds_traces, object_array
from sklaffect.io._traces import MOST_MISMATCH

_FRAMES_AT_ONCE = 1 << 16
_MOST_SUPERVISED = 5000


def _is_rated_by_frame(y: Any, lengths: list[int]) -> bool:
    """Whether a table of labels is really traces of one length, with a column for each frame."""
    if np.ndim(y) != 2:
        return False
    width = np.shape(y)[1]
    return all(abs(width - length) <= min(MOST_MISMATCH, length // 4) for length in lengths)


class FrameWise(SequenceInput, SequenceOutput, TransformerMixin, BaseEstimator):
    """Fit a scaler, selector or any other transformer on the frames of all sequences, and apply it to each frame.

    Each frame has its sequence's label or, where `y` holds traces, the rating that comes `delay` later. It also has its
    speaker, where `groups` are given.

    Parameters
    ----------
    transformer : transformer or Pipeline
    max_frames : int, "auto" or None, default="auto"
        Fit on at most this many frames, evenly spaced. "auto" is 5,000 for a transformer that needs labels, such as
        `SVMRFE`, whose time grows faster than its rows, and otherwise all.
    delay : float or "auto", default="auto"
        How many seconds traces lag the frames. "auto" estimates it, for a transformer that needs labels. Frames whose
        rating is a gap are left out of that transformer's fit.
    step : float, default=0.04
        The seconds between frames, for `delay`.

    Attributes
    ----------
    transformer_ : transformer
        The fitted copy.
    delay_ : float
        The delay that was used, where `y` held traces and the transformer needs labels.

    Examples
    --------
    >>> from sklearn.preprocessing import MinMaxScaler
    >>> [one.ravel().tolist() for one in FrameWise(MinMaxScaler()).fit_transform([[[0], [2]], [[4]]])]
    [[0.0, 0.5], [1.0]]
    """

    def __init__(
        self,
        transformer: Any,
        *,
        max_frames: int | str | None = "auto",
        delay: float | str = "auto",
        step: float = 0.04,
    ) -> None:
        self.transformer = transformer
        self.max_frames = max_frames
        self.delay = delay
        self.step = step

    def _needs_labels(self) -> bool:
        members = parts(self.transformer).values()
        return any(get_tags(part).target_tags.required for part in members if hasattr(part, "fit"))

    def _most_frames(self) -> float:
        if self.max_frames == "auto":
            return _MOST_SUPERVISED if self._needs_labels() else np.inf
        if self.max_frames is None:
            return np.inf
        check_positive("max_frames, unless it is 'auto' or None,", self.max_frames, whole=True)
        return int(self.max_frames)

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Fit a copy of the transformer. `y` and `groups` have one item for each sequence."""
        sequences = self._check_inputs(X, reset=True)
        check_consistent_length(sequences, y, groups)
        lengths = [len(sequence) for sequence in sequences]
        ends, usable = np.cumsum(lengths), np.arange(sum(lengths))
        ratings = self._delayed_ratings(sequences, y) if holds_traces(y) or _is_rated_by_frame(y, lengths) else None
        if ratings is not None and self._needs_labels():
            usable = np.flatnonzero(~np.isnan(ratings).any(axis=1))
            if not usable.size:
                raise ValueError("No frame has a rating in every dimension. Fit the dimensions one at a time.")
        chosen = usable[np.linspace(0, len(usable) - 1, int(min(len(usable), self._most_frames()))).round().astype(int)]
        owners, shares = np.searchsorted(ends, chosen, "right"), np.split(chosen, np.searchsorted(chosen, ends[:-1]))
        frames = np.concatenate([one[rows - end] for one, rows, end in zip(sequences, shares, ends, strict=True)])
        transformer = clone(self.transformer)
        if ratings is None:
            labels = None if y is None else np.asarray(y)[owners]
        else:
            labels = ratings[chosen, 0] if ratings.shape[1] == 1 else ratings[chosen]
            # Traces are continuous, even where they hold whole numbers that look like classes.
            undecided = [
                name for name, value in transformer.get_params().items() if isinstance(value, str) and value == "auto"
            ]
            transformer.set_params(**{name: "regression" for name in undecided if name.split("__")[-1] == "task"})
        self.transformer_ = fit_with_groups(
            transformer, frames, labels, None if groups is None else np.asarray(groups)[owners]
        )
        return self

    def _delayed_ratings(self, sequences: np.ndarray, y: Any) -> np.ndarray:
        """The rating of each frame, with all the sequences end to end."""
        traces, delay = as_traces(y, [len(sequence) for sequence in sequences]), 0
        if self._needs_labels():
            delay = delay_in_rows(self.delay, self.step, sequences, traces)
            self.delay_ = round(delay * self.step, 9)
        return np.concatenate([part for one in traces for part in (one[delay:], np.full_like(one[:delay], np.nan))])

    def transform(self, X: Any) -> np.ndarray:
        """The sequences, with each frame transformed."""
        check_is_fitted(self)
        sequences, results = self._check_inputs(X, reset=False), []
        lengths = np.array([len(sequence) for sequence in sequences])
        # One call takes many sequences, since scikit-learn's checks cost more than a short one's arithmetic.
        for rows in np.split(np.arange(len(lengths)), np.flatnonzero(np.diff(lengths.cumsum() // _FRAMES_AT_ONCE)) + 1):
            frames = np.ascontiguousarray(self.transformer_.transform(np.concatenate(sequences[rows])), np.float32)
            results += np.split(frames, lengths[rows].cumsum()[:-1])
        return object_array(results)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The transformer's names for each frame's features."""
        check_is_fitted(self)
        return self.transformer_.get_feature_names_out(input_features)
