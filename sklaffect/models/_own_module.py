"""Estimators around a user's own torch module."""

from typing import Any

import numpy as np
from sklearn.utils.validation import validate_data

from sklaffect.models._neural.classifier import BaseNeuralClassifier
from sklaffect.models._neural.estimator import NeuralEstimator
from sklaffect.models._neural.regressor import BaseNeuralRegressor
from sklaffect.nn import MLP


class _OwnModule(NeuralEstimator):
    def __init__(self, module: Any = MLP, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.module = module

    def _check_inputs(self, X: Any, *, reset: bool) -> np.ndarray:
        return validate_data(self, X, reset=reset, dtype=np.float32, order="C", allow_nd=True)

    def _module_arguments(self) -> dict[str, Any]:
        return {name: value for name, value in super()._module_arguments().items() if name.startswith("n_")}


class NeuralClassifier(_OwnModule, BaseNeuralClassifier):
    """A classifier from any torch module that gives a logit, or a probability, for each class.

    Parameters
    ----------
    module : class or torch.nn.Module, default=sklaffect.nn.MLP
        A class's constructor gets `module__x` as `x` and, if it names them, `n_features` (`X.shape[1]`) and
        `n_outputs` or `n_classes`. A module that is already built is copied, and each fit starts from its weights.
    **kwargs
        The parameters of `BaseNeuralClassifier` and `NeuralEstimator`.

    Examples
    --------
    >>> from torch import nn
    >>> model = NeuralClassifier(nn.Linear(1, 2), lr=0.1).fit([[-2], [-1], [1], [2]], [0, 0, 1, 1])
    >>> model.predict([[-3], [3]])
    array([0, 1])
    """


class NeuralRegressor(_OwnModule, BaseNeuralRegressor):
    """A regressor from any torch module that gives an output for each target.

    Parameters
    ----------
    module : class or torch.nn.Module, default=sklaffect.nn.MLP
        As for `NeuralClassifier`. It learns standardised targets, so its last layer should be linear.
    **kwargs
        The parameters of `BaseNeuralRegressor` and `NeuralEstimator`.

    Examples
    --------
    >>> model = NeuralRegressor(random_state=0).fit([[-1], [0], [1]], [10, 50, 90])
    >>> round(model.predict([[1]]).item(), -1)
    90.0
    """
