"""The predict command's work, for recordings."""

from collections.abc import Iterator
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import sklaffect
from sklaffect._utils.estimators import media_of, predicts_traces, set_params, working_rate
from sklaffect.cli._faces import predict_faces
from sklaffect.cli._inputs import find_silent, gather_files, in_terminal, model_input
from sklaffect.cli._labels import Row, label_rows
from sklaffect.cli._outputs import check_output, write_table
from sklaffect.cli._traces import check_plot, write_plot, write_traces
from sklaffect.io import is_silent, load_audio

_SECONDS_AT_ONCE = 1200  # of windows

Sources = Iterator[tuple[str, bool, Any]]  # each path, whether it is silent, and its speaker


def predict(
    model_file: Path,
    recordings: tuple[Path, ...],
    output: Path | None,
    plot: Path | None,
    window: float | None,
    step: float | None,
    trust: tuple[str, ...],
    settings: dict[str, Any],
    jobs: int | None,
) -> None:
    model = set_params(sklaffect.load(model_file, trust), settings)
    sees = media_of(model) == "image"
    files = gather_files(recordings, "visual" if sees else "audio")
    paths, speakers = files["path"].tolist(), files.get("speaker")
    check_output(output, [model_file, *recordings, *paths])
    if window is not None and (sees or predicts_traces(model)):
        raise ValueError("--window is for a model that gives one label to a recording. Leave it out.")
    if step is not None and window is None and not sees:
        raise ValueError("--step is the time between windows, or a video's frames. Give --window too, or leave it out.")
    if sees:
        predict_faces(model, paths, step, output, plot, [model_file, *recordings])
        return
    check_plot(plot, model, paths, [model_file, *recordings])
    silent = find_silent(paths)
    if predicts_traces(model):
        with in_terminal(model, jobs):
            traces = model.predict(model_input([model], paths, speakers))
        _write_traces(model, paths, silent, traces, output, plot)
        return
    sources = zip(paths, silent, repeat(None) if speakers is None else speakers, strict=False)
    if window is None:
        rows, at_once = _whole(sources), len(paths)
    else:
        rows = _windows(sources, window, step or window, working_rate(model)[0])
        at_once = max(int(_SECONDS_AT_ONCE / window), 1)
    with in_terminal(model, jobs):
        labelled = label_rows(model, rows, at_once)
    write_table(*labelled, output)


def _whole(sources: Sources) -> Iterator[Row]:
    for path, silent, speaker in sources:
        yield Row({"path": path}, None if silent else path, "silence" * silent, speaker)


def _windows(sources: Sources, window: float, step: float, rate: int) -> Iterator[Row]:
    """Windows every `step`. The last one ends with the recording, so that none is a scrap."""
    for path, _, speaker in sources:
        waveform = load_audio(path, rate)
        size = min(round(window * rate), len(waveform))
        for start in [*np.arange(0, len(waveform) - size - 0.5, step * rate).round().astype(int), len(waveform) - size]:
            silent = is_silent(piece := path if size == len(waveform) else (waveform[start : start + size], rate))
            cells = {"path": path, "start": round(start / rate, 3), "end": round((start + size) / rate, 3)}
            yield Row(cells, None if silent else piece, "silence" * silent, speaker)


def _write_traces(
    model: Any, paths: list[str], silent: list[bool], traces: Any, output: Path | None, plot: Path | None
) -> None:
    traces = [
        np.full_like(trace, np.nan) if is_blank else trace for trace, is_blank in zip(traces, silent, strict=True)
    ]
    table = pd.DataFrame({"path": paths, "note": np.where(silent, "silence", "")}, dtype=object)
    write_traces(model, table, {"": traces}, output)
    if plot is not None:
        write_plot(model, traces[0], Path(paths[0]).name + (" (silence)" if silent[0] else ""), plot)
