"""Evaluation that keeps each speaker on one side of every split."""

from sklaffect.model_selection._evaluate import evaluate
from sklaffect.model_selection._evaluation import Evaluation
from sklaffect.model_selection._fitting import fit_with_groups

__all__ = ["Evaluation", "evaluate", "fit_with_groups"]
