"""Labelling a stream of recordings, windows or faces, a batch at a time."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sklaffect._utils.estimators import last_step, predict_with_probabilities, split_last
from sklaffect.cli._inputs import model_input
from sklaffect.cli._outputs import probability_columns


class Row(NamedTuple):
    """A row of the output: its first cells, and what to predict from, or else None and a note that says why."""

    cells: dict[str, Any]
    item: Any
    note: str = ""
    speaker: Any = None


def label_rows(model: Any, rows: Iterator[Row], at_once: int) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """The rows' cells, predictions and notes, and any probabilities."""
    table, numbers, classes = [], [], getattr(last_step(model), "classes_", ())
    while batch := list(islice(rows, at_once)):
        usable = [place for place, row in enumerate(batch) if row.item is not None]
        labels, probabilities = np.full(len(batch), "", object), np.full((len(batch), len(classes)), np.nan)
        if usable:
            items, speakers = zip(*((batch[place].item, batch[place].speaker) for place in usable), strict=True)
            X = model_input([model], list(items), None if speakers[0] is None else speakers)
            predicted, found = predict_with_probabilities(*split_last(model, X))
            for place, label in zip(usable, np.asarray(predicted).tolist(), strict=True):
                labels[place] = label
            probabilities[usable] = np.nan if found is None else found
        table += [{**row.cells, "predicted": label, "note": row.note} for row, label in zip(batch, labels, strict=True)]
        numbers.append(probabilities)
    has_numbers = hasattr(last_step(model), "predict_proba")
    return pd.DataFrame(table, dtype=object), probability_columns(
        np.concatenate(numbers), classes
    ) if has_numbers else None
