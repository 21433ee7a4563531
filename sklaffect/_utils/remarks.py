"""What is wrong with a recording that can still be used, carried from deep in a worker to one warning."""

import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from sklaffect._utils.messages import listing
from sklaffect.exceptions import RecordingWarning

Remarks = dict[type[RecordingWarning], str]  # each kind that applies, with any detail

_LIBRARIES = ("sklaffect", "sklearn", "joblib", "contextlib")

# `warnings.catch_warnings` is shared by all threads, and this is not.
_current: ContextVar[Remarks | None] = ContextVar("remarks", default=None)


def remark(kind: type[RecordingWarning], detail: str = "") -> None:
    """Note something about the recording that is being read. The first detail of each kind is kept."""
    if (remarks := _current.get()) is not None:
        remarks.setdefault(kind, detail)


@contextmanager
def collect_remarks() -> Iterator[Remarks]:
    """Give the remarks that are made within, and hide them from any collector outside."""
    remarks: Remarks = {}
    token = _current.set(remarks)
    try:
        yield remarks
    finally:
        _current.reset(token)


def _users_level() -> int:
    """The `stacklevel` of the nearest caller outside the libraries that lead here."""
    frame, level = sys._getframe(1), 1
    while frame.f_back is not None and frame.f_globals.get("__name__", "").partition(".")[0] in _LIBRARIES:
        frame, level = frame.f_back, level + 1
    return level


def warn_of(remarked: Iterable[tuple[int, str, Remarks]]) -> None:
    """Warn once for each kind of remark, with the rows and names of the recordings that have it."""
    found: dict[type[RecordingWarning], dict[int, str]] = {}
    for row, name, remarks in remarked:
        for kind, detail in remarks.items():
            found.setdefault(kind, {})[row] = f"{name} ({detail})" if detail else name
    for kind, names in found.items():
        warning = kind(kind.template.format(listing(names.values())))
        warning.rows = list(names)
        warnings.warn(warning, stacklevel=_users_level())
