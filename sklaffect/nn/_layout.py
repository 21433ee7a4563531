"""How pictures lie in memory."""

import torch
from torch import Tensor


def channels_last(x: Tensor) -> Tensor:
    """Pictures in the layout that oneDNN and cuDNN do fastest. `contiguous` would leave one channel as it is."""
    return torch.empty_like(x, memory_format=torch.channels_last).copy_(x) if x.ndim == 4 else x
