"""Corpora as `Bunch(data, target, groups, frame)`.

`data` holds absolute paths, `target` the labels, and `groups` the speakers, or None where they aren't known. `frame`
has a row for each file, with its path in `audio` or `image`, a `speaker` column where people are known, and any
metadata. Where `target` holds traces, there are `target_names` and `step` too.
"""

from sklaffect.datasets._corpus import make_corpus
from sklaffect.datasets._emodb import fetch_emodb, load_emodb
from sklaffect.datasets._fer2013 import load_fer2013
from sklaffect.datasets._folder import load_folder
from sklaffect.datasets._iemocap import load_iemocap
from sklaffect.datasets._jaffe import load_jaffe
from sklaffect.datasets._ravdess import fetch_ravdess, load_ravdess
from sklaffect.datasets._recola import load_recola
from sklaffect.datasets._semaine import load_semaine
from sklaffect.datasets._speech_commands import load_speech_commands
from sklaffect.datasets._synthetic import make_continuous_emotion, make_emotional_speech, make_spoken_words
from sklaffect.datasets._synthetic_faces import make_faces
from sklaffect.datasets._table import load_table
from sklaffect.datasets._traces import load_traces
from sklaffect.datasets._voxforge import load_voxforge

__all__ = [
    "fetch_emodb",
    "fetch_ravdess",
    "load_emodb",
    "load_fer2013",
    "load_folder",
    "load_iemocap",
    "load_jaffe",
    "load_ravdess",
    "load_recola",
    "load_semaine",
    "load_speech_commands",
    "load_table",
    "load_traces",
    "load_voxforge",
    "make_continuous_emotion",
    "make_corpus",
    "make_emotional_speech",
    "make_faces",
    "make_spoken_words",
]
