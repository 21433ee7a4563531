"""Base classes that give every audio transformer its input handling, parallelism, progress and caching."""

from sklaffect.base._transformers import AudioExtractor, AudioPreprocessor, AudioTransformer

__all__ = ["AudioExtractor", "AudioPreprocessor", "AudioTransformer"]
