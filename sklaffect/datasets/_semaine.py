"""The SEMAINE corpus of conversations with emotionally coloured characters."""

import re
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
from sklearn.utils import Bunch

from sklaffect._utils.files import StrPath
from sklaffect._utils.messages import listing
from sklaffect.datasets._files import absolute, find_recordings
from sklaffect.datasets._ratings import Ratings, Trace, choose_dimensions, make_rated_corpus, read_traces

_DIMENSIONS = {"A": "activation", "V": "valence", "P": "power", "E": "expectation", "I": "intensity"}
_TRACE = re.compile(r"R\d+S\d+TUC(?:Po|Sp|Pr|Ob)2?D([AVPEI])\.(?i:txt)")


def _read_trace(path: Path) -> list[Trace]:
    """The file's one trace, or none if it is empty."""
    rows = {
        number: line.split() for number, line in enumerate(path.read_text("utf-8-sig").splitlines(), 1) if line.strip()
    }
    try:
        if wrong := [number for number, row in rows.items() if len(row) != 2]:
            raise ValueError(f"lines {listing(wrong, 10)} are not a time and a rating. Copy it again.")
        cells = pd.DataFrame(rows.values(), list(rows), ["time", "rating"]).drop_duplicates("time", keep="last")
        return read_traces(cells, ["rating"], path.name) if rows else []
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _describe(folder: Path) -> dict[str, str | None]:
    try:
        attributes = ElementTree.parse(folder / "session.xml").getroot().attrib
        speaker = attributes["recording"]
    except (OSError, ElementTree.ParseError, KeyError) as error:
        raise ValueError(
            f"{folder} needs a session.xml with a recording attribute ({error!r}). Copy it again."
        ) from None
    if not (found := [file for file in find_recordings(folder) if re.search("(?i)user.?headmounted", file.name)]):
        raise ValueError(f"{folder} has ratings, and no 'User HeadMounted' recording. Add it, or remove the folder.")
    return {
        "audio": str(found[0]),
        "speaker": speaker,
        "session": folder.name,
        "character": attributes.get("character"),
    }


def load_semaine(
    path: StrPath, target: str | Sequence[str] | None = None, *, step: float = 0.04, fusion: str = "mean"
) -> Bunch:
    """Load the user's side of SEMAINE (McKeown, Valstar, Cowie, Pantic and Schröder, 2012).

    The layout is taken from public descriptions, and this loader has not met the real corpus.

    Parameters
    ----------
    path : path
        The `Sessions` folder, or the one that holds it. Folders without traces are left out.
    target : str or sequence of str, default=None
        Any of activation, valence, power, expectation and intensity. The default is all that have traces, in that
        order. A dimension or a stretch that nobody rated is a gap.
    step, fusion
        As for `load_traces`.

    Returns
    -------
    corpus : Bunch
        As for `load_traces`. Its `frame` has the columns audio, speaker, session and character. A "speaker" is a
        recording, which spans several folders. The files don't say whether two recordings are of one person.
    """
    root = absolute(path)
    root = root / "Sessions" if (root / "Sessions").is_dir() else root
    names = choose_dimensions(list(_DIMENSIONS.values()) if target is None else target, _DIMENSIONS.values())
    sessions: dict[Path, Ratings] = {}
    for file in sorted(root.glob("[0-9]*/R*"), key=lambda file: (len(file.parent.name), file)):
        match = _TRACE.fullmatch(file.name)
        if match and (name := _DIMENSIONS[match[1]]) in names and (traces := _read_trace(file)):
            sessions.setdefault(file.parent, {}).setdefault(name, []).extend(traces)
    found = [name for name in names if any(name in ratings for ratings in sessions.values())]
    if not found or (target is not None and found != names):
        raise ValueError(
            f"{root} has no traces of {listing(name for name in names if name not in found)}, named like "
            "7/R3S7TUCPoDV.txt. Give SEMAINE's Sessions folder."
        )
    frame = pd.DataFrame([_describe(folder) for folder in sessions])
    return make_rated_corpus(frame, list(sessions.values()), found, step=step, fusion=fusion, may_end_early=True)
