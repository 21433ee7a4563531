"""Files and arrays to waveforms and pictures."""

from sklaffect.io._audio import AUDIO_EXTENSIONS, MAX_DURATION, audio_duration, has_audio, is_silent, load_audio
from sklaffect.io._clips import as_clips, clip_name
from sklaffect.io._images import IMAGE_EXTENSIONS, as_images, load_image
from sklaffect.io._sequences import as_sequences, object_array
from sklaffect.io._traces import as_traces, holds_traces
from sklaffect.io._video import VIDEO_EXTENSIONS, read_frames

__all__ = [
    "AUDIO_EXTENSIONS",
    "IMAGE_EXTENSIONS",
    "MAX_DURATION",
    "VIDEO_EXTENSIONS",
    "as_clips",
    "as_images",
    "as_sequences",
    "as_traces",
    "audio_duration",
    "clip_name",
    "has_audio",
    "holds_traces",
    "is_silent",
    "load_audio",
    "load_image",
    "object_array",
    "read_frames",
]
