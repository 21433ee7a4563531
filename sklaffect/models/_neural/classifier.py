"""Labels in, probabilities out."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.utils import assert_all_finite, column_or_1d
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from torch import Tensor, nn

from sklaffect._utils.messages import check_choice, listing
from sklaffect.models._neural.estimator import NeuralEstimator


class BaseNeuralClassifier(ClassifierMixin, NeuralEstimator):
    """Base of classifiers. The module gives a logit for each class, and may call `n_outputs` `n_classes`.

    Parameters
    ----------
    class_weight : dict or "balanced", default=None
        Each label's weight in the loss. "balanced" makes all classes count equally, which suits UAR.
    criterion : class, default=torch.nn.CrossEntropyLoss
    **kwargs
        The parameters of `NeuralEstimator`.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
    """

    def __init__(self, *, class_weight: Any = None, criterion: Any = nn.CrossEntropyLoss, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.class_weight = class_weight
        self.criterion = criterion

    def _learn_targets(self, X: np.ndarray, y: Any, classes: Any) -> None:
        labels = check_labels(y, warn=True)
        self.classes_ = np.unique(labels if classes is None else classes)
        if len(self.classes_) < 2:
            raise ValueError(
                f"Training needs at least two classes, and y has one class: {self.classes_[0]}. To partial_fit, pass "
                "classes."
            )
        self.n_outputs_, self.class_weight_, self._gives_probabilities = len(self.classes_), None, False
        if isinstance(self.class_weight, str):
            check_choice("class_weight", self.class_weight, ["balanced"])
        if self.class_weight is not None:
            # A class that this call lacks is counted once.
            counted = np.concatenate([labels, np.setdiff1d(self.classes_, labels)])
            self.class_weight_ = compute_class_weight(self.class_weight, classes=self.classes_, y=counted)

    def _encode(self, X: np.ndarray, y: Any) -> tuple[np.ndarray, np.ndarray]:
        labels = check_labels(y, warn=False)
        codes = pd.Index(self.classes_).get_indexer(labels).astype(np.int64)
        if (codes < 0).any():
            raise ValueError(
                f"y has new classes: {listing(np.unique(labels[codes < 0]))}. Pass all the classes to the first "
                "partial_fit, or fit again."
            )
        return codes, codes

    def _decode(self, targets: np.ndarray) -> np.ndarray:
        return self.classes_[targets]

    def _module_arguments(self) -> dict[str, Any]:
        return {**super()._module_arguments(), "n_classes": self.n_outputs_}

    def _criterion_arguments(self) -> dict[str, Any]:
        return {} if self.class_weight_ is None else {"weight": Tensor(self.class_weight_.tolist())}

    def _check_outputs(self, outputs: Tensor, n_rows: int) -> None:
        super()._check_outputs(outputs, n_rows)
        # Modules written for skorch often end in a softmax, and a second one would flatten their probabilities.
        self._gives_probabilities = bool((outputs >= 0).all() and ((outputs.sum(dim=1) - 1).abs() < 1e-5).all())

    def _call(self, x: Any) -> Tensor:
        outputs = super()._call(x)
        return outputs.clamp_min(1e-30).log() if self._gives_probabilities else outputs

    def predict_proba(self, X: Any) -> np.ndarray:
        """Probabilities `(n_samples, n_classes)`, in the order of `classes_`."""
        return self._outputs(X).softmax(dim=1).numpy()

    def predict(self, X: Any) -> np.ndarray:
        """The likeliest class of each row or, where a row has several labels, 1 for each that is likelier than not."""
        return self._decide(self.predict_proba(X))

    def _decide(self, probabilities: np.ndarray) -> np.ndarray:
        return self.classes_[probabilities.argmax(axis=1)]


def check_labels(y: Any, *, warn: bool) -> np.ndarray:
    """`y` as one column of classes. `warn` is whether a column vector gets scikit-learn's warning."""
    labels = column_or_1d(y, warn=warn)
    assert_all_finite(labels, input_name="y")
    check_classification_targets(labels)
    return labels
