"""Scores that scikit-learn lacks, and scorers for `scoring=`."""

from sklaffect.metrics._continuous import concordance_correlation, root_mean_squared_error
from sklaffect.metrics._episodes import episodic_accuracy
from sklaffect.metrics._scorers import ccc_scorer, episodic_scorer, rmse_scorer

__all__ = [
    "ccc_scorer",
    "concordance_correlation",
    "episodic_accuracy",
    "episodic_scorer",
    "rmse_scorer",
    "root_mean_squared_error",
]
