"""Convolutions over time, and then a recurrent layer."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from sklaffect.nn._dropout import Dropout
from sklaffect.nn._sequences import Attention, ConvolutionBlock, Recurrent, frame_mask

# Each head's cell, its layers, and whether it reads both ways.
HEADS: dict[str, tuple[type[nn.LSTM | nn.GRU], int, bool]] = {
    "lstm": (nn.LSTM, 2, False),
    "gru": (nn.GRU, 2, False),
    "bilstm": (nn.LSTM, 1, True),
    "bigru": (nn.GRU, 1, True),
    "bilstm-attention": (nn.LSTM, 1, True),
}


class CNNRNN(nn.Module):
    """From `(batch, frames, n_features)`, padded with zeros, and `lengths` to `(batch, n_outputs)`.

    The arguments are those of `sklaffect.models.CNNRNNClassifier`.
    """

    def __init__(
        self,
        n_features: int,
        n_outputs: int,
        *,
        rnn: str,
        channels: Sequence[int],
        kernel_size: int,
        pool_size: int,
        hidden_size: int,
        pooling: str,
        batch_norm: bool,
        dropout: float,
        l2: Sequence[float],
    ) -> None:
        super().__init__()
        cell, n_layers, bidirectional = HEADS[rnn]
        self.blocks = nn.ModuleList(
            ConvolutionBlock(*pair, kernel_size, pool_size, batch_norm=batch_norm)
            for pair in pairwise([n_features, *channels])
        )
        self.recurrent = Recurrent(cell, channels[-1], hidden_size, n_layers, bidirectional=bidirectional)
        self.attention = Attention(self.recurrent.n_outputs) if rnn.endswith("attention") else None
        self.dropout = Dropout(dropout)
        self.output = nn.Linear(self.recurrent.n_outputs, n_outputs)
        self.pooling, self.l2 = pooling, l2

    def encode(self, x: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """The recurrent layer's outputs, and their lengths after pooling."""
        for block in self.blocks:
            x, lengths = block(x, lengths)
        return self.recurrent(x, lengths), lengths

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        x, lengths = self.encode(x, lengths)
        if self.attention is None and self.pooling == "last":
            return self.output(self.dropout(self.recurrent.final_states(x, lengths)))
        weights = (
            self.attention(x, lengths) if self.attention else frame_mask(lengths, x.shape[1])[..., 0] / lengths[:, None]
        )
        return self.output(self.dropout((weights[:, None].to(x.dtype) @ x)[:, 0]))

    def penalty(self) -> Tensor:
        """The L2 penalty on each convolution's kernel and on the first recurrent layer's input weights."""
        terms = [
            strength * weight.square().sum()
            for strength, layer in zip(self.l2, [*self.blocks, self.recurrent], strict=True)
            for name, weight in layer.named_parameters()
            if name.endswith(("convolution.weight", ".0.weight_ih_l0"))
        ]
        return torch.stack(terms).sum()
