"""Classifiers."""

from sklaffect.models._svm import SVMClassifier

__all__ = ["SVMClassifier"]
