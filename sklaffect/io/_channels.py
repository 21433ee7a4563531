"""Several channels to one, without letting them cancel."""

import numpy as np

_MAX_SAMPLE = 2.0**32  # integer samples that were cast and never scaled still pass
_DEAD = 0.01  # of the loudest channel's RMS
_OPPOSED = -0.2  # a correlation


def as_floats(block: np.ndarray) -> np.ndarray:
    """`(samples, channels)` as float32, with integers scaled to -1..1."""
    if block.dtype.kind == "f":
        if not -_MAX_SAMPLE <= float(block.min()) <= float(block.max()) <= _MAX_SAMPLE:
            raise ValueError("it has NaN, infinite or huge samples. Repair them, or leave the recording out.")
        return block.astype(np.float32, copy=False)
    floats, full_scale = block.astype(np.float32), 2 ** (8 * block.itemsize - 1)
    if block.dtype.kind == "u":
        floats -= full_scale
    floats *= 1 / full_scale
    return floats


class Mixer:
    """Averages the channels of one recording's blocks, and learns on the way whether other weights are needed."""

    def __init__(self) -> None:
        self.weights: dict[int, np.ndarray] = {}  # for each number of channels
        self._scatter: dict[int, np.ndarray] = {}

    def mix(self, block: np.ndarray) -> np.ndarray:
        """One channel from float32 `(samples, channels)`."""
        n_channels = block.shape[1]
        if n_channels == 1:
            return np.ascontiguousarray(block[:, 0])
        if n_channels not in self.weights:
            self.weights[n_channels] = np.full(n_channels, 1 / n_channels, np.float32)
            self._scatter[n_channels] = np.zeros((n_channels, n_channels))
        sample = np.array(block[:: 7 if len(block) > 4096 else 1].T, np.float64, order="C")
        sample -= sample.mean(axis=1, keepdims=True)
        self._scatter[n_channels] += np.einsum("it,jt", sample, sample)
        weights = self.weights[n_channels]
        mono = block[:, 0] * weights[0]
        for channel in range(1, n_channels):
            mono += block[:, channel] * weights[channel]
        return mono

    def reweigh(self) -> bool:
        """Turn over each channel that opposes the first live one, and stop dead ones from lowering the level.

        Returns whether that changed anything, so that the blocks must be mixed again.
        """
        has_changed = False
        for n_channels, scatter in self._scatter.items():
            levels = np.sqrt(scatter.diagonal())
            is_live = levels >= _DEAD * levels.max()
            first = is_live.argmax()
            is_opposed = scatter[first] < _OPPOSED * levels[first] * levels
            self.weights[n_channels] = np.where(is_opposed, -1, 1).astype(np.float32) / int(is_live.sum())
            has_changed |= bool(is_opposed.any() or not is_live.all())
        return has_changed
