"""Choosing features."""

from sklaffect.feature_selection._svmrfe import SVMRFE

__all__ = ["SVMRFE"]
