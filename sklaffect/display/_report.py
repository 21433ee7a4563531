"""An evaluation as one self-contained page."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from sklaffect._utils.files import StrPath, atomic_write
from sklaffect.display._html import page, picture, table, tag
from sklaffect.display._timeline import TimelineDisplay
from sklaffect.io import as_traces
from sklaffect.model_selection import Comparison, ContinuousEvaluation, Evaluation, Result

_MOST_ERRORS, _MOST_ROWS, _MOST_CLASSES = 20, 1000, 60


def write_report(result: Result | Comparison, path: StrPath, *, title: str = "Evaluation", command: str = "") -> None:
    """Write what `evaluate` found as an HTML page, which needs no other file and no network.

    It has the scores with their intervals, the confusion matrix or timelines, each speaker's scores, the worst errors,
    the training curves, and the settings and versions. It names files and speakers, and holds no recording.

    Parameters
    ----------
    result : what `evaluate` gave
    path : path
    title : str, default="Evaluation"
    command : str, default=""
        How the evaluation was run, to be shown with it.
    """
    parts = [tag("pre", command)] if command else []
    if isinstance(result, Comparison):
        note = "All on the same folds. The gain is over the first, and low and high bound 95% intervals."
        parts += [tag("p", note), table(result.scores)]
        for name, one in result.results.items():
            parts += [tag("h2", name), *_sections(one)]
    elif isinstance(result, Result):
        parts += _sections(result)
    else:
        raise ValueError(f"result is a {type(result).__name__}. Give what evaluate returns.")
    with atomic_write(path) as file:
        file.write(page(title, parts).encode(errors="replace"))


def _sections(result: Result) -> Iterator[str]:
    (what, speakers), scores, tables = result._summary()
    yield tag("p", what) + tag("p", speakers, "warning" if result.leak else "")
    yield tag("h3", f"Scores, with 95% intervals over {scores.index.name}")
    yield table(scores.set_axis(["value", "low", "high"], axis=1).rename_axis(None))
    for heading, frame in (tables | result._more_tables()).items():
        if frame is not None:
            yield tag("h3", heading)
            shown = frame.iloc[:_MOST_ROWS]
            if is_confusion := heading.startswith("Confusion"):
                shown = frame.iloc[:_MOST_CLASSES, :_MOST_CLASSES]
            yield table(shown, shaded=is_confusion)
            if len(shown) < len(frame):
                yield tag("p", f"These are the first {len(shown)} of {len(frame)}.")
    if isinstance(result, Evaluation):
        yield from _wrong_labels(result)
    elif isinstance(result, ContinuousEvaluation):
        yield from _wrong_ratings(result)
    if result.curves is not None:
        yield tag("h3", "Training curves, one for each fold") + picture(_curves(result.curves), "Loss by epoch")
    yield tag("h3", "To repeat it")
    for heading, values in result.settings.items():
        if values:
            listed = table(pd.Series(values, name="value").to_frame())
            opening = "<details>" if heading == "parameters" else "<details open>"
            yield f"{opening}{tag('summary', heading.capitalize())}{listed}</details>"


def _named(rows: pd.DataFrame, result: Result) -> pd.DataFrame:
    return rows.set_axis(pd.Index(result.names[rows.index], name="input"))


def _wrong_labels(result: Evaluation) -> Iterator[str]:
    rows = result.predictions.drop(columns="fold")
    if result.probabilities is not None:
        rows["probability"] = result.probabilities.max(axis=1).to_numpy()
        rows = rows.sort_values("probability", ascending=False, kind="stable")
    wrong = rows[rows["label"] != rows["predicted"]]
    yield tag("h3", "The worst errors")
    order = "first" if result.probabilities is None else "most confident"
    yield tag("p", f"The {order} {min(len(wrong), _MOST_ERRORS)} of {len(wrong)}." if len(wrong) else "There are none.")
    if len(wrong):
        yield table(_named(wrong[:_MOST_ERRORS], result))


def _wrong_ratings(result: ContinuousEvaluation) -> Iterator[str]:
    rows = result.predictions.drop(columns="fold")
    rated, predicted = rows["rated"].tolist(), rows["predicted"].tolist()
    if result.step is not None:
        predicted = list(as_traces(predicted))
        rated = list(as_traces(rated, [len(trace) for trace in predicted]))
    squares = (np.square(np.subtract(*pair)).ravel() for pair in zip(rated, predicted, strict=True))
    rows["rmse"] = [np.sqrt(pd.Series(one).mean()) for one in squares]
    order = np.argsort(-rows["rmse"].to_numpy(), kind="stable")[: rows["rmse"].count()]
    shown = rows if result.step is None else rows.drop(columns=["rated", "predicted"])
    yield tag("h3", "The worst errors") + table(_named(shown.iloc[order[:_MOST_ERRORS]], result))
    if result.step is None:
        return
    yield tag("h3", "Timelines")
    names = [str(name) for name in result.per_dimension.index]
    ranks = {len(order) // 2: "Middling", len(order) - 1: "Best", 0: "Worst"}
    for row, rank in ((order[place], ranks[place]) for place in sorted(ranks)):
        figure = _figure(0.8 + 1.6 * len(names))
        heading = f"{rank}: {PurePath(result.names[rows.index[row]]).name}"
        shown = TimelineDisplay(rated[row], predicted[row], step=result.step, target_names=names)
        shown.plot(figure.subplots(len(names), sharex=True), title=heading)
        yield picture(figure, heading)


def _figure(height: float) -> Any:
    from matplotlib.figure import Figure

    return Figure((10, height), layout="constrained")


def _curves(curves: pd.DataFrame) -> Any:
    figure = _figure(3)
    panel = figure.subplots(subplot_kw={"xlabel": "epoch", "ylabel": "loss"})
    for number, (_, fold) in enumerate(curves.groupby("fold")):
        for colour, (column, label) in enumerate({"train_loss": "training", "valid_loss": "held out"}.items()):
            if column in fold:
                style = {"color": f"C{colour}", "linewidth": 1, "marker": "." if len(fold) < 20 else None}
                panel.plot(fold["epoch"], fold[column], label=None if number else label, **style)
    panel.xaxis.get_major_locator().set_params(integer=True)
    panel.grid(alpha=0.3)
    panel.legend(frameon=False)
    return figure
