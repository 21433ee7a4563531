"""The predict command's work, for recordings."""

import warnings
from collections.abc import Iterator
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

import sklaffect
from sklaffect._utils.estimators import last_step, media_of, parts, predicts_traces, set_params, working_rate
from sklaffect.cli._faces import predict_faces
from sklaffect.cli._inputs import find_silent, gather_files, in_terminal, model_input, rows_without_speech
from sklaffect.cli._labels import NO_SPEECH, SILENCE, Row, label_rows
from sklaffect.cli._outputs import check_output, write_table
from sklaffect.cli._traces import check_plot, write_plot, write_traces
from sklaffect.exceptions import DamagedFileWarning
from sklaffect.io import is_silent, load_audio
from sklaffect.preprocessing import SpeechDetector

_SECONDS_AT_ONCE = 1200  # of windows
_PAUSE, _NEAR = 5.0, 1.0  # seconds. A trace goes on through such a pause, and this far around the speech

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
        with in_terminal(model, jobs), rows_without_speech():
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
        yield Row({"path": path}, None if silent else path, SILENCE * silent, speaker)


def _windows(sources: Sources, window: float, step: float, rate: int) -> Iterator[Row]:
    """Windows every `step`. The last one ends with the recording, so that none is a scrap."""
    for path, _, speaker in sources:
        waveform = load_audio(path, rate)
        size = min(round(window * rate), len(waveform))
        for start in [*np.arange(0, len(waveform) - size - 0.5, step * rate).round().astype(int), len(waveform) - size]:
            silent = is_silent(piece := path if size == len(waveform) else (waveform[start : start + size], rate))
            cells = {"path": path, "start": round(start / rate, 3), "end": round((start + size) / rate, 3)}
            yield Row(cells, None if silent else piece, SILENCE * silent, speaker)


def _trace_notes(model: Any, path: str, is_silent: bool, n_rows: int) -> np.ndarray:
    """Each row's note, which is empty near speech, and for a model that doesn't look for any."""
    detector = next((part for part in parts(model).values() if isinstance(part, SpeechDetector)), None)
    if is_silent or detector is None:
        return np.full(n_rows, SILENCE * is_silent, object)
    notes, network = np.full(n_rows, NO_SPEECH, object), last_step(model)
    step, delay = network.step, getattr(network, "delay_", 0)
    with warnings.catch_warnings(action="ignore", category=DamagedFileWarning):  # the model has said so
        stretches = clone(detector).set_params(max_pause=_PAUSE, max_duration=np.inf).find_speech(path)
    for start, end in stretches:
        notes[max(round((start - _NEAR) / step), 0) : round((end + delay + _NEAR) / step) + 1] = ""
    return notes


def _write_traces(
    model: Any, paths: list[str], silent: list[bool], traces: Any, output: Path | None, plot: Path | None
) -> None:
    notes = [_trace_notes(model, *source) for source in zip(paths, silent, map(len, traces), strict=True)]
    for trace, of_rows in zip(traces, notes, strict=True):
        trace[of_rows != ""] = np.nan
    table = pd.DataFrame(
        {"path": np.array(paths, object).repeat([len(trace) for trace in traces]), "note": np.concatenate(notes)}
    )
    write_traces(model, table.astype(object), {"": traces}, output)
    if plot is not None:
        reason = f" ({notes[0][0]})" if all(notes[0]) else ""
        write_plot(model, traces[0], Path(paths[0]).name + reason, plot)
