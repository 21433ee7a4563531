"""Batches that are episodes: a few classes, with a support and queries for each."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor

from sklaffect.models._neural.data import Batch, Rows
from sklaffect.nn._layout import channels_last

_VALUES_AT_ONCE = 1 << 18  # of input, outside training


class Episodes(Rows):
    """With labels, a pass is `episodes_per_epoch` episodes. Without, it is the rows in order, to be embedded."""

    def __init__(self, X: np.ndarray, y: np.ndarray | None, network: Any) -> None:
        self.mean, self.scale, self.augment = network.feature_mean_, network.feature_scale_, network.augment
        self.n_episodes, self.seed = network.episodes_per_epoch, network.seed_
        super().__init__(X, y, network.device_)
        if y is not None:
            counts = np.bincount(y)
            self.members = torch.from_numpy(np.argsort(y, kind="stable"))
            self.starts, self.counts = (torch.from_numpy(one[counts > 1]) for one in (counts.cumsum() - counts, counts))
            typical = int(self.counts.median())
            self.n_way, self.k_shot = min(network.n_way, len(self.counts)), min(network.k_shot, typical - 1)
            self.n_query = min(network.n_query, typical - self.k_shot)

    def _to_tensor(self, X: np.ndarray) -> Tensor:
        scaled = X - self.mean
        scaled /= self.scale
        return torch.from_numpy(scaled)

    def n_batches(self, batch_size: int) -> int:
        return self.n_episodes

    def batches(self, batch_size: int, *, training: bool) -> Iterator[Batch]:
        if self.targets is None:
            for rows in self.inputs.split(max(_VALUES_AT_ONCE // self.inputs[0].numel(), 1)):
                yield channels_last(rows.to(self.device)), None
            return
        # Held-out episodes are the same in every epoch, so that their losses can be compared.
        generator = None if training else torch.Generator().manual_seed(self.seed)
        targets = torch.arange(self.n_way, device=self.device).repeat_interleave(self.n_query)
        for _ in range(self.n_episodes):
            x = self.inputs.index_select(0, self._draw(generator).to(self.home)).to(self.device)
            if training and self.augment is not None:
                x = self.augment(x)
            yield {"x": channels_last(x), "n_way": self.n_way, "k_shot": self.k_shot}, targets

    def _draw(self, generator: torch.Generator | None) -> Tensor:
        """One episode's rows. A small class repeats rows within its support or its queries, and never across them."""
        classes = torch.randperm(len(self.counts), generator=generator)[: self.n_way]
        counts = self.counts[classes, None]
        keys = torch.rand(self.n_way, int(counts.max()), generator=generator)
        keys.masked_fill_(torch.arange(keys.shape[1]) >= counts, 2)
        shuffled = keys.topk(min(self.k_shot + self.n_query, keys.shape[1]), largest=False).indices
        shots = (counts - 1).clamp_max(self.k_shot)
        places = torch.cat(
            [torch.arange(self.k_shot) % shots, shots + torch.arange(self.n_query) % (counts - shots)], 1
        )
        return self.members[self.starts[classes, None] + shuffled.gather(1, places)].flatten()
