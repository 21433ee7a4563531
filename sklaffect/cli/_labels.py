"""Labelling a stream of recordings, windows or faces, a batch at a time."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sklaffect._utils.estimators import last_step, predict_with_probabilities, split_last
from sklaffect.cli._inputs import model_input, rows_without_speech
from sklaffect.cli._outputs import probability_columns

SILENCE, NO_SPEECH = "silence", "no speech"  # notes


class Row(NamedTuple):
    """A row of the output: its first cells, and what to predict from, or else None and a note that says why."""

    cells: dict[str, Any]
    item: Any
    note: str = ""
    speaker: Any = None


def _label_batch(model: Any, batch: list[Row]) -> tuple[list[dict[str, Any]], np.ndarray]:
    cells = [{**row.cells, "predicted": "", "note": row.note} for row in batch]
    probabilities = np.full((len(batch), len(getattr(last_step(model), "classes_", ()))), np.nan)
    if not (usable := [place for place, row in enumerate(batch) if row.item is not None]):
        return cells, probabilities
    items, speakers = zip(*((batch[place].item, batch[place].speaker) for place in usable), strict=True)
    X = model_input([model], list(items), None if speakers[0] is None else speakers)
    with rows_without_speech() as speechless:
        predicted, found = predict_with_probabilities(*split_last(model, X))
    for number, (place, label) in enumerate(zip(usable, np.asarray(predicted).tolist(), strict=True)):
        if number in speechless:
            cells[place]["note"] = NO_SPEECH
        else:
            cells[place]["predicted"] = label
            probabilities[place] = np.nan if found is None else found[number]
    return cells, probabilities


def label_rows(model: Any, rows: Iterator[Row], at_once: int) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """The rows' cells, predictions and notes, and any probabilities."""
    table, numbers, last = [], [], last_step(model)
    while batch := list(islice(rows, at_once)):
        cells, probabilities = _label_batch(model, batch)
        table += cells
        numbers.append(probabilities)
    if not hasattr(last, "predict_proba"):
        return pd.DataFrame(table, dtype=object), None
    return pd.DataFrame(table, dtype=object), probability_columns(
        np.concatenate(numbers), getattr(last, "classes_", ())
    )
