"""Wording that error messages share, and the parameter checks that use it."""

from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches
from numbers import Integral, Real


def listing(items: Iterable[object], most: int = 20) -> str:
    """The first few items with commas between, and how many more there are."""
    words = [str(item) for item in items]
    return ", ".join(words[:most]) + (f" and {len(words) - most} more" if len(words) > most else "")


def unknown(what: str, name: object, choices: Collection[str], *, closest: Sequence[str] = ()) -> str:
    """Say that `name` is not among `choices`, and suggest the closest."""
    closest = closest or get_close_matches(str(name), choices, n=1)
    suggestion = f" Did you mean {closest[0]!r}?" if closest else ""
    return f"Unknown {what} {name!r}.{suggestion} The choices are: {listing(choices, 40)}."


def check_choice(what: str, value: object, choices: Collection[str]) -> None:
    """Raise unless `value` is one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(unknown(what, value, choices))


def check_positive(name: str, value: object, *, whole: bool = False, or_zero: bool = False) -> None:
    """Raise unless `value` is a number above zero."""
    is_number = isinstance(value, Real) and not isinstance(value, bool) and (isinstance(value, Integral) or not whole)
    if not (is_number and (value > 0 or (or_zero and value == 0))):  # type: ignore[operator]
        kind = f"a {'whole ' if whole else ''}number {'of 0 or more' if or_zero else 'above 0'}"
        raise ValueError(f"{name} must be {kind}, but it is {value!r}.")


def check_share(name: str, value: object, *, or_zero: bool = False) -> None:
    """Raise unless `value` is a number between 0 and 1."""
    check_positive(name, value, or_zero=or_zero)
    if value >= 1:  # type: ignore[operator]
        raise ValueError(f"{name} is a share, which must be below 1, but it is {value!r}.")


def check_seconds(name: str, value: object, least: float, most: float) -> None:
    """Raise unless `value` is a time from `least` to `most`."""
    check_positive(name, value)
    if not least <= value <= most:  # type: ignore[operator]
        raise ValueError(f"{name} is {value}. Give it in seconds, from {least} to {most}.")


def check_sizes(name: str, value: object, *, fewest: int = 0) -> None:
    """Raise unless `value` lists at least `fewest` whole numbers above zero."""
    if not isinstance(value, Collection) or len(value) < fewest:
        raise ValueError(f"{name} must list a size for each layer, such as (64, 64), but it is {value!r}.")
    for size in value:
        check_positive(f"Each of {name}", size, whole=True)
