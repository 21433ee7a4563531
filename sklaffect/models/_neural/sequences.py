"""Networks whose inputs are sequences of any length."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor

from sklaffect._utils import runtime
from sklaffect._utils.messages import check_positive
from sklaffect._utils.scaling import safe_scale
from sklaffect._utils.spill import empty_beside
from sklaffect.base import SequenceInput
from sklaffect.io import object_array
from sklaffect.models._neural.classifier import BaseNeuralClassifier
from sklaffect.models._neural.data import Batch, Rows, count_batches
from sklaffect.models._neural.estimator import NeuralEstimator, check_finite

_FRAMES_AT_ONCE = 1 << 15  # outside training
_JITTER = 0.1  # lengths are blurred by this share before sorting, so that batches differ between epochs


def _as_list(augment: Any) -> list[Any]:
    return list(augment) if isinstance(augment, list | tuple) else [] if augment is None else [augment]


class Sequences(Rows):
    """Standardised sequences, end to end in one tensor. A batch holds sequences of like length, padded with zeros."""

    def __init__(self, X: np.ndarray, y: np.ndarray | None, network: SequenceNetwork) -> None:
        self.mean, self.scale, self.augment = network.feature_mean_, network.feature_scale_, _as_list(network.augment)
        self.lengths = torch.tensor([len(sequence) for sequence in X])
        self.starts = self.lengths.cumsum(0) - self.lengths
        self.crop = None if network.crop is None else max(round(network.crop / network.step), 1)
        super().__init__(X, y, network.device_)

    def _to_tensor(self, X: np.ndarray) -> Tensor:
        frames = empty_beside(X, (int(self.lengths.sum()) + 1, len(self.mean)))
        np.concatenate([*X, self.mean[None]], out=frames)  # the last row becomes the zeros that padding reads
        frames -= self.mean
        frames /= self.scale
        return torch.from_numpy(frames)

    def order(self) -> np.ndarray:
        return self.lengths.argsort(stable=True).numpy()

    def n_batches(self, batch_size: int) -> int:
        return count_batches(len(self if self.crop is None else self._rows_to_crop(self.crop)), batch_size)

    def batches(self, batch_size: int, *, training: bool) -> Iterator[Batch]:
        for rows, starts, lengths in self._random_crops(batch_size) if training else self._whole():
            time = torch.arange(int(lengths.max()))
            x, targets = self._read(rows, starts[:, None] + time, time < lengths[:, None])
            lengths = lengths.to(self.device)
            for change in self.augment if training else ():
                x = change(x, lengths)
            yield {"x": x, "lengths": lengths, **self._arguments(rows)}, targets

    def _arguments(self, rows: Tensor) -> dict[str, Tensor]:
        """What else the module gets for these rows."""
        return {}

    def _read(self, rows: Tensor, index: Tensor, is_inside: Tensor) -> tuple[Tensor, Tensor | None]:
        """The inputs and targets of a batch, whose frames are at `index`, `(batch, frames)`."""
        return self._gather(self.inputs, index, is_inside), self._targets(rows)

    def _gather(self, frames: Tensor, index: Tensor, is_inside: Tensor) -> Tensor:
        flat = torch.where(is_inside, index, len(frames) - 1).flatten().to(self.home)
        return frames.index_select(0, flat).view(*index.shape, -1).to(self.device)

    def _rows_to_crop(self, crop: int) -> Tensor:
        """Every sequence gives as many crops as it takes to cover one of average length, so all weigh the same."""
        return torch.arange(len(self)).repeat(max(round(float(self.lengths.double().mean()) / crop), 1))

    def _random_crops(self, batch_size: int) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        rows = torch.arange(len(self)) if self.crop is None else self._rows_to_crop(self.crop)
        lengths = self.lengths[rows] if self.crop is None else self.lengths[rows].clamp_max(self.crop)
        starts = (
            self.starts[rows] + (torch.rand(len(rows), dtype=torch.float64) * (self.lengths[rows] - lengths + 1)).long()
        )
        by_length = (lengths * (1 + _JITTER * torch.rand(len(rows)))).argsort()
        parts = by_length.tensor_split(count_batches(len(rows), batch_size))
        for number in torch.randperm(len(parts)).tolist():
            yield rows[parts[number]], starts[parts[number]], lengths[parts[number]]

    def _whole(self) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        order, first = torch.from_numpy(self.order()), 0
        lengths = self.lengths[order].tolist()
        for stop in range(1, len(order) + 1):
            if stop == len(order) or (stop + 1 - first) * lengths[stop] > _FRAMES_AT_ONCE:
                rows, first = order[first:stop], stop
                yield rows, self.starts[rows], self.lengths[rows]


class SequenceNetwork(SequenceInput, NeuralEstimator):
    """What classifiers and regressors of sequences share. Features are standardised by the training frames.

    The module's `forward` gets `x`, `(batch, frames, features)` and padded with zeros, and `lengths`, `(batch,)`. The
    layers of `sklaffect.nn` keep the padding from changing the output.

    Parameters
    ----------
    crop : float or None, default=3.0
        Train on random pieces of at most this many seconds. An epoch takes about as many frames as the data has.
        Prediction always reads whole sequences.
    step : float, default=0.01
        The seconds between frames: the extractor's `step`.
    augment : callable or list of them, default=None
        Changes each training batch, as `augment(x, lengths)`. See `FeatureMasker` and `RandomWarp`.
    **kwargs
        The parameters of `NeuralEstimator`.

    Attributes
    ----------
    feature_mean_, feature_scale_ : array of shape (n_features,)
    """

    def __init__(self, *, crop: float | None = 3.0, step: float = 0.01, augment: Any = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.crop = crop
        self.step = step
        self.augment = augment

    def _check_params(self) -> None:
        super()._check_params()
        check_positive("step", self.step)
        if self.crop is not None:
            check_positive("crop", self.crop)
        if not all(map(callable, _as_list(self.augment))):
            raise ValueError(
                f"augment is {self.augment!r}. Give FeatureMasker(), or a function of a batch and its lengths. An "
                "Augmenter changes waveforms, and goes before the extractor in the Pipeline."
            )

    def _check_inputs(self, X: Any, *, reset: bool) -> np.ndarray:
        sequences = super()._check_inputs(X, reset=reset)
        if reset:
            n_frames = sum(map(len, sequences))
            mean = sum(sequence.sum(axis=0, dtype=np.float64) for sequence in sequences) / n_frames
            deviation = np.sqrt(sum(np.square(sequence - mean).sum(axis=0) for sequence in sequences) / n_frames)
            self.feature_mean_ = np.asarray(mean, np.float32)
            self.feature_scale_ = safe_scale(mean, deviation).astype(np.float32)
        return sequences

    def _make_dataset(self, X: np.ndarray, targets: np.ndarray | None) -> Sequences:
        return Sequences(X, targets, self)

    def _each_sequence(self, X: Any, compute: Callable[[Batch], Tensor], *, by_frame: bool = False) -> np.ndarray:
        """What `compute` gives for each sequence, without gradients. `by_frame` cuts off its padding."""
        self.check_is_fitted()
        self._move_to_device()
        self.module_.eval()
        dataset, found = self._make_dataset(self._check_inputs(X, reset=False), None), []
        with torch.no_grad(), runtime.exact_kernels(self.device_):
            for batch in self.get_iterator(dataset):
                rows = zip(compute(batch).numpy(force=True), batch[0]["lengths"].tolist(), strict=True)
                found += [row[:length] if by_frame else row for row, length in rows]
        check_finite(found)
        return object_array(found)[np.argsort(dataset.order())]


class BaseSequenceClassifier(SequenceNetwork, BaseNeuralClassifier):
    """Base of classifiers with one label for each sequence, with the parameters of both its bases."""
