"""A corpus that a table lists."""

import os
import re
from itertools import takewhile
from pathlib import Path, PureWindowsPath
from unicodedata import normalize

import pandas as pd
from sklearn.utils import Bunch

from sklaffect._utils.files import StrPath
from sklaffect._utils.messages import check_choice, listing
from sklaffect.datasets._cells import column_name, plain_digits, read_cells
from sklaffect.datasets._corpus import make_corpus
from sklaffect.datasets._files import absolute
from sklaffect.datasets._spelling import check_spelling
from sklaffect.io import AUDIO_EXTENSIONS, IMAGE_EXTENSIONS

AUDIO_NAMES = ("audio", "path", "filepath", "file_path", "file", "filename", "file_name")
_PATH_COLUMNS = {
    "audio": (AUDIO_NAMES, AUDIO_EXTENSIONS, "recording"),
    "image": (("image", *AUDIO_NAMES[1:]), IMAGE_EXTENSIONS, "picture"),
}
_LIKE_SPEAKER = re.compile("speaker|spk|actor|subject|participant|person|talker|client")
# Leading zeros make a cell a name. So does the form 3e1, which no program writes for a number.
_WHOLE_NUMBER = re.compile(r"[-+]?(0|[1-9]\d{0,14})")
_NUMBER = re.compile(r"[-+]?(0|[1-9]\d{0,14}|(?=[.,]\d))([.,]\d+([eE][-+]?\d{1,2})?|[eE][-+]\d{1,2})?")
_LIKE_MISSING = re.compile(r"(?i)n/?a|nan|null|[-?.]|#.*")
_LIKE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def load_table(
    path: StrPath,
    target: str | None = "label",
    groups: str | None = "speaker",
    *,
    audio: str | None = None,
    image: str | None = None,
    media: str = "auto",
    sheet: str | None = None,
    encoding: str | None = None,
) -> Bunch:
    """Load the recordings or pictures that a CSV, TSV or spreadsheet file lists, one to a row.

    Delimiters, title rows, blank rows, padding and the case of headers make no difference. Speakers are always text.
    Another column is numeric if every cell is a plain number, with a decimal point or comma, so `03` and `NA` stay
    text.

    Parameters
    ----------
    path : path
    target : str or None, default="label"
        The column of labels. None loads a table that has none.
    groups : str or None, default="speaker"
        The column of speakers. Under the default, a table with nothing like a speaker column loads without speakers.
    audio, image : str, default=None
        The column of paths, which may be Windows paths, and relative to the table's folder. By default it is found by
        its name (audio or image, path, file, filename) and by its cells' extensions.
    media : {"auto", "audio", "image"}, default="auto"
        Which to look for. "auto" takes pictures where the table lists some, and no recordings.
    sheet : str, default=None
        The sheet, where several hold such a table.
    encoding : str, default=None
        The encoding of a text file that is neither UTF-8 nor UTF-16.

    Returns
    -------
    corpus : Bunch
        Its `frame` has every column under a lower-case name, with the absolute paths in `audio` or `image`.

    Raises
    ------
    ValueError
        With the rows, if files, labels or speakers are missing, or if two labels or speakers differ only by case.
    """
    table = absolute(path)
    check_choice("media", media, ("auto", *_PATH_COLUMNS))
    media = "audio" if audio else "image" if image else media
    target, groups, paths = (None if one is None else column_name(str(one)) for one in (target, groups, audio or image))
    try:
        wanted = [name for name in (target, groups, paths, "image", *AUDIO_NAMES) if name]
        cells = read_cells(table, wanted, sheet=sheet, encoding=encoding)
        if media == "auto":
            media = "image" if _listing(cells, "image") and not _listing(cells, "audio") else "audio"
        groups = speaker_column(cells, groups, target)
        frame = interpret(cells, paths or path_column(cells, media), target, groups, table.parent, media)
    except ValueError as error:
        raise ValueError(f"{table}: {error}") from None
    return make_corpus(frame, target=target, groups=groups)


def speaker_column(cells: pd.DataFrame, groups: str | None, target: str | None) -> str | None:
    if groups != "speaker" or groups in cells:
        return groups
    if alike := [name for name in cells if _LIKE_SPEAKER.search(name) and name != target]:
        raise ValueError(
            f"it has no column 'speaker', but has {listing(map(repr, alike))}. Name the speakers' column with groups, "
            f"as in groups={alike[0]!r}, or give groups=None if there is none."
        )
    return None


def _listing(cells: pd.DataFrame, media: str) -> list[str]:
    """The columns whose first cells have the extensions of `media`."""
    extensions = _PATH_COLUMNS[media][1]
    return [
        name for name in cells if any(os.path.splitext(one)[1].lower() in extensions for one in cells[name].head(20))
    ]


def path_column(cells: pd.DataFrame, media: str = "audio") -> str:
    names, _, item = _PATH_COLUMNS[media]
    by_name, by_content = [name for name in names if name in cells], _listing(cells, media)
    candidates = [name for name in by_name if name in by_content][:1] or by_content or by_name
    if len(candidates) != 1:
        raise ValueError(
            f"it isn't clear which column lists the {item}s: {listing(map(repr, candidates or cells))}. Call that "
            f"column 'path' in a header row, or name it with {media}."
        )
    return candidates[0]


def interpret(
    cells: pd.DataFrame, paths: str, target: str | None, groups: str | None, folder: Path, media: str = "audio"
) -> pd.DataFrame:
    item = _PATH_COLUMNS[media][2]
    for what, name in {item: paths, "label": target, "speaker": groups}.items():
        if name is not None:
            check_choice(f"{what} column", name, list(cells))
            if len(blank := cells.index[cells[name] == ""]):
                raise ValueError(f"the {what} ({name!r}) is missing in rows {listing(blank)}. Fill in or remove them.")
    columns = {media: locate(cells[paths], folder, item)}
    for name in cells.columns.drop([paths, media, "audio"], errors="ignore"):
        text = cells[name].str.normalize("NFC")
        columns[name] = text.astype(str) if name in (groups, "speaker") else _to_numbers(text)
        if name == target:
            _check_numbers(text.map(plain_digits))
        if name in (target, groups):
            what = "labels" if name == target else "speakers"
            check_spelling(what, list(map(str, columns[name].tolist())), text.index.tolist(), "rows")
    if groups is not None:
        columns.setdefault("speaker", columns[groups])
    return pd.DataFrame(columns).reset_index(drop=True)


def _to_numbers(text: pd.Series) -> pd.Series:
    """The column as whole numbers or floats if every filled cell is one, and otherwise as it is."""
    distinct = set(map(plain_digits, text.unique()))
    if all(map(_WHOLE_NUMBER.fullmatch, distinct)):
        return text.map(plain_digits).astype("int64")
    if distinct != {""} and all(map(_NUMBER.fullmatch, distinct - {""})):
        return text.map(plain_digits).str.replace(",", ".").replace("", "nan").astype("float64")
    return text.astype(str)


def _check_numbers(text: pd.Series) -> None:
    """Raise if ratings can be read in two ways, or if a stray word would turn them into classes."""
    is_number = text.str.fullmatch(_NUMBER)
    fractions, words = text[is_number & ~text.str.fullmatch(_WHOLE_NUMBER)], text[~is_number]
    if 0 < len(words) < len(text) / 2 and (len(fractions) or words.str.fullmatch(_LIKE_MISSING).all()):
        raise ValueError(
            f"the labels are numbers, except in rows {listing(words.index)} ({words.iloc[0]!r}). Give a plain number "
            "there, or remove those rows."
        )
    if is_number.all() and len(fractions) and fractions.str.fullmatch(_LIKE_THOUSANDS).all():
        raise ValueError(
            f"the comma in {fractions.iloc[0]!r} (row {fractions.index[0]}) may mark decimals or thousands. Write the "
            "labels with a decimal point and no thousands mark."
        )


def _as_on_disk(path: str) -> str:
    """macOS lists a letter and its accent apart, and other systems together."""
    spellings = () if path.isascii() else (path, normalize("NFC", path), normalize("NFD", path))
    return next(filter(os.path.isfile, spellings), path)


def locate(cells: pd.Series, folder: Path, what: str = "recording") -> pd.Series:
    """Absolute paths. Those from another machine's drive are looked for in `folder`, by their longest tail."""
    paths = [os.path.join(folder, os.path.expanduser(cell.replace("\\", "/"))) for cell in cells]
    paths = [str(absolute(path)) if ".." in path else os.path.normpath(path) for path in paths]
    paths = list(map(_as_on_disk, paths))
    lost = [row for row, path in enumerate(paths) if not os.path.isfile(path)]
    foreign = {row: path.parts for row in lost if (path := PureWindowsPath(cells.iloc[row])).drive}
    # Every path loses the same leading folders, so that two files never become one.
    levels = zip(*(parts[:-1] for parts in foreign.values()), strict=False)
    for depth, _ in enumerate(takewhile(lambda names: len(set(names)) == 1, levels), 1):
        if any(folder.joinpath(*parts[depth:]).is_file() for parts in foreign.values()):
            for row, parts in foreign.items():
                paths[row] = str(folder.joinpath(*parts[depth:]))
            break
    if missing := [f"{cells.iloc[row]} (row {cells.index[row]})" for row in lost if not os.path.isfile(paths[row])]:
        raise ValueError(
            f"{len(missing)} {what}(s) don't exist: {listing(missing, 100)}. Give absolute paths, or paths relative "
            f"to {folder}."
        )
    return pd.Series(paths, cells.index)
