"""Dropout that is quick on a CPU."""

import numpy as np
import torch
from torch import Tensor, nn


class Dropout(nn.Dropout):
    """`nn.Dropout`, which on a CPU spends a draw on each value. This cuts each draw into four 16-bit numbers."""

    def forward(self, input: Tensor) -> Tensor:
        if not (self.training and input.is_cpu and 0 < self.p < 1):
            return super().forward(input)
        draws = torch.empty(-(-input.numel() // 4), dtype=torch.int64).random_(-(2**63), None)
        is_kept = draws.numpy().view(np.int16)[: input.numel()] >= round(self.p * 2**16) - 2**15
        mask = np.multiply(is_kept, 1 / (1 - self.p), dtype=np.float32).reshape(input.shape)
        return input * torch.from_numpy(mask).to(input.dtype)
