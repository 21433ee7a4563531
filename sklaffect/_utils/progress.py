"""Progress bars."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress(items: Iterable[T], *, total: int, label: str, unit: str, show: bool) -> Iterable[T]:
    """Pass `items` through. With `show`, draw a bar on standard error once they have taken a second."""
    return tqdm(items, total=total, desc=label, unit=unit, delay=1, leave=False) if show else items
