"""Files and arrays to waveforms."""

from sklaffect.io._audio import AUDIO_EXTENSIONS, MAX_DURATION, has_audio, is_silent, load_audio
from sklaffect.io._clips import as_clips, clip_name
from sklaffect.io._sequences import as_sequences, object_array

__all__ = [
    "AUDIO_EXTENSIONS",
    "MAX_DURATION",
    "as_clips",
    "as_sequences",
    "clip_name",
    "has_audio",
    "is_silent",
    "load_audio",
    "object_array",
]
