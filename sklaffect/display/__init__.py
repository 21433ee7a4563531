"""Plots, in the manner of scikit-learn's `...Display` classes, and the report."""

from sklaffect.display._faces import annotate_faces
from sklaffect.display._report import write_report
from sklaffect.display._timeline import TimelineDisplay

__all__ = ["TimelineDisplay", "annotate_faces", "write_report"]
