"""A corpus with one folder for each class."""

import re
import unicodedata

import pandas as pd
from sklearn.utils import Bunch

from sklaffect._utils.files import StrPath
from sklaffect._utils.messages import listing
from sklaffect.datasets._corpus import make_corpus
from sklaffect.datasets._files import absolute, find_recordings, media_in
from sklaffect.datasets._spelling import check_spelling


def load_folder(path: StrPath, *, groups: str | None = None, media: str = "auto") -> Bunch:
    """Load a folder that has a subfolder for each class, with recordings or pictures at any depth in it.

    Documents, hidden files and system files are ignored.

    Parameters
    ----------
    path : path
    groups : str, default=None
        A regular expression that finds the speaker in a recording's path below its class folder: its first group, or
        else its whole match. `"^[^_]+"` reads `sad/s01_take2.wav`, and `"^[^/]+"` reads `sad/s01/take2.wav`. Without
        speakers, no score is speaker-independent.
    media : {"auto", "audio", "image"}, default="auto"
        Which files to load. "auto" takes the pictures where there is no sound file, and they outnumber any videos.

    Returns
    -------
    corpus : Bunch
        Its `frame` has the columns audio or image, label and, with `groups`, speaker.
    """
    files, root = find_recordings(path, media := media_in(path, media)), absolute(path)
    names = [unicodedata.normalize("NFC", file.relative_to(root).as_posix()) for file in files]
    if loose := [name for name in names if "/" not in name]:
        raise ValueError(
            f"{len(loose)} file(s) in {root} are in no class folder: {listing(loose, 5)}. Move each into a "
            "subfolder named after its label, or list the labels in a table and load that."
        )
    labels, below = zip(*(name.split("/", 1) for name in names), strict=True)
    frame = pd.DataFrame({media: map(str, files), "label": [label.strip() for label in labels]})
    check_spelling("class folders", frame["label"].tolist(), names, "in")
    if groups is None:
        return make_corpus(frame, groups=None)

    try:
        pattern = re.compile(groups)
    except re.error as error:
        raise ValueError(
            f"groups must be a regular expression, such as '^[^_]+', and {groups!r} has {error}."
        ) from None
    speakers = [match[min(pattern.groups, 1)] if (match := pattern.search(name)) else "" for name in below]
    if unmatched := [name for name, speaker in zip(below, speakers, strict=True) if not speaker]:
        raise ValueError(
            f"groups={groups!r} finds no speaker in {listing(unmatched, 5)}. Give a regular expression that matches "
            "the speaker in every name, such as '^[^_]+' for the part before the first underscore."
        )
    check_spelling("speakers", speakers, names, "in")
    return make_corpus(frame.assign(speaker=speakers))
