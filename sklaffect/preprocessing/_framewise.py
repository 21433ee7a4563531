"""Applying a transformer of tables to the frames of sequences."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.utils import check_consistent_length, get_tags
from sklearn.utils.validation import check_is_fitted

from sklaffect._utils.estimators import parts
from sklaffect._utils.fitting import fit_with_groups
from sklaffect._utils.messages import check_positive
from sklaffect.base import SequenceInput, SequenceOutput
from sklaffect.io import object_array

_FRAMES_AT_ONCE = 1 << 16
_MOST_SUPERVISED = 5000


class FrameWise(SequenceInput, SequenceOutput, TransformerMixin, BaseEstimator):
    """Fit a scaler, selector or any other transformer on the frames of all sequences, and apply it to each frame.

    Each frame has its sequence's label, and its speaker where `groups` are given.

    Parameters
    ----------
    transformer : transformer or Pipeline
    max_frames : int, "auto" or None, default="auto"
        Fit on at most this many frames, evenly spaced. "auto" is 5,000 for a transformer that needs labels, such as
        `SVMRFE`, whose time grows faster than its rows, and otherwise all.

    Attributes
    ----------
    transformer_ : transformer
        The fitted copy.

    Examples
    --------
    >>> from sklearn.preprocessing import MinMaxScaler
    >>> [one.ravel().tolist() for one in FrameWise(MinMaxScaler()).fit_transform([[[0], [2]], [[4]]])]
    [[0.0, 0.5], [1.0]]
    """

    def __init__(self, transformer: Any, *, max_frames: int | str | None = "auto") -> None:
        self.transformer = transformer
        self.max_frames = max_frames

    def _most_frames(self) -> float:
        if self.max_frames == "auto":
            needs_labels = any(
                get_tags(part).target_tags.required for part in parts(self.transformer).values() if hasattr(part, "fit")
            )
            return _MOST_SUPERVISED if needs_labels else np.inf
        if self.max_frames is None:
            return np.inf
        check_positive("max_frames, unless it is 'auto' or None,", self.max_frames, whole=True)
        return int(self.max_frames)

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Fit a copy of the transformer. `y` and `groups` have one item for each sequence."""
        sequences = self._check_inputs(X, reset=True)
        check_consistent_length(sequences, y, groups)
        ends = np.cumsum([len(sequence) for sequence in sequences])
        chosen = np.linspace(0, ends[-1] - 1, int(min(ends[-1], self._most_frames()))).round().astype(int)
        owners, shares = np.searchsorted(ends, chosen, "right"), np.split(chosen, np.searchsorted(chosen, ends[:-1]))
        frames = np.concatenate([one[rows - end] for one, rows, end in zip(sequences, shares, ends, strict=True)])
        labels, speakers = (None if values is None else np.asarray(values)[owners] for values in (y, groups))
        self.transformer_ = fit_with_groups(clone(self.transformer), frames, labels, speakers)
        return self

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
