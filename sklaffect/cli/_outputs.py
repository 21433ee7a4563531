"""Writing results without harming the inputs, or letting a spreadsheet run users' text."""

import csv
import io
import os
import sys
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sklaffect._utils.files import atomic_write
from sklaffect.io import AUDIO_EXTENSIONS, IMAGE_EXTENSIONS
from sklaffect.io._clips import is_path


def check_output(output: Path | None, inputs: Iterable[Any], *, is_table: bool = True) -> None:
    """Raise, before any long work, if `output` can't be written or would replace an input."""
    if output is None:
        return
    if output.exists() and any(is_path(one) and os.path.exists(one) and output.samefile(one) for one in inputs):
        raise ValueError(f"{output} is one of the inputs, and would be overwritten. Choose another name.")
    if output.suffix.lower() in (
        *AUDIO_EXTENSIONS,
        ".xlsx",
        ".xls",
        ".ods",
        *(IMAGE_EXTENSIONS if is_table else (".csv", ".tsv")),
    ):
        kind = "a table is written as .csv or .tsv" if is_table else "this is another kind of file"
        raise ValueError(f"The output's name ends in {output.suffix}, but {kind}. Choose another name.")
    nearest = next(folder for folder in output.absolute().parents if folder.exists())
    if not output.exists() and not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise ValueError(f"{output} can't be written, because {nearest} is not a writable folder.")


def _as_text(value: Any) -> Any:
    """A spreadsheet takes a cell that starts with one of these for a formula, unless an apostrophe comes first."""
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith(tuple("=+-@\t\r")) else value


def write_table(text: pd.DataFrame, numbers: pd.DataFrame | None, output: Path | None) -> None:
    """Write the columns of `text` and then those of `numbers` as UTF-8 CSV, to `output` or standard output."""
    delimiter = "\t" if output is not None and output.suffix.lower() == ".tsv" else ","
    values = np.empty((len(text), 0)) if numbers is None else numbers.to_numpy()
    # Nine digits give every float32 back exactly.
    number_format = f"{delimiter}%.9g" * values.shape[1]

    def join(cells: Iterable[Any]) -> str:
        line = io.StringIO()
        csv.writer(line, delimiter=delimiter).writerow(map(_as_text, cells))
        return line.getvalue().removesuffix("\r\n")

    with nullcontext(sys.stdout.buffer) if output is None else atomic_write(output) as file:
        file.write(f"{join([*text, *(() if numbers is None else numbers)])}\n".encode(errors="surrogateescape"))
        for cells, row in zip(text.itertuples(index=False), values, strict=True):
            figures = (number_format % tuple(row.tolist())).replace("nan", "")
            file.write(f"{join(cells)}{figures}\n".encode(errors="surrogateescape"))
        file.flush()


def probability_columns(probabilities: Any, classes: Iterable[Any]) -> pd.DataFrame:
    """Probabilities under headers that can't clash with the other columns'."""
    return pd.DataFrame(np.asarray(probabilities, float).round(6), columns=[f"p_{label}" for label in classes])
