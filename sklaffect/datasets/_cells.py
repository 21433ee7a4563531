"""Reading a CSV file or a spreadsheet into cells of text."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Collection, Iterator
from itertools import chain, islice
from pathlib import Path

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from sklaffect._utils.messages import check_choice, listing

_SPREADSHEET_EXTENSIONS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TABLE_EXTENSIONS = (".csv", ".tsv", ".txt", *_SPREADSHEET_EXTENSIONS)
_MAX_BYTES = 1 << 30
_HEADER_WITHIN = 100
_DELIMITERS = ",;\t|"
_INVISIBLE = " \0\u200b\ufeff"

Rows = Iterator[list[str]]


def column_name(header: str) -> str:
    """A header as a column's name: in lower case, with underscores for spaces and hyphens."""
    return re.sub(r"[\s-]+", "_", header.strip("\ufeff#").strip().casefold())


def plain_digits(text: str) -> str:
    """With ASCII in place of full-width digits and the typographic minus."""
    return unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-")


def _cell_text(value: object) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def _sheets(path: Path, sheet: str | None) -> dict[str, Rows]:
    with CalamineWorkbook.from_path(path) as book:
        if sheet is not None:
            check_choice("sheet", sheet, book.sheet_names)
        names = book.sheet_names if sheet is None else [sheet]
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in names
        }
    return {name: ([_cell_text(value) for value in row] for row in rows) for name, rows in sheets.items()}


def _splittings(path: Path, encoding: str | None) -> dict[str, Rows]:
    content = path.read_bytes()
    encoding = encoding or json.detect_encoding(content)  # UTF-8 or UTF-16, with or without a BOM
    texts = {mark: io.TextIOWrapper(io.BytesIO(content), encoding, newline="") for mark in _DELIMITERS}
    return {mark: csv.reader(text, delimiter=mark, skipinitialspace=True) for mark, text in texts.items()}


def _find_header(top: list[list[str]], wanted: Collection[str]) -> tuple[tuple[int, int], int]:
    """How much like a header the best row is (by wanted names, then by width), and its place."""
    ratings = [(len(set(map(column_name, row)) & set(wanted)), sum(bool(cell.strip()) for cell in row)) for row in top]
    best = max(ratings, default=(0, 0))
    return best, ratings.index(best) if top else 0


def _to_frame(rows: Rows, header_at: int) -> pd.DataFrame:
    names = [column_name(cell) for cell in next(islice(rows, header_at, None))]
    body, ragged = {}, []
    for number, row in enumerate(rows, header_at + 2):
        cells = [cell.strip(_INVISIBLE).strip() for cell in row] + [""] * (len(names) - len(row))
        is_comment = cells[0].startswith("#") and not any(cells[1:])
        is_header = column_name(cells[0]) == names[0] and [column_name(cell) for cell in cells] == names
        if any(cells) and not is_comment and not is_header:
            body[number] = cells[: len(names)]
            if any(cells[len(names) :]):
                ragged.append(number)
    if ragged:
        raise ValueError(
            f"rows {listing(ragged)} have more cells than the header's {len(names)}. Put quotes around cells that hold "
            "the delimiter, such as decimal commas."
        )
    if not body:
        raise ValueError("it has no rows below its header. Add a row for each recording.")
    frame = pd.DataFrame(list(body.values()), index=list(body), columns=names, dtype=object)
    frame = frame.loc[:, frame.columns != ""]
    if frame.columns.has_duplicates:
        raise ValueError(f"two columns are called {frame.columns[frame.columns.duplicated()][0]!r}. Rename one.")
    return frame


def read_cells(path: Path, wanted: Collection[str], *, sheet: str | None, encoding: str | None) -> pd.DataFrame:
    """A table as trimmed text, indexed by the row numbers that a spreadsheet would show.

    The header is the row near the top, on any sheet or under any delimiter, with the most `wanted` column names. Rows
    above it, blank rows, comments, repeats of the header and columns without a name are left out.
    """
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {path}. Check the path.")
    if path.stat().st_size > _MAX_BYTES:
        raise ValueError("it is larger than the limit for a table, 1 GB. Check that it is a table, or split it.")
    is_spreadsheet = path.suffix.lower() in _SPREADSHEET_EXTENSIONS
    try:
        readings = _sheets(path, sheet) if is_spreadsheet else _splittings(path, encoding)
        tops = {key: list(islice(rows, _HEADER_WITHIN)) for key, rows in readings.items()}
        headers = {key: _find_header(top, wanted) for key, top in tops.items()}
        key = max(headers, key=lambda key: headers[key][0])
        (n_wanted, width), header_at = headers[key]
        if not width:
            raise ValueError("it is empty. Add a header, and a row for each recording.")
        if is_spreadsheet and n_wanted and len(alike := [k for k in headers if headers[k][0][0] == n_wanted]) > 1:
            raise ValueError(f"the sheets {listing(alike)} each hold such a table. Choose one with sheet.")
        return _to_frame(chain(tops[key], readings[key]), header_at)
    except UnicodeError as error:
        raise ValueError(
            f"it is not {encoding or 'UTF-8 or UTF-16'} text ({error}). Save it as 'CSV UTF-8' or xlsx, or give its "
            "encoding, such as cp1252."
        ) from None
    except (CalamineError, csv.Error) as error:
        raise ValueError(f"it is damaged, or is not a table ({error}). Save it again as CSV or xlsx.") from None
