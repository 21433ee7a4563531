"""Bases for transformers that take or give sequences."""

from typing import Any, Self

import numpy as np
from sklearn.utils import Tags

from sklaffect.io import as_sequences


class SequenceInput:
    """A mixin for estimators whose `X` is sequences, each `(frames, features)`."""

    n_features_in_: int

    def _check_inputs(self, X: Any, *, reset: bool) -> np.ndarray:
        sequences = as_sequences(X, None if reset else self.n_features_in_)
        if reset:
            self.n_features_in_ = sequences[0].shape[1]
        return sequences

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        return tags


class SequenceOutput:
    """A mixin for transformers whose output is sequences or pictures, which no frame can hold.

    They let `set_output` pass, so that a Pipeline that ends in a table can still ask for pandas.
    """

    _sklearn_output_config = {"transform": "default"}  # noqa: RUF012

    def set_output(self, *, transform: str | None = None) -> Self:
        """Do nothing."""
        return self
