"""Plots, in the manner of scikit-learn's `...Display` classes."""

from sklaffect.display._timeline import TimelineDisplay

__all__ = ["TimelineDisplay"]
