"""Agreement between ratings and predictions."""

from collections.abc import Callable
from typing import Any

import numpy as np

from sklaffect._utils.messages import check_choice
from sklaffect.metrics._moments import ccc_of, rmse_of, sum_moments


def _score(of: Callable[[np.ndarray], np.ndarray], y_true: Any, y_pred: Any, recordings: str, multioutput: str) -> Any:
    check_choice("recordings", recordings, ("joined", "averaged"))
    check_choice("multioutput", multioutput, ("uniform_average", "raw_values"))
    sums = sum_moments(y_true, y_pred)
    scores = of(sums.sum(axis=0)) if recordings == "joined" else np.nanmean(of(sums), axis=0)
    return scores if multioutput == "raw_values" else float(scores.mean())


def concordance_correlation(
    y_true: Any, y_pred: Any, *, recordings: str = "joined", multioutput: str = "uniform_average"
) -> Any:
    """Lin's (1989) concordance correlation coefficient, `2 cov / (var_true + var_pred + (mean_true - mean_pred)**2)`.

    Parameters
    ----------
    y_true, y_pred : traces, or arrays of shape (n,) or (n, dimensions)
        Traces are an object array, a list of arrays or a 3-D array, with an item for each recording. NaN in `y_true`
        is a gap, which is left out. A trace may be a few rows longer or shorter than its prediction.
    recordings : {"joined", "averaged"}, default="joined"
        Score all recordings end to end, or take the mean of their own scores. Only the first rewards getting the
        differences between recordings right.
    multioutput : {"uniform_average", "raw_values"}, default="uniform_average"
        The mean over dimensions, or an array with a score for each.

    Examples
    --------
    >>> round(concordance_correlation([1, 2, 3, np.nan], [2, 3, 4, 0]), 3)
    0.571
    """
    return _score(ccc_of, y_true, y_pred, recordings, multioutput)


def root_mean_squared_error(
    y_true: Any, y_pred: Any, *, recordings: str = "joined", multioutput: str = "uniform_average"
) -> Any:
    """The RMSE, in the ratings' units. The parameters are those of `concordance_correlation`.

    Examples
    --------
    >>> traces, predictions = [np.zeros(3), np.zeros(1)], [np.zeros(3), np.full(1, 4)]
    >>> root_mean_squared_error(traces, predictions)
    2.0
    """
    return _score(rmse_of, y_true, y_pred, recordings, multioutput)
