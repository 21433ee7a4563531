"""Whole systems as unfitted Pipelines, and changes to fitted ones."""

from sklaffect.recipes._fitted import enroll
from sklaffect.recipes._make import make_recipe

__all__ = ["enroll", "make_recipe"]
