"""Checking that labels, speakers and a model belong together."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_regressor

from sklaffect._utils.estimators import predicts_traces
from sklaffect._utils.messages import listing
from sklaffect.io import as_traces, holds_traces, object_array


def _check_length(values: np.ndarray, name: str, what: str, X: Any) -> None:
    if isinstance(X, str) or len(values) != (n_rows := X.shape[0] if hasattr(X, "shape") else len(X)):
        found = "is one path" if isinstance(X, str) else f"has {n_rows}"
        raise ValueError(
            f"{name} has {len(values)} items, and X {found}. Give lists with one {what} for each recording."
        )


def as_column(values: Any, name: str, what: str, X: Any) -> np.ndarray:
    """One value for each row of `X`, with none missing."""
    column = np.asarray(values) if hasattr(values, "shape") else pd.Series(values).to_numpy()
    column = column[:, 0] if column.shape[1:] == (1,) else column
    if values is None or column.ndim != 1 or not all(np.ndim(value) == 0 for value in column[:1]):
        raise ValueError(f"{name} must hold one {what} for each recording, and it is {values!r:.100}.")
    _check_length(column, name, what, X)
    if (missing := np.flatnonzero(pd.isna(column))).size:
        raise ValueError(f"{name} has no {what} in rows {listing(missing)}. Fill them in, or leave those rows out.")
    if column.dtype == object and not all(isinstance(value, str) for value in column):
        column = pd.Series(column).infer_objects().to_numpy()
        if column.dtype == object:
            raise ValueError(f"{name} mixes text with other values. Give all as text, or all as numbers.")
    return column


def as_targets(model: Any, X: Any, y: Any) -> np.ndarray:
    """`y` as the traces, ratings or classes that `model` learns."""
    if predicts_traces(model):
        as_traces(y)
        traces = object_array(np.asarray(trace, float) for trace in (np.asarray(y) if hasattr(y, "columns") else y))
        _check_length(traces, "y", "trace", X)
        return traces
    if holds_traces(y):
        raise ValueError(
            "The labels are traces, and this model gives one label for each recording. Use the recipe "
            "'emotion-continuous', or end the Pipeline with HierarchicalContextRegressor."
        )
    if is_regressor(model) and np.ndim(y) == 2 and np.shape(y)[1] > 1:
        return np.column_stack([as_targets(model, X, column) for column in np.asarray(y).T])
    y = as_column(y, "y", "label", X)
    if is_regressor(model):
        if y.dtype.kind not in "fiu":
            raise ValueError(f"This model is a regressor, and the labels are not numbers: {listing(np.unique(y), 5)}.")
    elif y.dtype.kind == "f" and (y % 1).any():
        raise ValueError(
            "This model is a classifier, and the labels have fractions, as in regression. End the Pipeline with a "
            "regressor, or turn the ratings into classes."
        )
    elif len(classes := np.unique(y)) < 2:
        raise ValueError(f"At least two classes are needed, and the labels are: {listing(classes)}.")
    return y
