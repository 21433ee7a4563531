"""Files and arrays to waveforms."""

from sklaffect.io._audio import AUDIO_EXTENSIONS, MAX_DURATION, audio_duration, has_audio, is_silent, load_audio
from sklaffect.io._clips import as_clips, clip_name
from sklaffect.io._sequences import as_sequences, object_array
from sklaffect.io._traces import as_traces, holds_traces

__all__ = [
    "AUDIO_EXTENSIONS",
    "MAX_DURATION",
    "as_clips",
    "as_sequences",
    "as_traces",
    "audio_duration",
    "clip_name",
    "has_audio",
    "holds_traces",
    "is_silent",
    "load_audio",
    "object_array",
]
