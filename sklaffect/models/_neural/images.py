"""Networks whose inputs are pictures of one size."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from sklearn.utils import Tags, check_array
from torch import Tensor

from sklaffect.models._neural.classifier import BaseNeuralClassifier
from sklaffect.models._neural.data import Batch, Rows

_LEAST_CONTRAST = 0.02  # keeps a blank picture's noise from being stretched


class Pictures(Rows):
    """Pictures, each brought to one brightness and contrast as its batch is drawn."""

    def __init__(self, X: np.ndarray, y: np.ndarray | None, network: BaseImageClassifier) -> None:
        super().__init__(X, y, network.device_)
        self.augment = network.augment

    def batches(self, batch_size: int, *, training: bool) -> Iterator[Batch]:
        # Prediction takes four batches at once, and pictures' maps in float32 are too large for that.
        size = batch_size if training or batch_size < 0 else -(-batch_size // 8)
        for x, targets in super().batches(size, training=training):
            deviation, mean = torch.std_mean(x, (1, 2, 3), correction=0, keepdim=True)
            x = (x - mean) / (deviation + _LEAST_CONTRAST)
            yield self.augment(x) if training and self.augment is not None else x, targets


class BaseImageClassifier(BaseNeuralClassifier):
    """Base of classifiers of `(n, channels, height, width)` in 0..1, as `ImagePixels` gives them.

    Each picture is standardised by its own pixels. The module's constructor may ask for `image_shape`.

    Parameters
    ----------
    augment : callable, default=None
        Changes each training batch, as `augment(x)`. See `sklaffect.preprocessing.ImageJitter`.
    mirror : bool, default=True
        Predict from the mean of the outputs for a picture and for its mirror image.
    **kwargs
        The parameters of `BaseNeuralClassifier` and `NeuralEstimator`.

    Attributes
    ----------
    image_shape_ : (int, int, int)
    """

    gains_from_bfloat16 = takes_pixels = True

    def __init__(self, *, augment: Any = None, mirror: bool = True, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.augment = augment
        self.mirror = mirror

    def _check_params(self) -> None:
        super()._check_params()
        if self.augment is not None and not callable(self.augment):
            raise ValueError(f"augment is {self.augment!r}. Give ImageJitter(), or a function of a batch.")

    def _check_inputs(self, X: Any, *, reset: bool) -> np.ndarray:
        remedy = "Put ImagePixels() before the network in a Pipeline."
        try:
            X = check_array(X, dtype=np.float32, order="C", allow_nd=True)
        except (TypeError, ValueError) as error:
            raise ValueError(f"X is not an array of finite pixels ({error!s:.80}). {remedy}") from None
        if X.ndim != 4 or X.shape[1] > 4:
            raise ValueError(f"X has shape {X.shape}, and (n, channels, height, width) is needed. {remedy}")
        if not -0.01 <= X.min() <= X.max() <= 1.01:
            raise ValueError(f"The pixels go from {X.min():g} to {X.max():g}, and 0..1 is needed. {remedy}")
        if reset:
            self.image_shape_, self.n_features_in_ = X.shape[1:], X.shape[1]
        elif X.shape[1:] != tuple(self.image_shape_):
            raise ValueError(f"The pictures have shape {X.shape[1:]}. In training they had {self.image_shape_}.")
        return X

    def _make_dataset(self, X: np.ndarray, targets: np.ndarray | None) -> Pictures:
        return Pictures(X, targets, self)

    def _module_arguments(self) -> dict[str, Any]:
        return {**super()._module_arguments(), "image_shape": self.image_shape_}

    def infer(self, x: Any) -> Tensor:
        outputs = super().infer(x)
        return (outputs + super().infer(x.flip(3))) / 2 if self.mirror and not self.module_.training else outputs

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags
