"""Attention over context frames, and BLSTMs over features and over labels. Each gives an output for every frame.

The recurrent layers take one step for every `context` frames, and their outputs are interpolated back.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from sklaffect.nn._dropout import Dropout
from sklaffect.nn._sequences import Recurrent, frame_mask


def to_steps(x: Tensor, lengths: Tensor, context: int) -> tuple[Tensor, Tensor, Tensor]:
    """The frames as `(batch, steps, context, features)`, equal weights for those of each step, and lengths in steps."""
    if extra := -x.shape[1] % context:
        x = functional.pad(x, (0, 0, 0, extra))
    is_inside = frame_mask(lengths, x.shape[1]).view(len(x), -1, context)
    return (
        x.unflatten(1, (-1, context)),
        is_inside / is_inside.sum(2, keepdim=True).clamp_min(1),
        -(-lengths // context),
    )


def _take_steps(y: Tensor, steps: Tensor) -> Tensor:
    """`y[row, steps[row]]` for each row, by whichever operation sums its gradient in a fixed order on the device."""
    if y.is_cuda:
        return y[torch.arange(len(y), device=y.device)[:, None], steps]
    return y.gather(1, steps[..., None].expand(-1, -1, y.shape[2]))


def to_frames(y: Tensor, n_steps: Tensor, context: int, n_frames: int) -> Tensor:
    """Straight lines between the steps' centres, level before a sequence's first and after its last."""
    position = ((torch.arange(n_frames, device=y.device) - (context - 1) / 2) / context).clamp_min(0)
    sides = (torch.minimum(position.long() + side, n_steps[:, None] - 1) for side in (0, 1))
    before, after = (_take_steps(y, side).float() for side in sides)
    return before.lerp(after, position.frac()[:, None])


def _weighted_sum(frames: Tensor, weights: Tensor) -> Tensor:
    return (weights[:, :, None].to(frames.dtype) @ frames)[:, :, 0]


class ContextAttention(nn.Module):
    """Weights for each step's frames, from those frames and from the previous step's prediction and weights.

    A bidirectional network has no previous prediction until it has read everything. So a first pass, whose weights
    come from the frames alone, supplies both.
    """

    def __init__(self, n_features: int, n_outputs: int, context: int, n_hidden: int = 8) -> None:
        super().__init__()
        self.content = nn.Linear(n_features, n_hidden, bias=False)
        self.place = nn.Parameter(torch.zeros(context, n_hidden))
        self.previous = nn.Linear(n_outputs + context, n_hidden, bias=False)
        self.score = nn.Linear(n_hidden, 1, bias=False)

    def forward(self, frames: Tensor, is_inside: Tensor, predict: Callable[[Tensor], Tensor]) -> Tensor:
        def weigh(hidden: Tensor) -> Tensor:
            return self.score(hidden.tanh())[..., 0].float().masked_fill(~is_inside, -1e30).softmax(dim=2)

        content = self.content(frames) + self.place
        with torch.no_grad():
            first = weigh(content)
            previous = functional.pad(torch.cat([predict(first), first], dim=2), (0, 0, 1, -1))
        return weigh(content + self.previous(previous)[:, :, None])


class FeatureContext(nn.Module):
    """From `(batch, frames, n_features)`, padded with zeros, and `lengths` to `(batch, frames, n_outputs)`.

    The arguments are those of `sklaffect.models.HierarchicalContextRegressor`.
    """

    def __init__(
        self,
        n_features: int,
        n_outputs: int,
        *,
        context: int,
        attention: bool,
        join: str,
        dense_size: int | None,
        feature_context: bool,
        hidden_size: int,
        n_layers: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.context, self.join = context, join
        self.attention = ContextAttention(n_features, n_outputs, context) if attention else None
        width = n_features * (context if join == "concatenate" else 1)
        self.dropout = Dropout(dropout)
        self.dense = nn.Sequential(nn.Linear(width, dense_size), nn.ReLU(), Dropout(dropout)) if dense_size else None
        width = dense_size or width
        self.recurrent = (
            Recurrent(nn.LSTM, width, hidden_size, n_layers, bidirectional=True) if feature_context else None
        )
        self.output = nn.Linear(2 * hidden_size if feature_context else width, n_outputs)

    def _predict(self, frames: Tensor, weights: Tensor, n_steps: Tensor) -> Tensor:
        if self.join == "concatenate":  # scaled so that equal weights leave the frames as they are
            x = self.dropout((frames * (self.context * weights)[..., None]).flatten(2))
        else:
            x = self.dropout(_weighted_sum(frames, weights))
        x = x if self.dense is None else self.dense(x)
        return self.output(x if self.recurrent is None else self.recurrent(x, n_steps))

    def attend(self, x: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """As `to_steps`, with the attention's weights."""
        frames, weights, n_steps = to_steps(x, lengths, self.context)
        if self.attention is not None:
            weights = self.attention(frames, weights > 0, lambda first: self._predict(frames, first, n_steps))
        return frames, weights, n_steps

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        frames, weights, n_steps = self.attend(x, lengths)
        return to_frames(self._predict(frames, weights, n_steps), n_steps, self.context, x.shape[1])


class LabelContext(nn.Module):
    """One BLSTM layer from traces to traces. If `residual`, it learns a correction, and starts as the identity."""

    def __init__(self, n_outputs: int, *, context: int, hidden_size: int, residual: bool) -> None:
        super().__init__()
        self.context, self.residual = context, residual
        self.recurrent = Recurrent(nn.LSTM, n_outputs, hidden_size, 1, bidirectional=True)
        self.output = nn.Linear(2 * hidden_size, n_outputs)
        if residual:
            nn.init.zeros_(self.output.weight)
            nn.init.zeros_(self.output.bias)

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        frames, weights, n_steps = to_steps(x, lengths, self.context)
        y = to_frames(
            self.output(self.recurrent(_weighted_sum(frames, weights), n_steps)), n_steps, self.context, x.shape[1]
        )
        return x + y if self.residual else y
