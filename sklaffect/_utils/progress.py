"""Progress bars."""

import sys
from collections.abc import Iterable

from tqdm import tqdm


def progress[T](items: Iterable[T], *, total: int | None, label: str, unit: str, show: bool) -> Iterable[T]:
    """Pass `items` through. With `show`, draw a bar on standard error once they have taken a second."""
    interval = 0.1 if sys.stderr.isatty() else 2  # a log keeps every redrawing
    return (
        tqdm(items, total=total, desc=label, unit=unit, delay=1, mininterval=interval, leave=False) if show else items
    )
