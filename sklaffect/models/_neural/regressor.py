"""Continuous targets, in the user's units."""

from typing import Any

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.metaestimators import available_if
from torch import Tensor, nn

from sklaffect.models._neural.estimator import NeuralEstimator


class BaseNeuralRegressor(RegressorMixin, NeuralEstimator):
    """Base of regressors. The module learns standardised targets, and predictions are in the units of `y`.

    Parameters
    ----------
    criterion : class, default=torch.nn.MSELoss
    **kwargs
        The parameters of `NeuralEstimator`.

    Attributes
    ----------
    target_mean_, target_scale_ : float or array of shape (n_outputs,)
    """

    # skorch gives every network one, and scikit-learn takes it for the mark of a classifier.
    predict_proba = available_if(lambda self: False)(NeuralEstimator.predict_proba)

    def __init__(self, *, criterion: Any = nn.MSELoss, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.criterion = criterion

    def _learn_targets(self, X: np.ndarray, y: Any, classes: Any) -> None:
        values = _check_targets(y)
        self.target_mean_ = values.mean(axis=0)
        self.target_scale_ = np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), 1)
        self.n_outputs_ = self.target_mean_.size

    def _encode(self, X: np.ndarray, y: Any) -> tuple[np.ndarray, np.ndarray]:
        values = _check_targets(y)
        if values[0].size != self.n_outputs_:
            raise ValueError(f"y has {values[0].size} target(s), and the network has {self.n_outputs_}. Fit it again.")
        scaled = (values.reshape(len(values), -1) - self.target_mean_) / self.target_scale_
        return scaled.astype(np.float32), np.zeros(len(values), int)

    def _decode(self, targets: np.ndarray) -> np.ndarray:
        return targets.reshape(len(targets), *self.target_mean_.shape) * self.target_scale_ + self.target_mean_

    def _call(self, x: Any) -> Tensor:
        outputs = super()._call(x)
        return outputs[:, None] if outputs.ndim == 1 else outputs

    def predict(self, X: Any) -> np.ndarray:
        """Predictions shaped as `y` was: `(n_samples,)` or `(n_samples, n_outputs)`."""
        return self._decode(self._outputs(X).numpy())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


def _check_targets(y: Any) -> np.ndarray:
    return check_array(y, dtype=np.float64, ensure_2d=False, input_name="y")
