"""A multilayer perceptron for tables of features."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sklaffect._utils.messages import check_positive, check_share
from sklaffect.models._neural.classifier import BaseNeuralClassifier
from sklaffect.nn import MLP


class MLPClassifier(BaseNeuralClassifier):
    """Dense layers with ReLU and dropout. Standardise the features first.

    Parameters
    ----------
    hidden_layer_sizes : int or sequence of int, default=(256,)
    dropout : float, default=0.5
        The share of each hidden layer's units that is dropped at each training step.
    **kwargs
        The parameters of `BaseNeuralClassifier` and `NeuralEstimator`, such as `lr`, `max_epochs`, `class_weight`,
        `device` and `random_state`.

    Examples
    --------
    >>> model = MLPClassifier(random_state=0).fit([[-2], [-1], [1], [2]], ["low", "low", "high", "high"])
    >>> model.predict([[1.5]]).item()
    'high'
    """

    module = MLP

    def __init__(
        self, hidden_layer_sizes: Sequence[int] | int = (256,), *, dropout: float = 0.5, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.hidden_layer_sizes = hidden_layer_sizes
        self.dropout = dropout

    def _check_params(self) -> None:
        super()._check_params()
        check_share("dropout", self.dropout, or_zero=True)
        for size in np.ravel(self.hidden_layer_sizes):
            check_positive("Each of hidden_layer_sizes", size, whole=True)
