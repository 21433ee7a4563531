"""Recordings to numbers."""

from sklaffect.features._is09 import IS09Features

__all__ = ["IS09Features"]
