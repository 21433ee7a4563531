"""Writing traces as tables and plots."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sklaffect._utils.estimators import last_step, predicts_traces
from sklaffect._utils.files import atomic_write
from sklaffect._utils.messages import check_choice
from sklaffect.cli._outputs import check_output, write_table
from sklaffect.display import TimelineDisplay
from sklaffect.io import as_traces


def write_traces(model: Any, text: pd.DataFrame, traces: Mapping[str, Any], output: Path | None) -> None:
    """A row for each frame, with its `text`, its time, and each of `traces` under that prefix."""
    network, lengths = last_step(model), [len(trace) for trace in [*traces.values()][-1]]
    columns = {"time": (np.concatenate([np.arange(length) for length in lengths]) * network.step).round(6)}
    for prefix, one_kind in traces.items():
        values = np.concatenate(as_traces(one_kind, lengths)).T
        names = [f"dimension_{k}" for k in range(len(values))] if network.target_names is None else network.target_names
        columns |= {f"{prefix}{name}": column for name, column in zip(names, values, strict=True)}
    write_table(text, pd.DataFrame(columns), output)


def check_plot(plot: Path | None, model: Any, recordings: Sequence[str], inputs: Sequence[Path]) -> None:
    """Raise, before any long work, if a plot is asked for and can't be made."""
    if plot is None:
        return
    if not predicts_traces(model) or len(recordings) != 1:
        raise ValueError("--plot draws one recording, with a model of emotion over time. Give both, or leave it out.")
    check_choice("kind of picture", plot.suffix.lower(), (".png", ".svg", ".pdf"))
    check_output(plot, [*inputs, *recordings], is_table=False)


def write_plot(model: Any, trace: np.ndarray, title: str, plot: Path) -> None:
    """Save one recording's timeline."""
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    network = last_step(model)
    shown = TimelineDisplay.from_predictions(
        None, trace, step=network.step, target_names=network.target_names, title=title
    )
    with atomic_write(plot) as file:
        shown.figure_.savefig(file, format=plot.suffix[1:].lower())
    pyplot.close(shown.figure_)
