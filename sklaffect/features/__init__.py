"""Recordings to numbers."""

from sklaffect.features._functionals import Functionals
from sklaffect.features._is09 import IS09Features
from sklaffect.features._mfcc import MFCC
from sklaffect.features._spectral import SpectralExtractor
from sklaffect.features._spectrogram import Spectrogram

__all__ = ["MFCC", "Functionals", "IS09Features", "SpectralExtractor", "Spectrogram"]
