"""A network is a torch module and its parameters."""

from typing import Any

from torch import nn

from sklaffect.models import BaseNeuralClassifier


class Gated(nn.Sequential):
    """One layer of gated linear units."""

    def __init__(self, n_features: int, n_outputs: int, width: int) -> None:
        super().__init__(nn.Linear(n_features, 2 * width), nn.GLU(), nn.Linear(width, n_outputs))


class GatedClassifier(BaseNeuralClassifier):
    """`Gated` as a classifier. `width` reaches the module by its name."""

    module = Gated

    def __init__(self, *, width: int = 32, lr: float = 0.01, **kwargs: Any) -> None:
        super().__init__(lr=lr, **kwargs)
        self.width = width
