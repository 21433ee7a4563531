"""The predict command's work, for recordings."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import sklaffect
from sklaffect._utils.estimators import media_of, predicts_traces, set_params, working_rate
from sklaffect.cli._faces import predict_faces
from sklaffect.cli._inputs import gather_files, in_terminal, model_input
from sklaffect.cli._labels import Row, label_rows
from sklaffect.cli._outputs import check_output, write_table
from sklaffect.cli._traces import check_plot, write_plot, write_traces
from sklaffect.exceptions import AudioError
from sklaffect.io import is_silent, load_audio

_SECONDS_AT_ONCE = 1200  # of windows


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
    with in_terminal(model, jobs):
        if predicts_traces(model):
            traces = model.predict(model_input([model], paths, speakers))
        elif window is None:
            labelled = label_rows(model, _whole(paths, speakers), len(paths))
        else:
            rows = _windows(paths, speakers, window, step or window, working_rate(model)[0])
            labelled = label_rows(model, rows, max(int(_SECONDS_AT_ONCE / window), 1))
    if predicts_traces(model):
        _write_traces(model, paths, traces, output, plot)
    else:
        write_table(*labelled, output)


def _each(paths: list[str], speakers: Any, read: Any) -> Iterator[tuple[str, Any, Any]]:
    """Each path and speaker, with what `read` gives. All the files that can't be read are reported together."""
    problems = []
    for row, path in enumerate(paths):
        try:
            yield path, None if speakers is None else speakers[row], read(path)
        except AudioError as error:
            problems += error.problems
    if problems:
        raise AudioError(problems)


def _whole(paths: list[str], speakers: Any) -> Iterator[Row]:
    for path, speaker, silent in _each(paths, speakers, is_silent):
        yield Row({"path": path}, None if silent else path, "silence" * silent, speaker)


def _windows(paths: list[str], speakers: Any, window: float, step: float, rate: int) -> Iterator[Row]:
    """Windows every `step`. The last one ends with the recording, so that none is a scrap."""
    for path, speaker, waveform in _each(paths, speakers, lambda path: load_audio(path, rate)):
        size = min(round(window * rate), len(waveform))
        for start in [*np.arange(0, len(waveform) - size - 0.5, step * rate).round().astype(int), len(waveform) - size]:
            silent = is_silent(piece := (waveform[start : start + size], rate))
            cells = {"path": path, "start": round(start / rate, 3), "end": round((start + size) / rate, 3)}
            yield Row(cells, None if silent else piece, "silence" * silent, speaker)


def _write_traces(model: Any, paths: list[str], traces: Any, output: Path | None, plot: Path | None) -> None:
    silent = [is_silent(path) for path in paths]
    traces = [
        np.full_like(trace, np.nan) if is_blank else trace for trace, is_blank in zip(traces, silent, strict=True)
    ]
    table = pd.DataFrame({"path": paths, "note": np.where(silent, "silence", "")}, dtype=object)
    write_traces(model, table, {"": traces}, output)
    if plot is not None:
        write_plot(model, traces[0], Path(paths[0]).name + (" (silence)" if silent[0] else ""), plot)
