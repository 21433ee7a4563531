"""Whole systems as unfitted Pipelines."""

from sklaffect.recipes._make import make_recipe

__all__ = ["make_recipe"]
