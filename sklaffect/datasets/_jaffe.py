"""The Japanese Female Facial Expression database."""

import pandas as pd
from sklearn.utils import Bunch

from sklaffect._utils.files import StrPath
from sklaffect.datasets._corpus import make_corpus
from sklaffect.datasets._files import match_recordings

_EMOTIONS = {
    "AN": "angry",
    "DI": "disgust",
    "FE": "fear",
    "HA": "happy",
    "NE": "neutral",
    "SA": "sad",
    "SU": "surprise",
}
_NAME = rf"(?P<speaker>[A-Z]{{2}})\.(?P<label>{'|'.join(_EMOTIONS)})(?P<take>\d+)\.(?P<serial>\d+)"


def load_jaffe(path: StrPath) -> Bunch:
    """Load JAFFE (Lyons, Akamatsu, Kamachi and Gyoba, 1998): 10 people and 7 expressions, named as FER2013's are.

    Parameters
    ----------
    path : path
        A folder with files named like `ZZ.HA2.301.tiff`, at any depth and in any picture format.

    Returns
    -------
    corpus : Bunch
        Its `frame` has the columns image, speaker (the person), label, take and serial.
    """
    frame = pd.DataFrame(match_recordings(path, _NAME, "JAFFE", "ZZ.HA2.301.tiff", "image"))
    return make_corpus(frame.assign(label=frame["label"].map(_EMOTIONS)))
