"""The multilayer perceptron."""

from collections.abc import Iterable
from itertools import pairwise

from torch import Tensor, nn

from sklaffect.nn._dropout import Dropout


class MLP(nn.Module):
    """Dense layers, each with ReLU and dropout, from `(batch, n_features)` to `(batch, n_outputs)`."""

    def __init__(
        self, n_features: int, n_outputs: int, hidden_layer_sizes: Iterable[int] | int = 256, dropout: float = 0.0
    ) -> None:
        super().__init__()
        sizes = [
            n_features,
            *(hidden_layer_sizes if isinstance(hidden_layer_sizes, Iterable) else [hidden_layer_sizes]),
        ]
        self.hidden = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(sizes))
        self.dropout = Dropout(dropout)
        self.output = nn.Linear(sizes[-1], n_outputs)

    def forward(self, x: Tensor) -> Tensor:
        for layer in self.hidden:
            x = self.dropout(layer(x).relu_())
        return self.output(x)
