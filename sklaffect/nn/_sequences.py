"""Layers for padded batches `(batch, frames, channels)`, whose output for a sequence doesn't depend on the padding.

`lengths` holds each sequence's true number of frames.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


def frame_mask(lengths: Tensor, n_frames: int) -> Tensor:
    """`(batch, frames, 1)`, true within each sequence."""
    return (torch.arange(n_frames, device=lengths.device) < lengths[:, None])[..., None]


def frame_mean(x: Tensor, lengths: Tensor) -> Tensor:
    """`(batch, channels)`, the mean over each sequence's own frames."""
    return (x * frame_mask(lengths, x.shape[1])).sum(dim=1) / lengths[:, None]


def reverse(x: Tensor, lengths: Tensor) -> Tensor:
    """Each sequence backwards within its own length, with the padding still after it."""
    n_sequences, n_frames = x.shape[:2]
    time = torch.arange(n_frames, device=x.device)
    source = torch.where(time < lengths[:, None], lengths[:, None] - 1 - time, time)
    rows = source + n_frames * torch.arange(n_sequences, device=x.device)[:, None]
    return x.flatten(0, 1).index_select(0, rows.flatten()).view(x.shape)


class ConvolutionBlock(nn.Module):
    """A convolution over time, optional batch norm, max pooling and ReLU. Padding must be zero, and stays so."""

    def __init__(self, n_in: int, n_out: int, kernel_size: int, pool_size: int, *, batch_norm: bool) -> None:
        super().__init__()
        # As a picture one pixel high, (batch, frames, channels) is already channels-last, which oneDNN does fastest.
        self.convolution = nn.Conv2d(n_in, n_out, (1, kernel_size), padding=(0, kernel_size // 2))
        self.norm = nn.BatchNorm2d(n_out) if batch_norm else nn.Identity()
        self.pool_size = pool_size

    def forward(self, x: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        if x.shape[1] < self.pool_size:
            x = functional.pad(x, (0, 0, 0, self.pool_size - x.shape[1]))
        picture = functional.max_pool2d(self.convolution(x[:, None].permute(0, 3, 1, 2)), (1, self.pool_size))
        # A last window that is only partly filled is dropped, unless it is the only one.
        lengths = (lengths // self.pool_size).clamp_min(1)
        x = self.norm(picture).permute(0, 2, 3, 1)[:, 0]
        return x.relu() * frame_mask(lengths, x.shape[1]), lengths


def recur(layer: nn.Module, x: Tensor) -> Any:
    """`layer(x)`, in float32 on a card. Asked for bfloat16, autocast gives cuDNN float16, where gradients underflow."""
    if not x.is_cuda:
        return layer(x)
    with torch.autocast("cuda", enabled=False):
        return layer(x.float())


class Recurrent(nn.Module):
    """LSTM or GRU layers, in one direction or both. Outputs beyond a sequence's length mean nothing.

    Packed sequences would bypass oneDNN, and a padded bidirectional layer would start in the padding. So the backward
    direction is a layer of its own, which reads each sequence reversed.
    """

    def __init__(
        self, cell: type[nn.LSTM | nn.GRU], n_in: int, n_hidden: int, n_layers: int, *, bidirectional: bool
    ) -> None:
        super().__init__()
        self.n_outputs = n_hidden * (1 + bidirectional)
        sizes = [n_in] + [self.n_outputs] * (n_layers - 1)
        self.forwards = nn.ModuleList(cell(size, n_hidden, batch_first=True) for size in sizes)
        self.backwards = nn.ModuleList(cell(size, n_hidden, batch_first=True) for size in sizes if bidirectional)

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        for depth, layer in enumerate(self.forwards):
            outputs = [recur(layer, x)[0]]
            if self.backwards:
                outputs.append(reverse(recur(self.backwards[depth], reverse(x, lengths))[0], lengths))
            x = torch.cat(outputs, dim=2)
        return x

    def final_states(self, outputs: Tensor, lengths: Tensor) -> Tensor:
        """What each direction gives once it has read the whole sequence."""
        last = outputs[torch.arange(len(outputs), device=outputs.device), lengths - 1]
        half = self.n_outputs // 2
        return torch.cat([last[:, :half], outputs[:, 0, half:]], dim=1) if self.backwards else last


class Attention(nn.Module):
    """Weights `(batch, frames)` that sum to 1 over each sequence: a softmax over a linear function of `tanh(x)`."""

    def __init__(self, n_in: int) -> None:
        super().__init__()
        self.score = nn.Linear(n_in, 1, bias=False)

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        return self.score(x.tanh()).masked_fill(~frame_mask(lengths, x.shape[1]), -torch.inf)[..., 0].softmax(dim=1)
