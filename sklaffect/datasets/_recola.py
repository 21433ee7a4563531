"""The RECOLA corpus, as first released and as packaged for AVEC 2016."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from sklaffect._utils.files import StrPath
from sklaffect._utils.messages import listing
from sklaffect.datasets._cells import read_cells
from sklaffect.datasets._files import absolute, find_recordings
from sklaffect.datasets._ratings import (
    TIME_NAMES,
    Trace,
    choose_dimensions,
    make_rated_corpus,
    read_traces,
    time_column,
)

_DIMENSIONS = ("arousal", "valence")


def _read_raters(path: Path) -> list[Trace]:
    cells = read_cells(path, TIME_NAMES, sheet=None, encoding=None)
    return read_traces(cells, list(cells.columns.drop(time_column(cells))), path.name)


def _read_gold_standard(path: Path) -> list[Trace]:
    lines = enumerate(map(str.strip, path.read_text("utf-8-sig").splitlines()), 1)
    rows = {number: line.split(",") for number, line in lines if line and line[0] not in "@%"}
    if {len(row) for row in rows.values()} != {3}:
        raise ValueError("its rows are not like train_3,0.04,0.1025. Copy it again.")
    return read_traces(pd.DataFrame(rows.values(), list(rows), ["name", "time", "rating"]), ["rating"], path.name)


def _read(path: Path) -> list[Trace]:
    try:
        return _read_gold_standard(path) if path.suffix == ".arff" else _read_raters(path)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def load_recola(
    path: StrPath, target: str | Sequence[str] = _DIMENSIONS, *, step: float = 0.04, fusion: str | None = None
) -> Bunch:
    """Load RECOLA (Ringeval, Sonderegger, Sauer and Lalanne, 2013): arousal and valence over time, by six raters.

    The layouts are taken from public descriptions, and this loader has not met the real corpus.

    Parameters
    ----------
    path : path
        The folder with `RECOLA-Audio-recordings` and `RECOLA-Annotation`, or AVEC 2016's with `recordings_audio` and
        `ratings_gold_standard`. AVEC's test recordings have no ratings, and are left out.
    target : str or sequence of str, default=("arousal", "valence")
    step : float, default=0.04
        The seconds between the rows of the result.
    fusion : {"mean", "confidence", "paper"}, default=None
        How each recording's raters are combined. The default is AVEC's gold standard, or else the mean.

    Returns
    -------
    corpus : Bunch
        As for `load_traces`. Each recording is a speaker. From AVEC's package, `frame` also has the column split, and
        `cv` holds the one official fold, from train to dev.
    """
    root, names = absolute(path), choose_dimensions(target, _DIMENSIONS)
    is_avec = (root / "recordings_audio").is_dir()
    if not is_avec:
        audio, rated, suffix = "RECOLA-Audio-recordings", "RECOLA-Annotation/emotional_behaviour", ".csv"
    else:
        audio = "recordings_audio"
        rated, suffix = ("ratings_individual", ".csv") if fusion else ("ratings_gold_standard", ".arff")
    tables = {name: {one.stem: one for one in (root / rated / name).glob(f"[!.]*{suffix}")} for name in names}
    if not (root / audio).is_dir() or not all(tables.values()):
        raise ValueError(
            f"{root} is not laid out as RECOLA is. Give the folder that holds {audio}, and "
            f"{listing(f'{rated}/{name}/*{suffix}' for name in names)}."
        )
    recordings = {file.stem: file for file in find_recordings(root / audio)}
    speakers = sorted({stem for found in tables.values() for stem in found})
    missing = [f"{rated}/{name}/{stem}{suffix}" for stem in speakers for name in names if stem not in tables[name]]
    if missing := missing + [f"{audio}/{stem}.wav" for stem in speakers if stem not in recordings]:
        raise ValueError(f"{root} lacks {listing(missing)}. Complete the copy, or remove those recordings' ratings.")
    if unrated := [stem for stem in recordings if stem not in speakers and not stem.startswith("test_")]:
        warnings.warn(
            f"{len(unrated)} recording(s) have no ratings, and are left out: {listing(unrated)}.", stacklevel=2
        )

    frame = pd.DataFrame({"audio": [str(recordings[stem]) for stem in speakers], "speaker": speakers})
    ratings = [{name: _read(tables[name][stem]) for name in names} for stem in speakers]
    corpus = make_rated_corpus(frame, ratings, names, step=step, fusion=fusion or "mean")
    if is_avec:
        frame["split"] = frame["speaker"].str.partition("_")[0]
        if all(map(len, fold := tuple(np.flatnonzero(frame["split"] == split) for split in ("train", "dev")))):
            corpus.cv = [fold]
    return corpus
