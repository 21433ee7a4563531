"""A user's own recordings and rating traces."""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

import pandas as pd
from sklearn.utils import Bunch

from sklaffect._utils.files import StrPath
from sklaffect._utils.messages import check_choice, listing
from sklaffect.datasets._cells import column_name, read_cells
from sklaffect.datasets._files import absolute
from sklaffect.datasets._ratings import TIME_NAMES, Ratings, Trace, choose_dimensions, make_rated_corpus, read_traces
from sklaffect.datasets._table import AUDIO_NAMES, interpret, locate, path_column, speaker_column

_FILE_NAMES = ("ratings", "trace", "traces", "annotation", "annotations")
_AFFECT_NAMES = ("arousal", "activation", "valence", "dominance", "power", "expectation", "intensity", "liking")


def load_traces(
    path: StrPath,
    target: str | Sequence[str] | None = None,
    groups: str | None = "speaker",
    *,
    step: float = 0.04,
    fusion: str = "mean",
    audio: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Bunch:
    """Load recordings with ratings over time, from a table that is read as `load_table` reads one.

    Beside its paths and speakers, the table has either a column `time`, in seconds, and a column for each dimension,
    or a column `ratings` with the paths of tables that have those. A column `rater` tells several raters apart.

    Ratings at any times are interpolated to the clock. A blank cell or `NA` is a gap. So is a stretch without rows
    that is longer than a second and than the usual spacing.

    Parameters
    ----------
    path : path
    target : str or sequence of str, default=None
        The columns of ratings. The default is those with usual names, such as arousal and valence, or the only one.
    step : float, default=0.04
        The seconds between the rows of the result.
    fusion : {"mean", "confidence", "paper"}, default="mean"
        How each recording's raters are combined. See `sklaffect.preprocessing.fuse_ratings`.
    groups, audio, sheet, encoding
        As for `load_table`.

    Returns
    -------
    corpus : Bunch
        `target` is an object array of `(rows, dimensions)`, or of `(rows,)` for one dimension. It also has
        `target_names` and `step`.

    Raises
    ------
    ValueError
        With both lengths, if ratings end more than half a second and a row from the end of their recording.
    """
    table = absolute(path)
    groups, audio = (None if name is None else column_name(name) for name in (groups, audio))
    try:
        wanted = [name for name in (groups, audio, *AUDIO_NAMES, *_FILE_NAMES, *TIME_NAMES) if name]
        cells = read_cells(table, wanted, sheet=sheet, encoding=encoding)
        files = next((name for name in _FILE_NAMES if name in cells and not cells.columns.isin(TIME_NAMES).any()), None)
        if files is None and not cells.columns.isin(TIME_NAMES).any():
            raise ValueError(
                "it has neither a column 'time', in seconds, nor a column 'ratings' with the paths of tables that do. "
                "Add one, or use load_table for one label a recording."
            )
        audio, groups = audio or path_column(cells), speaker_column(cells, groups, None)
        keys = list(dict.fromkeys(name for name in (audio, groups, "rater", files) if name and name in cells))
        parts = [rows for _, rows in cells.groupby(keys or cells.columns[0], sort=False)]
        firsts = cells.loc[[rows.index[0] for rows in parts], cells.columns if files else keys]
        frame = interpret(firsts, audio, None, groups, table.parent)
        _check_repeats(frame, firsts.index, groups)
        if files is None:
            names = _dimensions(cells.drop(columns=keys), target)
            traces = [read_traces(rows, names, f"row {rows.index[-1]}") for rows in parts]
        else:
            names, traces = _read_files(locate(firsts[files], table.parent, "table"), target, encoding)
    except ValueError as error:
        raise ValueError(f"{table}: {error}") from None
    ratings: dict[str, Ratings] = {}
    for recording, rated in zip(frame["audio"], traces, strict=True):
        for name, trace in zip(cycle(names), rated):
            ratings.setdefault(recording, {}).setdefault(name, []).append(trace)
    frame = frame.drop_duplicates("audio", ignore_index=True).drop(columns=["rater", files], errors="ignore")
    return make_rated_corpus(frame, list(ratings.values()), names, groups=groups, step=step, fusion=fusion)


def _check_repeats(frame: pd.DataFrame, rows: pd.Index, groups: str | None) -> None:
    if groups and (is_shared := frame.groupby("audio")[groups].transform("nunique") > 1).any():
        raise ValueError(f"one recording has several speakers, in rows {listing(rows[is_shared])}. Give it one.")
    if (is_repeat := frame.filter(["audio", "rater"]).duplicated(keep=False)).any():
        raise ValueError(
            f"a recording is listed more than once, in rows {listing(rows[is_repeat])}. Put a rater's dimensions in "
            "one table, and name different raters in a column 'rater'."
        )


def _dimensions(cells: pd.DataFrame, target: str | Sequence[str] | None) -> list[str]:
    others = [name for name in cells if name not in (*TIME_NAMES, "rater")]
    if target is not None:
        return choose_dimensions(target, others)
    if not (names := [name for name in _AFFECT_NAMES if name in others]) and len(others) != 1:
        raise ValueError(
            f"it isn't clear which columns are ratings: {listing(map(repr, cells))}. Name them with target."
        )
    return names or others


def _read_files(
    paths: pd.Series, target: str | Sequence[str] | None, encoding: str | None
) -> tuple[list[str], list[list[Trace]]]:
    """The dimensions of the first table, and each table's traces: every dimension for each of its raters in turn."""
    names: list[str] = []
    traces = []
    for path in map(Path, paths):
        try:
            cells = read_cells(path, [*TIME_NAMES, *_AFFECT_NAMES], sheet=None, encoding=encoding)
            names = names or _dimensions(cells, target)
            for name in names:
                check_choice("column", name, list(cells))
            raters = [rows for _, rows in cells.groupby("rater")] if "rater" in cells else [cells]
            traces.append([trace for rows in raters for trace in read_traces(rows, names, path.name)])
        except ValueError as error:
            raise ValueError(f"in {path}, {error}") from None
    return names, traces
