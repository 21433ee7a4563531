"""Reading timed ratings, and putting them on a recording's clock."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from sklaffect._utils.clock import count_rows
from sklaffect._utils.messages import check_choice, check_positive, listing
from sklaffect.datasets._cells import column_name, plain_digits
from sklaffect.datasets._corpus import make_corpus
from sklaffect.exceptions import AudioError
from sklaffect.io import audio_duration, object_array
from sklaffect.preprocessing import fuse_ratings
from sklaffect.preprocessing._ratings import FUSION_METHODS

TIME_NAMES = ("time", "time_s", "time_(s)", "time_[s]", "seconds", "timestamp", "frametime", "t")
_GAP = re.compile(r"(?i)|n/?a|nan|null|none|[-?.]|#n/a")
_SLACK = 0.5  # seconds by which a trace may end before or after its recording, beyond the time between its rows
_LONGEST_BRIDGED = 1.0


class Trace(NamedTuple):
    """One rater's `values` at rising `times`, in seconds, and where they came from."""

    times: np.ndarray
    values: np.ndarray
    source: str


Ratings = dict[str, list[Trace]]  # one recording's raters, for each dimension


def choose_dimensions(target: str | Sequence[str], known: Collection[str]) -> list[str]:
    """The names in `target`, which is a list or has commas between them."""
    names = [column_name(name) for name in (target.split(",") if isinstance(target, str) else target)]
    for name in names or [""]:
        check_choice("target", name, known)
    return names


def to_numbers(cells: pd.Series) -> np.ndarray:
    """A column of text, with a decimal point or comma, as floats. A blank or the like of `NA` is NaN."""
    codes, texts = pd.factorize(cells.to_numpy())
    numbers = pd.to_numeric([plain_digits(text).replace(",", ".") for text in texts], errors="coerce")
    if wrong := [code for code in np.flatnonzero(~np.isfinite(numbers)) if not _GAP.fullmatch(texts[code])]:
        raise ValueError(
            f"{cells.name!r} has {texts[wrong[0]]!r}, which is not a number, in rows "
            f"{listing(cells.index[np.isin(codes, wrong)], 10)}. Give times in seconds, and leave a gap blank."
        )
    return numbers.astype(float)[codes]


def time_column(cells: pd.DataFrame) -> str:
    """The name of the column of times."""
    if not (found := [name for name in TIME_NAMES if name in cells]):
        raise ValueError(f"it has no column 'time', only {listing(map(repr, cells))}. Add one, in seconds.")
    return found[0]


def read_traces(cells: pd.DataFrame, columns: Sequence[str], source: str) -> list[Trace]:
    """The trace in each of a table's `columns`."""
    times = to_numbers(cells[time_column(cells)])
    if len(rows := cells.index[np.isnan(times) | (times < 0)]):
        raise ValueError(f"the time is missing or negative in rows {listing(rows)}. Fill in or remove them.")
    if len(rows := cells.index[pd.Series(times).duplicated(keep=False)]):
        raise ValueError(
            f"times occur more than once, in rows {listing(rows, 10)}. Give the times more decimals, or, if these are "
            "several raters, name them in a column 'rater'."
        )
    order = times.argsort()
    return [Trace(times[order], to_numbers(cells[name])[order], source) for name in columns]


def _spacing(trace: Trace) -> float:
    return float(np.median(np.diff(trace.times))) if len(trace.times) > 1 else 0.0


def _on_clock(trace: Trace, clock: np.ndarray) -> np.ndarray:
    """Straight lines between ratings. There is a gap outside them, beside a NaN, and where rows are far apart."""
    times, clock = trace.times.round(6), clock.round(6)
    is_far = np.diff(times) > max(_LONGEST_BRIDGED, 1.5 * _spacing(trace)) + 1e-6
    places = np.flatnonzero(is_far) + 1
    times, values = np.insert(times, places, times[places] - 1e-7), np.insert(trace.values, places, np.nan)
    return np.interp(clock, times, values, left=np.nan, right=np.nan)


def _fuse(traces: list[Trace], clock: np.ndarray, fusion: str) -> np.ndarray:
    table = np.array([_on_clock(trace, clock) for trace in traces]).reshape(-1, len(clock)).T
    return np.full(len(clock), np.nan) if np.isnan(table).all() else fuse_ratings(table, fusion).consensus


def _mismatch(ratings: Ratings, audio: str, duration: float, *, may_end_early: bool) -> str | None:
    """What is wrong with the length of a recording's traces. One rater may stop early if another goes on."""
    last = max((trace for traces in ratings.values() for trace in traces), key=lambda trace: trace.times[-1])
    excess, slack = last.times[-1] - duration, _SLACK + min(_spacing(last), duration / 4)
    if excess > (max(slack, duration) if may_end_early else slack) or (excess < -slack and not may_end_early):
        return f"{last.source} ends at {last.times[-1]:g} s, and {Path(audio).name} lasts {duration:g} s"
    return None


def make_rated_corpus(
    frame: pd.DataFrame,
    ratings: list[Ratings],
    names: list[str],
    *,
    groups: str | None = "speaker",
    step: float,
    fusion: str,
    may_end_early: bool = False,
) -> Bunch:
    """A corpus whose `target` has a trace for each row of `frame`, with a column for each of several `names`."""
    check_positive("step", step)
    check_choice("fusion", fusion, FUSION_METHODS)
    traces, unreadable, mismatches = [], [], []
    for audio, rated in zip(frame["audio"], ratings, strict=True):
        try:
            duration = audio_duration(audio)
        except AudioError as error:
            unreadable += error.problems
            continue
        mismatches.append(_mismatch(rated, audio, duration, may_end_early=may_end_early))
        clock = np.arange(count_rows(duration, step)) * step
        columns = [_fuse(rated.get(name, []), clock, fusion) for name in names]
        traces.append(np.column_stack(columns) if len(names) > 1 else columns[0])
    if unreadable:
        raise AudioError(unreadable)
    if any(mismatches):
        raise ValueError(
            f"Some ratings don't match their recordings: {listing(filter(None, mismatches), 10)}. Give times in "
            "seconds. Where the end is unrated, add a row at the last second with its ratings blank."
        )
    corpus = make_corpus(frame, target=None, groups=groups)
    corpus.update(target=object_array(traces), target_names=names, step=step)
    return corpus
