"""Convolutions over time, and two dense layers."""

from collections.abc import Sequence
from itertools import pairwise

from torch import Tensor, nn

from sklaffect.nn._mlp import MLP
from sklaffect.nn._sequences import ConvolutionBlock, frame_mean


class SpeakerCNN(nn.Module):
    """From `(batch, frames, n_features)`, padded with zeros, and `lengths` to `(batch, n_outputs)`.

    The arguments are those of `sklaffect.models.SpeakerCNNClassifier`.
    """

    def __init__(
        self, n_features: int, n_outputs: int, *, channels: Sequence[int], embedding_size: int, dropout: float
    ) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(
            ConvolutionBlock(*pair, 5 if depth < 2 else 1, 2 if depth < len(channels) - 1 else 1, batch_norm=True)
            for depth, pair in enumerate(pairwise([n_features, *channels]))
        )
        self.embedding = nn.Linear(channels[-1], embedding_size)
        self.output = MLP(embedding_size, n_outputs, embedding_size, dropout)

    def embed(self, x: Tensor, lengths: Tensor) -> Tensor:
        """The first dense layer's output, `(batch, embedding_size)`."""
        for block in self.blocks:
            x, lengths = block(x, lengths)
        return self.embedding(frame_mean(x, lengths))

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        return self.output(self.embed(x, lengths).relu())
