"""The form that every loader returns."""

import numpy as np
import pandas as pd
from sklearn.utils import Bunch


def make_corpus(frame: pd.DataFrame, *, target: str | None = "label", groups: str | None = "speaker") -> Bunch:
    """A corpus from a frame with an `audio` column. Loaders end with this call.

    Parameters
    ----------
    frame : DataFrame
        A row for each recording.
    target, groups : str or None
        The columns of labels and of speakers.

    Examples
    --------
    >>> frame = pd.DataFrame({"audio": ["/a.wav"], "label": ["sad"], "speaker": ["03"]})
    >>> make_corpus(frame).groups
    array(['03'], dtype=object)
    """

    def column(name: str | None) -> np.ndarray | None:
        return None if name is None else frame[name].to_numpy(copy=True)

    return Bunch(data=column("audio"), target=column(target), groups=column(groups), frame=frame)
