"""Speech Commands: single English words by many speakers."""

import re
from pathlib import Path

import pandas as pd
from sklearn.utils import Bunch

from sklaffect._utils.files import StrPath
from sklaffect._utils.messages import listing
from sklaffect.datasets._corpus import make_corpus, with_official_fold
from sklaffect.datasets._files import absolute, find_recordings

_NAME = re.compile(r"(?P<label>[^/]+)/(?P<speaker>[^/]+)_nohash_\d+")
_LISTS = {"validation": "validation_list.txt", "test": "testing_list.txt"}


def _without_extension(name: str | Path) -> str:
    return Path(name).with_suffix("").as_posix()


def load_speech_commands(path: StrPath) -> Bunch:
    """Load Speech Commands (Warden, 2018), labelled by word.

    Parameters
    ----------
    path : path
        A folder with files named like `bird/1a2b3c4d_nohash_0.wav`, in any audio format. `_background_noise_` is left
        out.

    Returns
    -------
    corpus : Bunch
        Its `frame` has the columns audio, label, speaker and split: train, validation or test, by the corpus's lists.
        With those, `cv` holds the official fold from train to test. It has the same words on both sides, so it is not
        for a few-shot test.
    """
    root = absolute(path)
    files = {_without_extension(file.relative_to(root)): str(file) for file in find_recordings(root)}
    matches = {name: _NAME.fullmatch(name) for name in files if not name.startswith("_background_noise_/")}
    if (strangers := [name for name, match in matches.items() if match is None]) or not matches:
        raise ValueError(
            f"{root} is not laid out as Speech Commands is, like bird/1a2b3c4d_nohash_0.wav. It has "
            f"{listing(strangers or files, 5)}. Give the folder that holds the words' folders."
        )
    splits = {
        _without_extension(line.replace("\\", "/")): split
        for split, name in _LISTS.items()
        if (root / name).is_file()
        for line in (root / name).read_text("utf-8-sig").split()
    }
    rows = [
        {"audio": files[name], **m.groupdict(), "split": splits.get(name, "train")} for name, m in matches.items() if m
    ]
    return with_official_fold(make_corpus(pd.DataFrame(rows)), "train", "test")
