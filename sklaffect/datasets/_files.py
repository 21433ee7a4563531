"""Finding the recordings or pictures in a folder."""

import os
import re
from pathlib import Path

from sklaffect._utils.files import StrPath
from sklaffect._utils.messages import check_choice, listing
from sklaffect.io import AUDIO_EXTENSIONS, IMAGE_EXTENSIONS, VIDEO_EXTENSIONS, has_audio, is_video

_SYSTEM_NAMES = ("__MACOSX", "__pycache__", "$RECYCLE.BIN", "@eaDir", "System Volume Information")
# Copies and leftovers can hold audio, and the others are too common to be worth opening.
_SKIPPED_EXTENSIONS = IMAGE_EXTENSIONS.union(
    (".bak", ".csv", ".db", ".ini", ".json", ".md", ".npy", ".part", ".pdf", ".tmp", ".txt", ".zip")
)
_WANTED = {
    "audio": "recordings in {}. Give a folder with sound files, such as WAV or MP3.",
    "image": "pictures in {}. Give a folder with files such as JPEG or PNG.",
    "visual": "pictures or videos in {}. Give a folder with files such as JPEG or MP4.",
}


def absolute(path: StrPath) -> Path:
    """`path` from the root, so that it means the same in a worker with another working directory."""
    full = Path(path).expanduser().absolute()
    if ".." not in full.parts:
        return full
    # A file that is a link keeps its own name.
    return full.resolve() if full.is_dir() else full.parent.resolve() / full.name


def _is_visible(name: str) -> bool:
    return not name.startswith(".") and not name.endswith("~") and name not in _SYSTEM_NAMES


def _is_wanted(path: Path, media: str) -> bool:
    extension = path.suffix.lower()
    may_be_media = extension not in _SKIPPED_EXTENSIONS
    if media == "audio":
        return extension in AUDIO_EXTENSIONS or (may_be_media and path.is_file() and has_audio(path))
    return extension in IMAGE_EXTENSIONS or (media == "visual" and may_be_media and path.is_file() and is_video(path))


def _raise(error: OSError) -> None:
    raise error


def _visible_files(folder: StrPath) -> list[Path]:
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
        found += (Path(parent, name) for name in names if _is_visible(name))
    return found


def media_in(folder: StrPath, media: str) -> str:
    """What to load. "auto" is "image" where there is no sound file, and pictures outnumber any videos."""
    check_choice("media", media, ("auto", "audio", "image"))
    if media != "auto":
        return media
    extensions = [file.suffix.lower() for file in _visible_files(folder)]
    n_pictures, n_videos = (sum(map(kind.__contains__, extensions)) for kind in (IMAGE_EXTENSIONS, VIDEO_EXTENSIONS))
    return (
        "image" if n_pictures > n_videos and (AUDIO_EXTENSIONS - VIDEO_EXTENSIONS).isdisjoint(extensions) else "audio"
    )


def find_recordings(folder: StrPath, media: str = "audio") -> list[Path]:
    """The absolute paths at any depth in `folder`, sorted, of at least one "audio", "image" or "visual" file."""
    if not (found := [file for file in _visible_files(folder) if _is_wanted(file, media)]):
        raise ValueError(f"There are no {_WANTED[media].format(absolute(folder))}")
    return sorted(found)


def match_recordings(
    folder: StrPath, pattern: str, corpus: str, example: str, media: str = "audio"
) -> list[dict[str, str]]:
    """Each file's path, under `media`, and the named groups of `pattern`, which every file's stem must match.

    Files that agree in every group are copies of one recording, and only the first is kept.
    """
    matches = {path: re.fullmatch(pattern, path.stem) for path in find_recordings(folder, media)}
    if strangers := [path.relative_to(absolute(folder)) for path, match in matches.items() if match is None]:
        raise ValueError(
            f"{len(strangers)} file(s) in {folder} are not named as {corpus}'s are, like {example}: "
            f"{listing(strangers, 5)}. Give {corpus}'s own folder, or move these out of it."
        )
    rows: dict[tuple[str, ...], dict[str, str]] = {}
    for path, match in matches.items():
        assert match is not None
        rows.setdefault(match.groups(), {media: str(path), **match.groupdict()})
    return list(rows.values())
