"""Networks that give a value for every frame."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import torch
from sklearn.base import RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from skorch.callbacks import EarlyStopping
from torch import Tensor

from sklaffect._utils.delay import delay_in_rows
from sklaffect._utils.messages import check_choice, check_positive
from sklaffect.io import as_traces, object_array
from sklaffect.metrics import concordance_correlation
from sklaffect.models._neural.data import Batch, Epochs
from sklaffect.models._neural.estimator import NeuralEstimator
from sklaffect.models._neural.holdout import hold_out
from sklaffect.models._neural.sequences import SequenceNetwork, Sequences
from sklaffect.nn import CCCLoss, RMSELoss

_LOSSES = {"ccc": CCCLoss, "rmse": RMSELoss}
_ADAPT = 60.0


def _levels_are_alike(traces: np.ndarray) -> bool:
    """Whether under a quarter of each dimension's variance lies between the recordings."""
    table = pd.DataFrame(np.concatenate(traces))
    levels = table.groupby(np.repeat(np.arange(len(traces)), [len(trace) for trace in traces])).transform("mean")
    return bool((levels.where(table.notna()).var() < table.var() / 4).all())


class Traces(Sequences):
    """Sequences with a target for each frame. The frames are delayed to meet their targets."""

    def __init__(self, X: np.ndarray, y: np.ndarray | None, network: BaseSequenceRegressor) -> None:
        self.delay, self.adapt = network.delay_rows_, network.adapt_ and network.adapt_ / network.step
        super().__init__(X, y, network)

    def _to_tensor(self, X: np.ndarray) -> Tensor:
        frames = super()._to_tensor(X)
        if self.adapt is not None:
            for sequence in np.split(frames.numpy(), self.lengths.cumsum(0).tolist())[:-1]:
                sequence -= (sequence.sum(axis=0, dtype=np.float64) / (len(sequence) + self.adapt)).astype(np.float32)
        return frames

    def _to_targets(self, y: np.ndarray) -> Tensor:
        return torch.from_numpy(np.concatenate([*y, np.full_like(y[0][:1], np.nan)]))  # padding reads a gap

    def _rows_to_crop(self, crop: int) -> Tensor:
        """Each sequence as often as it takes to cover it, so that all frames weigh the same."""
        return torch.repeat_interleave((self.lengths / crop).round().long().clamp_min(1))

    def _read(self, rows: Tensor, index: Tensor, is_inside: Tensor) -> tuple[Tensor, Tensor | None]:
        x = self._gather(self.inputs, torch.maximum(index - self.delay, self.starts[rows, None]), is_inside)
        return x, None if self.targets is None else self._gather(self.targets, index, is_inside)


class BaseSequenceRegressor(RegressorMixin, SequenceNetwork):
    """Base of regressors from sequences to traces. `y` has a `(frames,)` or `(frames, dimensions)` for each sequence.

    The module gives `(batch, frames, n_outputs)`, and learns standardised targets. NaN in `y` is a gap, which the loss
    and the score leave out. Predictions are in the units of `y` and on its clock, so they lag as the raters did.

    Parameters
    ----------
    criterion : {"ccc", "rmse"} or class, default="ccc"
        A class of your own must leave out NaN targets, which also mark the padding.
    delay : float or "auto", default="auto"
        How many seconds the ratings lag the features. "auto" estimates it from the training data, up to 8 s.
    adapt : float, "auto" or None, default=None
        Take each recording's mean features for its voice and microphone, and remove them: half for a recording of
        this many seconds, less for a shorter one and more for a longer. That erases an emotion that lasts throughout,
        so use it only where every recording has a like mix of emotions. "auto" is 60 only where under a
        quarter of each dimension's variance lies between the training recordings, and otherwise None.
    target_names : sequence of str, default=None
        The dimensions' names, for reports, tables and plots.
    early_stopping : bool or "training", default=True
        True holds whole recordings out. "training" holds nothing out, and watches the training CCC.
    **kwargs
        The parameters of `SequenceNetwork` and `NeuralEstimator`.

    Attributes
    ----------
    delay_ : float
        The delay that is used, in seconds.
    adapt_ : float or None
    target_mean_, target_scale_ : float or array of shape (n_outputs,)
    """

    predicts_traces = True
    predict_proba = available_if(lambda self: False)(NeuralEstimator.predict_proba)

    def __init__(
        self,
        *,
        criterion: Any = "ccc",
        delay: float | str = "auto",
        adapt: float | str | None = None,
        target_names: Any = None,
        step: float = 0.04,
        **kwargs: Any,
    ) -> None:
        super().__init__(step=step, **kwargs)
        self.criterion = criterion
        self.delay = delay
        self.adapt = adapt
        self.target_names = target_names

    def _check_params(self) -> None:
        super()._check_params()
        if isinstance(self.criterion, str):
            check_choice("criterion", self.criterion, _LOSSES)
        if self.adapt not in ("auto", None):
            check_positive("adapt, unless it is 'auto' or None,", self.adapt, or_zero=True)
        if isinstance(self.early_stopping, str):
            check_choice("early_stopping, which is neither True nor False:", self.early_stopping, ["training"])

    def _maker(self, what: str) -> Any:
        maker = super()._maker(what)
        return _LOSSES[maker] if what == "criterion" and isinstance(maker, str) else maker

    def get_default_callbacks(self) -> list[tuple[str, Any]]:
        callbacks = dict(super().get_default_callbacks())
        if self.early_stopping == "training":
            callbacks["early_stopping"] = EarlyStopping(
                "train_ccc", self.patience, lower_is_better=False, load_best=True
            )
        return list(callbacks.items())

    def _learn_targets(self, X: np.ndarray, y: Any, classes: Any) -> None:
        traces = as_traces(y, [len(sequence) for sequence in X])
        joined = np.concatenate(traces)
        if np.isnan(joined).all(axis=0).any():
            raise ValueError("y has a dimension with no ratings, only NaN. Leave that dimension out.")
        self.n_outputs_ = joined.shape[1]
        if self.target_names is not None and np.shape(self.target_names) != (self.n_outputs_,):
            raise ValueError(f"target_names is {self.target_names!r}. Give a list of {self.n_outputs_}, as y has.")
        shape = np.shape(next(iter(y.to_numpy() if hasattr(y, "columns") else y)))[1:]
        varies = np.nanmax(joined, axis=0) > np.nanmin(joined, axis=0)
        self.target_mean_ = np.nanmean(joined, axis=0).reshape(shape)
        self.target_scale_ = np.where(varies, np.nanstd(joined, axis=0), 1e-9).reshape(shape)
        self.delay_rows_ = delay_in_rows(self.delay, self.step, X, traces)
        self.delay_ = round(self.delay_rows_ * self.step, 9)
        self.adapt_: Any = self.adapt
        if self.adapt == "auto":
            self.adapt_ = _ADAPT if len(traces) > 1 and _levels_are_alike(traces) else None

    def _encode(self, X: np.ndarray, y: Any) -> tuple[np.ndarray, np.ndarray]:
        traces = as_traces(y, [len(sequence) for sequence in X])
        if (found := traces[0].shape[1]) != self.n_outputs_:
            raise ValueError(f"y has {found} dimension(s), and the network has {self.n_outputs_}. Fit it again.")
        scaled = (((trace - self.target_mean_) / self.target_scale_).astype(np.float32) for trace in traces)
        return object_array(scaled), np.zeros(len(traces), int)

    def _decode(self, targets: Any) -> np.ndarray:
        shape = self.target_mean_.shape
        return object_array(one.reshape(len(one), *shape) * self.target_scale_ + self.target_mean_ for one in targets)

    def _hold_out(self, strata: np.ndarray, groups: Any) -> np.ndarray | None:
        if self.early_stopping == "training":
            return None
        return hold_out(strata, groups, self.validation_fraction, self.seed_, fewest=1)

    def _make_dataset(self, X: np.ndarray, targets: np.ndarray | None) -> Traces:
        return Traces(X, targets, self)

    def _check_outputs(self, outputs: Tensor, n_rows: int) -> None:
        if outputs.ndim != 3 or outputs.shape[2] != self.n_outputs_:
            raise ValueError(f"The module gives shape {tuple(outputs.shape)}. It needs (batch, frames, n_outputs).")

    def run_single_epoch(self, iterator: Epochs, training: bool, prefix: str, step_fn: Callable[[Batch], Any]) -> None:
        """As in skorch, and the history gets the epoch's CCC as `train_ccc` or `valid_ccc`."""
        pairs = []

        def step_and_keep(batch: Batch) -> Any:
            step = step_fn(batch)
            pairs.append(torch.stack([step["y_pred"].detach(), batch[1]]).flatten(1, 2))  # type: ignore[list-item]
            return step

        super().run_single_epoch(iterator, training, prefix, step_and_keep)
        self.history.record(f"{prefix}_ccc", 1 - CCCLoss()(*torch.cat(pairs, dim=1)).item())

    def forward_iter(self, X: Any, training: bool = False, device: Any = "cpu") -> Iterator[Tensor]:
        """Yield the module's outputs for each sequence, `(frames, n_outputs)`."""
        for outputs in self._each_sequence(X, lambda batch: self.evaluation_step(batch, training), by_frame=True):
            yield torch.from_numpy(outputs).to(device)

    def predict(self, X: Any) -> np.ndarray:
        """A 1-D object array of traces, shaped as those of `y` were, with a row for each frame."""
        return self._decode(self._each_sequence(X, self.evaluation_step, by_frame=True))

    def score(self, X: Any, y: Any) -> float:
        """The concordance correlation of all the recordings joined, averaged over the dimensions."""
        return concordance_correlation(y, self.predict(X))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags
