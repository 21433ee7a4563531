"""Evaluation that keeps each speaker on one side of every split."""

from sklaffect._utils.fitting import fit_with_groups
from sklaffect.model_selection._continuous import ContinuousEvaluation
from sklaffect.model_selection._evaluate import evaluate
from sklaffect.model_selection._evaluation import Evaluation
from sklaffect.model_selection._fewshot import EpisodicEvaluation
from sklaffect.model_selection._split import ClassDisjointKFold

__all__ = [
    "ClassDisjointKFold",
    "ContinuousEvaluation",
    "EpisodicEvaluation",
    "Evaluation",
    "evaluate",
    "fit_with_groups",
]
