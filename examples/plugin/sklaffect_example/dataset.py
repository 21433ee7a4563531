"""A dataset is a function from a path to a corpus."""

from pathlib import Path

import pandas as pd
from sklearn.utils import Bunch

from sklaffect.datasets import make_corpus


def load_named_files(path: str | Path) -> Bunch:
    """A folder of files named `<speaker>_<label>_<take>.wav`."""
    files = sorted(Path(path).resolve().glob("*.wav"))
    if not files or any(file.stem.count("_") != 2 for file in files):
        raise ValueError(f"{path} must hold WAV files that are all named <speaker>_<label>_<take>.wav.")
    rows = [(str(file), *file.stem.split("_")) for file in files]
    return make_corpus(pd.DataFrame(rows, columns=["audio", "speaker", "label", "take"]))
