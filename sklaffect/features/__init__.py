"""Recordings and pictures to numbers."""

from sklaffect.features._functionals import Functionals
from sklaffect.features._is09 import IS09Features, SlidingIS09Features
from sklaffect.features._mfcc import MFCC
from sklaffect.features._pitch import MedianPitch
from sklaffect.features._pixels import ImagePixels
from sklaffect.features._pretrained.embedding import SpeechEmbedding
from sklaffect.features._prosody import ProsodyFeatures
from sklaffect.features._spectral import SpectralExtractor
from sklaffect.features._spectrogram import Spectrogram
from sklaffect.features._union import AudioUnion

__all__ = [
    "MFCC",
    "AudioUnion",
    "Functionals",
    "IS09Features",
    "ImagePixels",
    "MedianPitch",
    "ProsodyFeatures",
    "SlidingIS09Features",
    "SpectralExtractor",
    "Spectrogram",
    "SpeechEmbedding",
]
