"""The Interactive Emotional Dyadic Motion Capture database."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.utils import Bunch

from sklaffect._utils.files import StrPath
from sklaffect._utils.messages import listing
from sklaffect.datasets._corpus import make_corpus
from sklaffect.datasets._files import absolute, find_recordings
from sklaffect.datasets._ratings import choose_dimensions

_DIMENSIONS = ("valence", "activation", "dominance")
_FOUR_CLASSES = {"ang": "angry", "hap": "happy", "exc": "happy", "neu": "neutral", "sad": "sad"}
_LINE = re.compile(
    r"\[[\d.]+ - [\d.]+\]\s+(?P<utterance>(?P<session>Ses\d\d)[FM]_(?P<style>impro|script)\w+_(?P<sex>[FM])\w+)\s+"
    r"(?P<code>[a-z]{3})\s+\[(?P<valence>[\d.]+), *(?P<activation>[\d.]+), *(?P<dominance>[\d.]+)\]"
)


def _read(path: Path) -> list[dict[str, Any]]:
    lines = enumerate(path.read_text("utf-8-sig", errors="replace").splitlines(), 1)
    matches = {number: _LINE.fullmatch(line.strip()) for number, line in lines if line.startswith("[")}
    if wrong := [number for number, match in matches.items() if match is None]:
        raise ValueError(f"{path}: lines {listing(wrong)} are not an utterance's time, name, emotion and ratings.")
    return [match.groupdict() for match in matches.values() if match]


def load_iemocap(path: StrPath, target: str | Sequence[str] = "label") -> Bunch:
    """Load IEMOCAP (Busso et al., 2008): utterances from dialogues between 10 actors.

    The layout is taken from public descriptions, and this loader has not met the real corpus.

    Parameters
    ----------
    path : path
        The folder that holds `Session1` to `Session5`, or some of them.
    target : str or sequence of str, default="label"
        "label" gives the usual task: angry, happy (with excited), neutral and sad. Any of "valence", "activation" and
        "dominance" give those ratings for all the utterances, as a column for each where there are several.

    Returns
    -------
    corpus : Bunch
        Its `frame` has the columns audio, label, code, the three ratings, speaker, sex, session, style and utterance.
        A speaker's clips hold their partner's voice too, so `frame["session"]` makes the stricter groups.
    """
    root, names = absolute(path), choose_dimensions(target, ("label", *_DIMENSIONS))
    if "label" in names and len(names) > 1:
        raise ValueError(f"target is {target!r}. Give 'label' alone, or only ratings.")
    tables = sorted(root.glob("Session*/dialog/EmoEvaluation/[!.]*.txt"))
    if (frame := pd.DataFrame([row for table in tables for row in _read(table)])).empty:
        raise ValueError(f"{root} has no Session*/dialog/EmoEvaluation/*.txt. Give the folder that holds the sessions.")
    folders = {table.parents[2] / "sentences" / "wav" for table in tables}
    files = {file.stem: str(file) for folder in folders for file in find_recordings(folder)}
    frame = frame.astype(dict.fromkeys(_DIMENSIONS, float)).assign(
        audio=frame["utterance"].map(files),
        label=frame["code"].map(_FOUR_CLASSES),
        speaker=frame["session"] + frame["sex"],
        sex=frame["sex"].map({"F": "female", "M": "male"}),
    )
    frame = frame.dropna(subset=names, ignore_index=True)
    if len(missing := frame["utterance"][frame["audio"].isna()]):
        raise ValueError(f"{root} lacks {len(missing)} recording(s): {listing(missing)}. Complete the copy.")
    columns = ["audio", "label", "code", *_DIMENSIONS, "speaker", "sex", "session", "style", "utterance"]
    corpus = make_corpus(frame[columns], target=names[0])
    if len(names) > 1:
        corpus.update(target=frame[names].to_numpy(), target_names=names)
    return corpus
