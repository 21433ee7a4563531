"""Finding the recordings in a folder."""

import os
import re
from pathlib import Path

from sklaffect._utils.files import StrPath
from sklaffect._utils.messages import listing
from sklaffect.io import AUDIO_EXTENSIONS, has_audio

_SYSTEM_NAMES = ("__MACOSX", "__pycache__", "$RECYCLE.BIN", "@eaDir", "System Volume Information")
# Copies and leftovers can hold audio, and the others are too common to be worth opening.
_SKIPPED_EXTENSIONS = frozenset(
    {".bak", ".csv", ".db", ".ini", ".jpg", ".json", ".md", ".npy", ".part", ".pdf", ".png", ".tmp", ".txt", ".zip"}
)


def absolute(path: StrPath) -> Path:
    """`path` from the root, so that it means the same in a worker with another working directory."""
    full = Path(path).expanduser().absolute()
    if ".." not in full.parts:
        return full
    # A file that is a link keeps its own name.
    return full.resolve() if full.is_dir() else full.parent.resolve() / full.name


def _is_visible(name: str) -> bool:
    return not name.startswith(".") and not name.endswith("~") and name not in _SYSTEM_NAMES


def _is_recording(path: Path) -> bool:
    extension = path.suffix.lower()
    return extension in AUDIO_EXTENSIONS or (
        extension not in _SKIPPED_EXTENSIONS and path.is_file() and has_audio(path)
    )


def _raise(error: OSError) -> None:
    raise error


def find_recordings(folder: StrPath) -> list[Path]:
    """The absolute paths of the recordings at any depth in `folder`, sorted. There is at least one."""
    root = absolute(folder)
    if not root.is_dir():
        raise FileNotFoundError(f"There is no folder {root}. Check the path.")
    found: list[Path] = []
    visited = set()
    for parent, folders, names in os.walk(root, onerror=_raise, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:  # a link to a folder that is already in
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(filter(_is_visible, folders))
        found += filter(_is_recording, (Path(parent, name) for name in names if _is_visible(name)))
    if not found:
        raise ValueError(f"There are no recordings in {root}. Give a folder with sound files, such as WAV or MP3.")
    return sorted(found)


def match_recordings(folder: StrPath, pattern: str, corpus: str, example: str) -> list[dict[str, str]]:
    """Each recording's `audio` path and the named groups of `pattern`, which every file's stem must match.

    Files that agree in every group are copies of one recording, and only the first is kept.
    """
    matches = {path: re.fullmatch(pattern, path.stem) for path in find_recordings(folder)}
    if strangers := [path.relative_to(absolute(folder)) for path, match in matches.items() if match is None]:
        raise ValueError(
            f"{len(strangers)} recording(s) in {folder} are not named as {corpus}'s are, like {example}: "
            f"{listing(strangers, 5)}. Give {corpus}'s own folder, or move these out of it."
        )
    rows: dict[tuple[str, ...], dict[str, str]] = {}
    for path, match in matches.items():
        assert match is not None
        rows.setdefault(match.groups(), {"audio": str(path), **match.groupdict()})
    return list(rows.values())
