"""The multiscale CNN and BiLSTM of Li and Li."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from sklaffect.nn._dropout import Dropout
from sklaffect.nn._layout import channels_last
from sklaffect.nn._sequences import recur

_CHANNELS = (128, 384, 896)  # after each stage, at width 1
_GRID_CHANNELS = 20  # that the BiLSTM's two last states make, at width 1


def _rounded(size: float, multiple: int) -> int:
    return max(round(size / multiple), 1) * multiple


class _Stage(nn.Module):
    """Kernels of several sizes, joined with the stage's input, at half the height and width."""

    def __init__(self, n_in: int, n_out: int, kernel_sizes: Sequence[int], pool_first: bool) -> None:
        super().__init__()
        # Each size gets about the same arithmetic. Whole vectors of channels are the quickest.
        n_new, shares = n_out - n_in, [1 / size**2 for size in kernel_sizes]
        widths = [_rounded(n_new * share / sum(shares), 8 if n_new > 8 * len(shares) else 1) for share in shares[1:]]
        self.convolutions = nn.ModuleList(
            nn.Conv2d(n_in, width, size, padding=size // 2, bias=False)
            for width, size in zip([n_new - sum(widths), *widths], kernel_sizes, strict=True)
        )
        self.norm, self.pool_first = nn.BatchNorm2d(n_new), pool_first

    def forward(self, x: Tensor) -> Tensor:
        found = [convolution(x) for convolution in self.convolutions]
        if self.pool_first:
            new = self.norm(torch.cat([torch.max_pool2d(one, 2) for one in found], 1))
        else:
            new = torch.max_pool2d(self.norm(torch.cat(found, 1)), 2)
        # ReLU and joining commute with pooling, and have a quarter of the work after it.
        return torch.cat([new.relu_(), channels_last(torch.max_pool2d(x, 2).to(new.dtype))], 1)


class _Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.convolution = nn.Conv2d(channels, channels, 3, padding=1, bias=False)
        self.norm = nn.BatchNorm2d(channels)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.norm(self.convolution(x)).relu_()


class MultiscaleCNNBiLSTM(nn.Module):
    """Pictures `(batch, channels, height, width)` to logits. See `MultiscaleCNNBiLSTMClassifier` for the parameters."""

    def __init__(
        self,
        image_shape: Sequence[int],
        n_outputs: int,
        *,
        width: float = 1.0,
        kernel_sizes: Sequence[int] = (3, 5, 7),
        depths: Sequence[int] = (0, 0, 0),
        pool_first: bool = False,
        cnn: bool = True,
        bilstm: bool = True,
        dropout: float = 0.5,
    ) -> None:
        super().__init__()
        n_channels, n_rows, n_columns = image_shape
        self.grid, n_joined = (n_rows // 8, n_columns // 8), 0
        self.cnn = self.bilstm = None
        if cnn:
            layers: list[nn.Module] = []
            n_joined = n_channels
            for full, depth in zip(_CHANNELS, depths, strict=True):
                n_in, n_joined = n_joined, max(_rounded(full * width, 16), n_joined + len(kernel_sizes))
                layers += [_Stage(n_in, n_joined, kernel_sizes, pool_first)]
                layers += [_Residual(n_joined) for _ in range(depth)]
            self.cnn = nn.Sequential(*layers).to(memory_format=torch.channels_last)
        n_cells = self.grid[0] * self.grid[1]
        if bilstm:
            n_made = _rounded(_GRID_CHANNELS * width, 2)
            self.bilstm = nn.LSTM(n_channels * n_columns, n_cells * n_made // 2, bidirectional=True)
            n_joined += n_made
        n_dense = max(round(625 * width), 128)
        self.head = nn.Sequential(
            Dropout(dropout),
            nn.Linear(n_cells * n_joined, n_dense, bias=False),
            nn.BatchNorm1d(n_dense),
            nn.ReLU(),
            nn.Linear(n_dense, n_outputs),
        )

    def join(self, x: Tensor) -> Tensor:
        """Both branches' features, `(batch, height / 8, width / 8, channels)`."""
        found = [] if self.cnn is None else [self.cnn(channels_last(x)).permute(0, 2, 3, 1)]
        if self.bilstm is not None:
            last_states = recur(self.bilstm, x.permute(2, 0, 1, 3).flatten(2))[1][0]
            found.append(last_states.transpose(0, 1).reshape(len(x), *self.grid, -1))
        return torch.cat([one.to(found[0].dtype) for one in found], 3)

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.join(x).flatten(1))
