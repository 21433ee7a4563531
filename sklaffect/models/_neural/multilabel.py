"""Several labels for one row."""

from typing import Any

import numpy as np
from torch import Tensor, nn

from sklaffect.models._neural.classifier import BaseNeuralClassifier


def is_multilabel(y: Any) -> bool:
    """Whether `y` has a column for each of several labels."""
    return np.ndim(y) == 2 and np.shape(y)[1] > 1


def _as_indicators(y: Any) -> np.ndarray:
    values = np.asarray(y.toarray() if hasattr(y, "toarray") else y)
    if not is_multilabel(values) or not np.isin(values, (0, 1)).all():
        raise ValueError("Several labels a clip need a column of 0 and 1 for each. MultiLabelBinarizer makes those.")
    return values.astype(np.float32)


class Multilabel(BaseNeuralClassifier):
    """A classifier that also takes `y` of shape `(n, labels)`, with 0 and 1. Each label then has a sigmoid."""

    multilabel_ = False

    def _learn_targets(self, X: np.ndarray, y: Any, classes: Any) -> None:
        self.multilabel_ = is_multilabel(y)
        if not self.multilabel_:
            super()._learn_targets(X, y, classes)
            return
        shares = _as_indicators(y).mean(axis=0).clip(1 / len(X), 1 - 1 / len(X))
        if self.class_weight not in (None, "balanced"):
            raise ValueError("With several labels a clip, class_weight must be None or 'balanced'.")
        self.classes_, self.n_outputs_, self._gives_probabilities = np.arange(len(shares)), len(shares), False
        self.class_weight_ = None if self.class_weight is None else (1 - shares) / shares

    def _encode(self, X: np.ndarray, y: Any) -> tuple[np.ndarray, np.ndarray]:
        if not self.multilabel_:
            return super()._encode(X, y)
        if (targets := _as_indicators(y)).shape[1] != self.n_outputs_:
            raise ValueError(f"y has {targets.shape[1]} labels, and the network has {self.n_outputs_}. Fit it again.")
        return targets, np.zeros(len(targets), int)

    def _decode(self, targets: np.ndarray) -> np.ndarray:
        return targets.astype(int) if self.multilabel_ else super()._decode(targets)

    def _maker(self, what: str) -> Any:
        maker = super()._maker(what)
        return nn.BCEWithLogitsLoss if self.multilabel_ and maker is nn.CrossEntropyLoss else maker

    def _criterion_arguments(self) -> dict[str, Any]:
        arguments = super()._criterion_arguments()
        return {"pos_weight": arguments["weight"]} if arguments and self.multilabel_ else arguments

    def predict_proba(self, X: Any) -> np.ndarray:
        """Probabilities `(n_samples, n_classes)`, in the order of `classes_`. Several labels each have their own."""
        return Tensor.sigmoid(self._outputs(X)).numpy() if self.multilabel_ else super().predict_proba(X)

    def _decide(self, probabilities: np.ndarray) -> np.ndarray:
        return (probabilities > 0.5).astype(int) if self.multilabel_ else super()._decide(probabilities)
