"""Evaluation that keeps each speaker on one side of every split."""

from sklaffect._utils.fitting import fit_with_groups
from sklaffect.model_selection._comparison import Comparison
from sklaffect.model_selection._continuous import ContinuousEvaluation
from sklaffect.model_selection._evaluate import evaluate
from sklaffect.model_selection._evaluation import Evaluation
from sklaffect.model_selection._fewshot import EpisodicEvaluation
from sklaffect.model_selection._report import Result
from sklaffect.model_selection._split import ClassDisjointKFold

__all__ = [
    "ClassDisjointKFold",
    "Comparison",
    "ContinuousEvaluation",
    "EpisodicEvaluation",
    "Evaluation",
    "Result",
    "evaluate",
    "fit_with_groups",
]
