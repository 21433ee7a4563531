"""Base classes that give every media transformer its input handling, parallelism, progress and caching."""

from sklaffect.base._audio import AudioExtractor, AudioPreprocessor, AudioSequenceExtractor, AudioTransformer
from sklaffect.base._images import ImageTransformer
from sklaffect.base._media import MediaTransformer
from sklaffect.base._sequences import SequenceInput, SequenceOutput

__all__ = [
    "AudioExtractor",
    "AudioPreprocessor",
    "AudioSequenceExtractor",
    "AudioTransformer",
    "ImageTransformer",
    "MediaTransformer",
    "SequenceInput",
    "SequenceOutput",
]
