"""An embedding, and the heads that compare queries with prototypes.

A head takes queries `(..., queries, *embedding)` and prototypes `(..., classes, *embedding)`, and gives logits
`(..., queries, classes)`. An embedding has the shape `(channels, height, width)`.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from sklaffect.nn._dropout import Dropout
from sklaffect.nn._mlp import MLP

HEADS = ("prototypical", "relation")
_SHARPNESS = 5.0  # squared distances between unit vectors are at most 4, which alone would make a flat softmax


class ConvolutionalEmbedding(nn.Sequential):
    """Stages of 3x3 convolutions with batch norm and ReLU, on `(batch, channels, height, width)`.

    Each stage halves the picture by max pooling, straight after its first convolution, which leaves the other layers
    a quarter of the values. Stages after the first have `depth` convolutions. A dense layer then gives `size` values,
    or None leaves the maps as they are.
    """

    def __init__(
        self, input_shape: Sequence[int], channels: Sequence[int] = (32, 64, 96), depth: int = 2, size: int | None = 128
    ) -> None:
        super().__init__()
        for stage, (n_in, n_out) in enumerate(pairwise([input_shape[0], *channels])):
            for place in range(depth if stage else 1):
                self.append(nn.Conv2d(n_out if place else n_in, n_out, 3, padding=1, bias=False))
                pooling = [] if place else [nn.MaxPool2d(2, ceil_mode=True)]
                self.extend([*pooling, nn.BatchNorm2d(n_out), nn.ReLU(inplace=True)])
        if size is not None:
            n_values = channels[-1] * math.prod(-(-length // 2 ** len(channels)) for length in input_shape[1:])
            self.extend([nn.Flatten(), Dropout(0.1), nn.Linear(n_values, size, bias=False), nn.BatchNorm1d(size)])


class DenseEmbedding(MLP):
    """An MLP from `(batch, n_features)` to `(batch, size)`."""

    def __init__(self, n_features: int, size: int = 128, hidden_layer_sizes: Any = 256, dropout: float = 0.2) -> None:
        super().__init__(n_features, size, hidden_layer_sizes, dropout)


class FeatureWeights(nn.Module):
    """A weight for each feature, starting from 1, for vectors that are good embeddings already."""

    def __init__(self, n_features: int) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.ones(n_features))

    def forward(self, x: Tensor) -> Tensor:
        return x * self.weights


class PrototypicalHead(nn.Module):
    """The negated squared Euclidean distance (Snell, Swersky and Zemel, 2017), times `scale`."""

    def __init__(self, scale: float) -> None:
        super().__init__()
        self.scale = scale

    def forward(self, queries: Tensor, prototypes: Tensor) -> Tensor:
        a, b = queries.flatten(-3), prototypes.flatten(-3)
        return self.scale * (2 * a @ b.mT - a.square().sum(-1)[..., None] - b.square().sum(-1)[..., None, :])


class RelationHead(nn.Module):
    """A convolution over a prototype's and a query's joined maps, ReLU, max pooling and an MLP (Sung et al., 2018).

    The convolution is linear, so its two halves are applied before the pairs are formed, once to each map.
    """

    def __init__(self, shape: Sequence[int], width: int = 64) -> None:
        super().__init__()
        size = 1 if shape[1] * shape[2] == 1 else 3
        self.query = nn.Conv2d(shape[0], width, size, padding=size // 2)
        self.prototype = nn.Conv2d(shape[0], width, size, padding=size // 2, bias=False)
        # Starting from a difference, the head can tell like from unlike from the first episode on.
        with torch.no_grad():
            self.query.weight[width // 2 :] = -self.query.weight[: width // 2]
            self.prototype.weight.copy_(-self.query.weight)
        self.norm = nn.BatchNorm1d(width)
        self.dense = MLP(width, 1, 32)

    def forward(self, queries: Tensor, prototypes: Tensor) -> Tensor:
        a, b = (
            layer(maps.flatten(0, -4)).flatten(2).permute(2, 0, 1).unflatten(1, maps.shape[:-3])
            for layer, maps in ((self.query, queries), (self.prototype, prototypes))
        )
        pooled = a[0][..., None, :] + b[0][..., None, :, :]
        for place in range(1, len(a)):
            pooled = torch.maximum(pooled, a[place][..., None, :] + b[place][..., None, :, :])
        return self.dense(self.norm(pooled.relu().flatten(0, -2))).view(pooled.shape[:-1])


class FewShotNetwork(nn.Module):
    """An embedding and a head. `embedding` is a module, or a class to be built with `arguments`."""

    def __init__(
        self, embedding: Any, arguments: dict[str, Any], input_shape: Sequence[int], head: str, normalize: bool
    ) -> None:
        super().__init__()
        self.embedding = embedding if isinstance(embedding, nn.Module) else embedding(**arguments)
        self.normalize = normalize and head == "prototypical"
        with torch.no_grad():
            self.shape = tuple(self.eval().embed(torch.zeros(2, *input_shape)).shape[1:])
        self.head = RelationHead(self.shape) if head == "relation" else PrototypicalHead(_SHARPNESS if normalize else 1)

    def embed(self, x: Tensor) -> Tensor:
        """`(batch, channels, height, width)`. What isn't a map becomes one of a single place."""
        x = self.embedding(x).float()
        maps = x if x.ndim == 4 else x.flatten(1)[..., None, None]
        return functional.normalize(maps.flatten(1)).view(maps.shape) if self.normalize else maps

    def forward(self, x: Tensor, n_way: int = 0, k_shot: int = 0) -> Tensor:
        """For an episode, in which each class has its support and then its queries, each query's logits.

        Without `n_way`, the flattened embeddings.
        """
        maps = self.embed(x)
        if not n_way:
            return maps.flatten(1)
        by_class = maps.unflatten(0, (n_way, -1))
        with torch.autocast(
            "cpu" if x.is_meta else x.device.type, enabled=False
        ):  # bfloat16 would blur small distances
            return self.head(by_class[:, k_shot:].flatten(0, 1), by_class[:, :k_shot].mean(dim=1))
