"""The Ryerson Audio-Visual Database of Emotional Speech and Song."""

import pandas as pd
from sklearn.utils import Bunch

from sklaffect._utils.files import StrPath
from sklaffect._utils.messages import check_choice
from sklaffect.datasets._corpus import make_corpus
from sklaffect.datasets._download import fetch_archive
from sklaffect.datasets._files import match_recordings

_URL = "https://zenodo.org/records/1188976/files/Audio_Speech_Actors_01-24.zip?download=1"
_MD5 = "bc696df654c87fed845eb13823edef8a"
# The first field is the modality. 01 (video with sound) and 03 (sound) are one performance, and 02 has no sound.
_NAME = (
    r"(?:0[13]|(?P<mute>02))-(?P<channel>0[12])-(?P<label>0[1-8])-(?P<intensity>0[12])-(?P<statement>0[12])-"
    r"(?P<repetition>0[12])-(?P<speaker>\d\d)"
)
_CODES = {
    "channel": ("speech", "song"),
    "label": ("neutral", "calm", "happy", "sad", "angry", "fearful", "disgust", "surprised"),
    "intensity": ("normal", "strong"),
    "statement": (1, 2),
    "repetition": (1, 2),
}


def load_ravdess(path: StrPath, *, channel: str = "speech") -> Bunch:
    """Load RAVDESS (Livingstone and Russo, 2018): 24 actors and 8 emotions.

    Parameters
    ----------
    path : path
        A folder with files named like `03-01-05-01-02-01-12.wav`, at any depth and in any audio format. A performance
        that is there more than once, as in some mirrors, is loaded once.
    channel : {"speech", "song"}, default="speech"

    Returns
    -------
    corpus : Bunch
        Its `frame` has the columns audio, label, intensity, statement, repetition, speaker and sex.
    """
    check_choice("channel", channel, ("speech", "song"))
    frame = pd.DataFrame(match_recordings(path, _NAME, "RAVDESS", "03-01-05-01-02-01-12.wav"))
    for column, meanings in _CODES.items():
        frame[column] = [meanings[int(code) - 1] for code in frame[column]]
    frame["sex"] = ["male" if int(actor) % 2 else "female" for actor in frame["speaker"]]
    frame = frame[frame["mute"].isna() & (frame["channel"] == channel)]
    if frame.empty:
        raise ValueError(f"{path} has no RAVDESS {channel} with sound. Check the folder, or choose the other channel.")
    return make_corpus(frame.drop(columns=["mute", "channel"]).reset_index(drop=True))


def fetch_ravdess(data_home: StrPath | None = None, *, verbose: bool = True) -> Bunch:
    """Download RAVDESS's speech from Zenodo, unless that is already done, and load it.

    Its licence, CC BY-NC-SA 4.0, forbids commercial use. The parameters are those of `fetch_emodb`.
    """
    return load_ravdess(fetch_archive("ravdess", _URL, _MD5, data_home, verbose=verbose))
