"""FER2013: 35,887 faces of 48 by 48 grey pixels."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from sklaffect._utils.files import StrPath
from sklaffect._utils.jit import compiled
from sklaffect._utils.messages import listing
from sklaffect.datasets._cells import read_cells
from sklaffect.datasets._corpus import make_corpus, with_official_fold
from sklaffect.datasets._files import absolute, find_recordings

_SIDE = 48
_EMOTIONS = ("angry", "disgust", "fear", "happy", "sad", "surprise", "neutral")
_SPLITS = {name.lower(): name for name in ("Training", "PublicTest", "PrivateTest")}
_TABLES = ("fer2013.csv", "icml_face_data.csv")
_COLUMNS = ("emotion", "pixels", "usage")


def load_fer2013(path: StrPath) -> Bunch:
    """Load FER2013 (Carrier and Courville; Goodfellow and others, 2013). It names no people, so `groups` is None.

    Parameters
    ----------
    path : path
        `fer2013.csv` or `icml_face_data.csv`, a folder that holds one, or a folder of files named like
        `test/happy/PrivateTest_123.jpg`.

    Returns
    -------
    corpus : Bunch
        `data` is uint8 `(n, 48, 48)` from a table, or else paths. `frame` has the columns label and split: Training,
        PublicTest or PrivateTest. `cv` holds the official fold, from Training to PrivateTest. Tune on PublicTest.
    """
    root = absolute(path)
    table = next((root / name for name in _TABLES if (root / name).is_file()), root)
    try:
        corpus = _from_folder(root) if table.is_dir() else _from_table(table)
    except ValueError as error:
        raise ValueError(f"{table}: {error}") from None
    return with_official_fold(corpus, "Training", "PrivateTest")


def _translate(cells: pd.Series, names: dict[str, str], what: str, where: str) -> pd.Series:
    found = cells.str.lower().map(names)
    if len(odd := cells[found.isna()]):
        raise ValueError(
            f"the {what} is {odd.iloc[0]!r} in {where} {listing(odd.index, 5)}, and FER2013's are "
            f"{listing(dict.fromkeys(names.values()))}. Give an unchanged copy."
        )
    return found.reset_index(drop=True).astype(str)


def _from_folder(root: Path) -> Bunch:
    files = find_recordings(root, "image")
    names = pd.DataFrame([(file.parent.name, file.name.partition("_")[0]) for file in files], map(str, files))
    labels = _translate(names[0], {name: name for name in _EMOTIONS}, "emotion", "the folder of")
    splits = _translate(names[1], _SPLITS, "split", "the name of")
    return make_corpus(pd.DataFrame({"image": names.index, "label": labels, "split": splits}))


def _from_table(path: Path) -> Bunch:
    cells = read_cells(path, _COLUMNS, sheet=None, encoding=None)
    if not set(_COLUMNS) <= set(cells):
        raise ValueError(f"it has the columns {listing(cells, 5)}, and FER2013 has emotion, pixels and Usage.")
    codes = {key: name for code, name in enumerate(_EMOTIONS) for key in (name, str(code), f"{code}.0")}
    labels = _translate(cells["emotion"], codes, "emotion", "rows")
    frame = pd.DataFrame({"label": labels, "split": _translate(cells["usage"], _SPLITS, "split", "rows")})
    pixels = np.empty((len(cells), _SIDE**2), np.uint8)
    rows = zip(cells.index, cells["pixels"], pixels, strict=True)
    if odd := [row for row, text, out in rows if not _parse(np.frombuffer(text.encode(), np.uint8), out)]:
        raise ValueError(f"rows {listing(odd)} don't have 2,304 pixels from 0 to 255. Copy the file again.")
    return Bunch(data=pixels.reshape(-1, _SIDE, _SIDE), target=labels.to_numpy(), groups=None, frame=frame)


@compiled
def _parse(text: np.ndarray, out: np.ndarray) -> bool:
    """Whether `text` is just enough numbers of one byte, between spaces, to fill `out`."""
    count, value = 0, -1
    for place in range(len(text) + 1):
        character = int(text[place]) if place < len(text) else 32
        if 48 <= character <= 57:
            value = 10 * max(value, 0) + character - 48
            if value > 255 or count == len(out):
                return False
        elif character != 32:
            return False
        elif value >= 0:
            out[count] = value
            count, value = count + 1, -1
    return count == len(out)
