"""English submissions to VoxForge, by accent."""

import re
import warnings
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from sklearn.utils import Bunch

from sklaffect._utils.files import StrPath
from sklaffect._utils.messages import check_choice, listing
from sklaffect.datasets._corpus import make_corpus
from sklaffect.datasets._files import find_recordings

_FIELD = re.compile(r"^\W*(user ?name|gender|pronunciation dialect)[ \t]*:(.*)$", re.IGNORECASE | re.MULTILINE)
_MISSING = ("", "unknown", "please select", "other")
_ANONYMOUS = "anonymous"


def _read_form(submission: Path) -> dict[str, str]:
    """The README's fields, in lower case. Those that were left unfilled are left out."""
    readme = next(iter(sorted(submission.glob("[eE][tT][cC]/[rR][eE][aA][dD][mM][eE]*"))), None)
    text = readme.read_text("utf-8", errors="replace") if readme else ""
    fields = {
        name.lower().replace(" ", ""): " ".join(value.strip(" \t[]();.").lower().split())
        for name, value in _FIELD.findall(text)
    }
    return {name: value for name, value in fields.items() if value not in _MISSING}


def _describe(submission: Path) -> dict[str, str | None]:
    form = _read_form(submission)
    accent = form.get("pronunciationdialect", "").removesuffix(" english") or None
    speaker = form.get("username") or re.sub(r"-\d{8}.*|-[^-]*$", "", submission.name.lower())
    speaker = _ANONYMOUS if speaker.startswith(_ANONYMOUS) else speaker
    return {"label": accent, "speaker": speaker, "sex": form.get("gender"), "submission": submission.name}


def load_voxforge(path: StrPath, *, accents: Sequence[str] | None = None, anonymous: bool = False) -> Bunch:
    """Load unpacked VoxForge submissions, labelled with the accents that their speakers stated.

    The layout is taken from public descriptions, and this loader has not met the real corpus.

    Parameters
    ----------
    path : path
        A folder of submissions, each with `etc/README` and a `wav` or `flac` folder.
    accents : sequence of str, default=None
        Which to keep, such as `["american", "british", "south african"]`. The default is all that are stated.
    anonymous : bool, default=False
        Keep anonymous submissions too, each as a speaker of its own. One person may be behind several of them, and
        can then be on both sides of a split.

    Returns
    -------
    corpus : Bunch
        Its `frame` has the columns audio, label, speaker, sex and submission. A speaker is a user name, or else the
        start of the folder's name. A warning counts the submissions that are left out as anonymous or unlabelled.
    """
    files = find_recordings(path)
    if strays := [str(file) for file in files if file.parent.name.lower() not in ("wav", "flac")]:
        raise ValueError(
            f"{len(strays)} recording(s) are not where VoxForge has them, in <submission>/wav or flac: "
            f"{listing(strays, 5)}. Give the folder of unpacked submissions."
        )
    forms = {submission: _describe(submission) for submission in {file.parents[1] for file in files}}
    distinct = {(file.parents[1].name, file.stem): file for file in files}  # a clip may be there in both formats
    frame = pd.DataFrame([{"audio": str(file), **forms[file.parents[1]]} for file in distinct.values()])
    is_anonymous, is_unlabelled = frame["speaker"] == _ANONYMOUS, frame["label"].isna()
    frame.loc[is_anonymous, "speaker"] = frame["submission"]
    is_left_out = is_unlabelled | (is_anonymous & (not anonymous))
    if is_left_out.any():
        n_unlabelled, n_all = (frame["submission"][rows].nunique() for rows in (is_unlabelled, is_left_out))
        message = (
            f"{n_unlabelled} submission(s) state no accent in etc/README and {n_all - n_unlabelled} more are "
            "anonymous, so they are left out. anonymous=True keeps the latter."
        )
        if is_left_out.all():
            raise ValueError(f"Nothing in {path} can be used. {message}")
        warnings.warn(message, stacklevel=2)
    frame = frame[~is_left_out]
    if accents is not None:
        wanted = [
            name.lower().removesuffix(" english") for name in ([accents] if isinstance(accents, str) else accents)
        ]
        for name in wanted:
            check_choice("accent", name, sorted(set(frame["label"])))
        frame = frame[frame["label"].isin(wanted)]
    return make_corpus(frame.reset_index(drop=True))
