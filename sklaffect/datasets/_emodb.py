"""The Berlin Database of Emotional Speech."""

import pandas as pd
from sklearn.utils import Bunch

from sklaffect._utils.files import StrPath
from sklaffect.datasets._corpus import make_corpus
from sklaffect.datasets._download import fetch_archive
from sklaffect.datasets._files import match_recordings

_URL = "https://zenodo.org/records/7447302/files/emodb.zip?download=1"
_MD5 = "9d21362dbc5676ef3ab4745d83ced0db"
_NAME = r"(?P<speaker>\d\d)(?P<text>[ab]\d\d)(?P<label>[WLEAFTN])(?P<take>[a-z])"
# The letters are German initials: A is Angst, not anger.
_EMOTIONS = {
    "W": "anger",
    "L": "boredom",
    "E": "disgust",
    "A": "fear",
    "F": "happiness",
    "T": "sadness",
    "N": "neutral",
}
_WOMEN = ("08", "09", "13", "14", "16")


def load_emodb(path: StrPath) -> Bunch:
    """Load EmoDB (Burkhardt, Paeschke, Rolfes, Sendlmeier and Weiss, 2005): 10 German actors and 7 emotions.

    Parameters
    ----------
    path : path
        A folder with files named like `03a01Fa.wav`, at any depth and in any audio format.

    Returns
    -------
    corpus : Bunch
        Its `frame` has the columns audio, speaker, text, label, take and sex.
    """
    frame = pd.DataFrame(match_recordings(path, _NAME, "EmoDB", "03a01Fa.wav"))
    frame["label"] = frame["label"].map(_EMOTIONS)
    frame["sex"] = ["female" if speaker in _WOMEN else "male" for speaker in frame["speaker"]]
    return make_corpus(frame)


def fetch_emodb(data_home: StrPath | None = None, *, verbose: bool = True) -> Bunch:
    """Download EmoDB from Zenodo, unless that is already done, and load it. audEERING publishes it there under CC0.

    Parameters
    ----------
    data_home : path, default=None
        Where corpora are kept. The default is `$SKLAFFECT_DATA`, or else the user's cache folder.
    verbose : bool, default=True
        Show the download's progress.
    """
    return load_emodb(fetch_archive("emodb", _URL, _MD5, data_home, verbose=verbose))
