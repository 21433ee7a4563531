"""An encoder's frames to a recording's result, a piece at a time, so that a long one's frames are never all held."""

from typing import Any

import numpy as np
lazy from torch import Tensor


def _weighted_sums(weights: np.ndarray, frames: Tensor) -> np.ndarray:
    return (frames.new_tensor(weights) @ frames).numpy(force=True)


class PooledRow:
    """The mean of a recording's frames, with their deviation or else weighted by the root of their loudness."""

    def __init__(self, waveform: np.ndarray, rate: int, pooling: str) -> None:
        self.waveform, self.rate, self.pooling, self.weight = waveform, rate, pooling, 0.0
        self.moments: Any = 0

    def add(self, frames: Tensor, times: np.ndarray, hop: float) -> None:
        weights, frames = np.ones(len(times)), frames.double()
        if self.pooling == "weighted":
            places = np.rint(times[:, None] * self.rate).astype(int) + np.arange(round(hop * self.rate))
            is_inside = (places >= 0) & (places < len(self.waveform))
            weights = np.sqrt((self.waveform.take(places, mode="clip") * is_inside).std(axis=1)) + 1e-9
        powers = (frames, frames.square()) if self.pooling == "mean+std" else (frames,)
        self.moments += np.stack([_weighted_sums(weights, power) for power in powers])
        self.weight += weights.sum()

    def result(self) -> np.ndarray:
        mean, *square = self.moments / self.weight
        return np.ravel([mean, *(np.sqrt(np.maximum(one - mean**2, 0)) for one in square)])


class ClockRows:
    """The mean of the frames within half a step of each row's time. A row that none reaches takes the nearest."""

    def __init__(self, n_rows: int, step: float) -> None:
        self.edges, self.weights = (np.arange(n_rows + 1) - 0.5) * step, np.zeros(n_rows)
        self.sums: Any = None

    def add(self, frames: Tensor, times: np.ndarray, hop: float) -> None:
        if self.sums is None:
            self.sums = np.zeros((len(self.weights), frames.shape[1]), np.float32)
        for start in range(0, len(times), 128):  # keeps the weights' matrix narrow
            near = times[start : start + 128]
            first, stop = (np.searchsorted(self.edges, [near[0] - hop, near[-1] + hop]) - [1, 0]).clip(0)
            # The seconds that each frame shares with each row.
            weights = np.diff(self.edges[first : stop + 1, None].clip(near - hop / 2, near + hop / 2), axis=0)
            self.sums[first:stop] += _weighted_sums(weights, frames[start : start + 128])
            self.weights[first:stop] += weights.sum(axis=1)

    def result(self) -> np.ndarray:
        is_reached = self.weights > 1e-6
        self.sums /= np.where(is_reached, self.weights, 1)[:, None].astype(np.float32)
        reached, others = np.flatnonzero(is_reached), np.flatnonzero(~is_reached)
        self.sums[others] = self.sums[reached[np.interp(others, reached, np.arange(len(reached))).round().astype(int)]]
        return self.sums
