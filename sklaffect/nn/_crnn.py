"""Convolutions over a spectrogram, dense layers on each of its columns, and a recurrent layer."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from sklaffect.nn._dropout import Dropout
from sklaffect.nn._layout import channels_last
from sklaffect.nn._sequences import Recurrent, frame_mask, frame_mean


def colour_map(x: Tensor, lengths: Tensor) -> Tensor:
    """`(batch, frames, bands, 3)`: each spectrogram from blue at its lowest to red at its highest, about zero."""
    is_inside = frame_mask(lengths, x.shape[1])
    low, high = (sign * x.mul(sign).masked_fill(~is_inside, torch.inf).amin((1, 2), keepdim=True) for sign in (1, -1))
    place = 4 * (x - low) / (high - low).clamp_min(1e-6)
    colours = (1.5 - (place[..., None] - torch.arange(3, 0, -1, device=x.device)).abs()).clamp(0, 1)
    return (colours - 0.5) * is_inside[..., None]


class PictureBlock(nn.Module):
    """A 3x3 convolution, max pooling, optional batch norm and ReLU on `(batch, channels, frames, bands)`.

    Padding must be zero, and stays so.
    """

    def __init__(self, n_in: int, n_out: int, time_pool: int, *, batch_norm: bool) -> None:
        super().__init__()
        self.convolution = nn.Conv2d(n_in, n_out, 3, padding=1, bias=not batch_norm)
        self.norm = nn.BatchNorm2d(n_out) if batch_norm else nn.Identity()
        self.time_pool = time_pool

    def forward(self, x: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        if x.shape[2] < self.time_pool:
            x = functional.pad(x, (0, 0, 0, self.time_pool - x.shape[2]))
        x = self.norm(functional.max_pool2d(self.convolution(x), (self.time_pool, min(x.shape[3], 2))))
        lengths = (lengths // self.time_pool).clamp_min(1)
        return (x.permute(0, 2, 3, 1) * frame_mask(lengths, x.shape[2])[..., None]).relu_().permute(0, 3, 1, 2), lengths


class CRNN(nn.Module):
    """From `(batch, frames, n_features)`, padded with zeros, `lengths` and any `side` to `(batch, n_outputs)`.

    The arguments are those of `sklaffect.models.CRNNClassifier`.
    """

    def __init__(
        self,
        n_features: int,
        n_outputs: int,
        n_side: int,
        *,
        channels: Sequence[int],
        dense_sizes: Sequence[int],
        rnn: str,
        hidden_size: int,
        n_layers: int,
        batch_norm: bool,
        dropout: float,
        colour: bool,
    ) -> None:
        super().__init__()
        self.colour, widths = colour, [3 if colour else 1, *channels]
        self.blocks = nn.ModuleList(
            PictureBlock(*pair, 2 if depth < 3 else 1, batch_norm=batch_norm)
            for depth, pair in enumerate(pairwise(widths))
        )
        sizes = [widths[-1] * max(n_features >> len(channels), 1), *dense_sizes]
        self.dense = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(sizes))
        self.dropout = Dropout(dropout)
        self.recurrent = Recurrent(nn.LSTM, sizes[-1], hidden_size, n_layers, bidirectional=rnn == "bilstm")
        self.output = nn.Linear(self.recurrent.n_outputs + n_side, n_outputs)

    def forward(self, x: Tensor, lengths: Tensor, side: Tensor | None = None) -> Tensor:
        x = channels_last((colour_map(x, lengths) if self.colour else x[..., None]).permute(0, 3, 1, 2))
        for block in self.blocks:
            x, lengths = block(x, lengths)
        x = x.permute(0, 2, 3, 1).flatten(2)
        for layer in self.dense:
            x = self.dropout(layer(x).relu())
        with torch.autocast("cpu", enabled=False):  # oneDNN's LSTM is slower in bfloat16
            x = frame_mean(self.recurrent(x.float(), lengths), lengths)
        return self.output(self.dropout(x if side is None else torch.cat([x, side], dim=1)))
