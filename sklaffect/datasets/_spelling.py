"""Catching one label or speaker that is spelt in two ways."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from sklaffect._utils.messages import listing


def check_spelling(what: str, names: Sequence[str], places: Sequence[object], place_word: str) -> None:
    """Raise if two `names` differ only by case, width, leading zeros or a final stop, and give the `places` of each."""
    found: dict[str, list[object]] = defaultdict(list)
    for name, place in zip(names, places, strict=True):
        found[name].append(place)
    spellings = defaultdict(list)
    for name in found:
        spellings[re.sub(r"^0+(?=\d+$)|\.$", "", unicodedata.normalize("NFKC", name)).casefold()].append(name)
    clashes = [
        " and ".join(f"{name!r} ({place_word} {listing(found[name], 10)})" for name in alike)
        for alike in spellings.values()
        if len(alike) > 1
    ]
    if clashes:
        raise ValueError(
            f"Some {what} differ only by case or a like detail: {listing(clashes, 10)}. Spell each one way, or "
            "give them clearly different names."
        )
