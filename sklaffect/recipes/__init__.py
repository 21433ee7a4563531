"""Whole systems as unfitted Pipelines, and changes to fitted ones."""

from sklaffect.recipes._fitted import adapt, enroll
from sklaffect.recipes._make import make_recipe

__all__ = ["adapt", "enroll", "make_recipe"]
