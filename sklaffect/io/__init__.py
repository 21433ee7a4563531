"""Files and arrays to waveforms and pictures."""

from sklaffect.io._audio import AUDIO_EXTENSIONS, audio_duration, has_audio, is_silent, load_audio
from sklaffect.io._clips import as_clips, clip_name
from sklaffect.io._container import MAX_DURATION
from sklaffect.io._images import IMAGE_EXTENSIONS, as_images, load_image
from sklaffect.io._sequences import as_sequences, object_array
from sklaffect.io._traces import as_traces, holds_traces
from sklaffect.io._video import VIDEO_EXTENSIONS, is_video, read_frames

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
    "is_video",
    "load_audio",
    "load_image",
    "object_array",
    "read_frames",
]
