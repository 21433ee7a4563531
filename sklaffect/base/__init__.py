"""Base classes that give every audio transformer its input handling, parallelism, progress and caching."""

from sklaffect.base._sequences import SequenceInput, SequenceOutput
from sklaffect.base._transformers import AudioExtractor, AudioPreprocessor, AudioSequenceExtractor, AudioTransformer

__all__ = [
    "AudioExtractor",
    "AudioPreprocessor",
    "AudioSequenceExtractor",
    "AudioTransformer",
    "SequenceInput",
    "SequenceOutput",
]
