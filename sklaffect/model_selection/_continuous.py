"""The result of evaluating a regressor, and its report."""

from typing import Any

import numpy as np
import pandas as pd

from sklaffect.metrics._moments import ccc_of, rmse_of, sum_moments
from sklaffect.model_selection._report import RowResult
from sklaffect.model_selection._scores import bootstrap_intervals


class ContinuousEvaluation(RowResult):
    """What `evaluate` found for traces, or for one rating a recording. Printing it gives a report.

    Attributes
    ----------
    ccc, rmse : float
        Of all the folds' predictions joined, averaged over the dimensions.
    intervals : dict of (float, float)
        The 95% confidence interval of "ccc" and "rmse", from resampling speakers, or else recordings.
    per_dimension : DataFrame
        Each dimension's ccc with its interval (low, high) and its rmse, on the recordings joined. For traces,
        ccc_averaged is the mean of the recordings' own scores.
    per_speaker : DataFrame or None
        Each speaker's CCC in each dimension.
    predictions : DataFrame
        The speaker, fold, rated and predicted trace of each tested row, indexed by its place in `X`.
    fold_scores : DataFrame
        As for `Evaluation`.
    step : float or None
        The seconds between a trace's rows.

    The other attributes are those of `Result`.
    """

    ccc: float
    rmse: float
    score_name = "ccc"
    _scores = ("ccc", "rmse")
    _tables = ("per_dimension", "per_speaker", "fold_scores")

    def __init__(
        self,
        predictions: pd.DataFrame,
        fold_scores: pd.DataFrame,
        *,
        target_names: Any,
        step: float | None,
        **split: Any,
    ) -> None:
        super().__init__(predictions, fold_scores, **split)
        rated, predicted = ([np.asarray(one) for one in predictions[column]] for column in ("rated", "predicted"))
        has_traces = isinstance(predictions["rated"].iloc[0], np.ndarray)
        if not has_traces:
            rated, predicted = ([one.reshape(1, -1) for one in column] for column in (rated, predicted))
        by_recording = sum_moments(rated, predicted)
        units, speakers = pd.factorize(predictions.get("speaker", predictions.index), sort=True)
        sums = np.zeros((len(speakers), *by_recording.shape[1:]))
        np.add.at(sums, units, by_recording)

        def summarise(sums: np.ndarray) -> np.ndarray:
            ccc, rmse = ccc_of(sums), rmse_of(sums)
            return np.concatenate([ccc.mean(-1, keepdims=True), rmse.mean(-1, keepdims=True), ccc], axis=-1)

        total, intervals = sums.sum(axis=0), bootstrap_intervals(sums, summarise)
        self._sums, self.step = sums, step if has_traces else None
        self._set_scores(summarise(total), intervals)
        names = pd.Index(range(total.shape[1]) if target_names is None else target_names, name="dimension")
        columns = {"ccc": ccc_of(total), "low": intervals[2:, 0], "high": intervals[2:, 1], "rmse": rmse_of(total)}
        if has_traces:
            columns["ccc_averaged"] = np.nanmean(ccc_of(by_recording), axis=0)
        self.per_dimension = pd.DataFrame(columns, names)
        if "speaker" in predictions:
            self.per_speaker = pd.DataFrame(ccc_of(sums), speakers.rename("speaker"), names)

    def _score_of(self, sums: np.ndarray) -> np.ndarray:
        return ccc_of(sums).mean(-1)

    def _summary(self) -> tuple[list[str], pd.DataFrame, dict[str, pd.DataFrame | None]]:
        tables = {
            "By dimension, with the recordings joined (ccc_averaged is the mean of their own)": self.per_dimension,
            "CCC by speaker": self.per_speaker,
        }
        return *self._opening("recordings", f"{len(self.per_dimension)} dimension(s)", ("CCC", "RMSE")), tables
