"""The form that every loader returns."""

import numpy as np
import pandas as pd
from sklearn.utils import Bunch


def make_corpus(frame: pd.DataFrame, *, target: str | None = "label", groups: str | None = "speaker") -> Bunch:
    """A corpus from a frame with an `audio` or an `image` column. Loaders end with this call.

    Parameters
    ----------
    frame : DataFrame
        A row for each recording.
    target, groups : str or None
        The columns of labels and of speakers. A frame with no `speaker` column has no speakers.

    Examples
    --------
    >>> frame = pd.DataFrame({"audio": ["/a.wav"], "label": ["sad"], "speaker": ["03"]})
    >>> make_corpus(frame).groups
    array(['03'], dtype=object)
    """

    def column(name: str | None) -> np.ndarray | None:
        return None if name is None else frame[name].to_numpy(copy=True)

    data = column("audio" if "audio" in frame else "image")
    speakers = column(None if groups == "speaker" and groups not in frame else groups)
    return Bunch(data=data, target=column(target), groups=speakers, frame=frame)


def with_official_fold(corpus: Bunch, train: str, test: str) -> Bunch:
    """`corpus`, with `cv` from the rows of one `split` to those of another, if it has both."""
    if all(map(len, fold := tuple(np.flatnonzero(corpus.frame["split"] == split) for split in (train, test)))):
        corpus.cv = [fold]
    return corpus
