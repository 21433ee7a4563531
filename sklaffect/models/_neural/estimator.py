"""Training and running a network as a scikit-learn estimator."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Self

import numpy as np
import torch
from sklearn.exceptions import NotFittedError
from sklearn.utils import check_consistent_length, check_random_state
from sklearn.utils.validation import validate_data
from skorch.callbacks import EarlyStopping
from torch import Tensor

from sklaffect._utils import runtime
from sklaffect._utils.messages import check_choice, check_positive, check_share
from sklaffect._utils.params import defaults
from sklaffect.exceptions import StopTraining
from sklaffect.models._neural.components import Components
from sklaffect.models._neural.data import Batch, Epochs, Rows
from sklaffect.models._neural.holdout import hold_out
from sklaffect.models._neural.optimizer import step_and_clear
from sklaffect.models._neural.schedules import SCHEDULES, scheduled


class NeuralEstimator(Components, ABC):
    """The `skorch.NeuralNet` under every network. Subclass `BaseNeuralClassifier` or `BaseNeuralRegressor`.

    A subclass sets `module` to a torch module's class, and has a constructor that stores its own parameters and passes
    `**kwargs` up. The module's constructor gets, by name, any of those parameters, `n_features` and `n_outputs`. If
    the module has a `penalty()` method, its value is added to the training loss.

    Parameters
    ----------
    lr : float, default=1e-3
        The learning rate.
    lr_schedule : {"constant", "cosine", "one-cycle"}, default="constant"
        "cosine" lowers the rate each epoch, from `lr` to nearly zero at `max_epochs`. "one-cycle" raises it at each
        batch for a tenth of the training, and then lowers it to zero, which suits a few long epochs.
    max_epochs : int, default=100
    batch_size : int, default=64
        Batches are evened out, so some are a little smaller. -1 uses all the rows.
    optimizer : class, default=torch.optim.AdamW
    early_stopping : bool, default=True
        Hold some rows out, stop when their loss no longer falls, and keep the best epoch's weights. With `groups`,
        whole speakers are held out. Where fewer than 8 rows could be spared, all train for `max_epochs`.
    validation_fraction : float, default=0.15
        About what share to hold out.
    patience : int, default=10
        How many epochs without a better loss end the training.
    callbacks : list, default=None
        skorch callbacks. They are copied, and the copies are in `callbacks_`.
    warm_start : bool, default=False
        Make `fit` go on from the current weights.
    device : str, default="auto"
        "auto" is CUDA where there is a card, and else the CPU. It is resolved at each use.
    mixed_precision : bool or "auto", default="auto"
        Train in bfloat16. "auto" does so on cards that have it and, for networks of pictures, on such CPUs.
        Prediction is always in float32.
    n_threads : int, default=1
        CPU threads for training. -1 uses torch's setting, and then the model depends on the machine and on `n_jobs`.
    random_state : int or RandomState, default=None
        Seeds the weights, the batches, dropout and the held-out rows. No global generator changes.
    verbose : int, default=0
        1 prints skorch's table of epochs.
    **kwargs
        `module__x`, `criterion__x`, `optimizer__x` and `callbacks__name__x`, as in skorch.

    Attributes
    ----------
    module_ : torch.nn.Module
    history : skorch.history.History
    device_ : torch.device
        Where `module_` is.
    n_features_in_, n_outputs_ : int
    """

    gains_from_bfloat16 = False  # on a CPU, where only large convolutions repay the conversions

    def __init__(
        self,
        *,
        lr: float = 1e-3,
        lr_schedule: str = "constant",
        max_epochs: Any = 100,
        batch_size: int = 64,
        optimizer: Any = torch.optim.AdamW,
        early_stopping: bool | str = True,
        validation_fraction: float = 0.15,
        patience: int = 10,
        callbacks: list[Any] | None = None,
        warm_start: bool = False,
        device: Any = "auto",
        mixed_precision: bool | str = "auto",
        n_threads: int = 1,
        random_state: int | np.random.RandomState | None = None,
        verbose: int = 0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.lr = lr
        self.lr_schedule = lr_schedule
        self.max_epochs = max_epochs
        self.batch_size = batch_size
        self.optimizer = optimizer
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.patience = patience
        self.callbacks = callbacks
        self.warm_start = warm_start
        self.device = device
        self.mixed_precision = mixed_precision
        self.n_threads = n_threads
        self.random_state = random_state
        self.verbose = verbose

    @abstractmethod
    def _learn_targets(self, X: np.ndarray, y: Any, classes: Any) -> None:
        """Set `n_outputs_`, and whatever `_encode` needs."""

    @abstractmethod
    def _encode(self, X: np.ndarray, y: Any) -> tuple[np.ndarray, np.ndarray]:
        """The targets as the loss takes them, and the numbered strata that a held-out part should balance."""

    def _check_params(self) -> None:
        super()._check_params()
        check_positive("lr", self.lr)
        self._count_epochs(1)
        check_choice("lr_schedule", self.lr_schedule, SCHEDULES)
        check_share("validation_fraction", self.validation_fraction)
        for name in ("patience", "batch_size", "n_threads"):
            if getattr(self, name) != -1 or name == "patience":
                check_positive(name, getattr(self, name), whole=True)
        if not isinstance(self.mixed_precision, bool):
            check_choice("mixed_precision, which is neither True nor False:", self.mixed_precision, ["auto"])

    def _count_epochs(self, n_rows: int) -> int:
        check_positive("max_epochs", self.max_epochs, whole=True)
        return self.max_epochs

    def _check_inputs(self, X: Any, *, reset: bool) -> np.ndarray:
        return validate_data(self, X, reset=reset, dtype=np.float32, order="C")

    def _make_dataset(self, X: np.ndarray, targets: np.ndarray | None) -> Rows:
        return Rows(X, targets, self.device_)

    def _module_arguments(self) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in defaults(type(self)).keys() - defaults(NeuralEstimator).keys()}
        return {**own, "n_features": self.n_features_in_, "n_outputs": self.n_outputs_}

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Train from new weights. `groups` are the speakers, whom early stopping then holds out whole."""
        return self._train(X, y, groups, None, None, anew=not (self.warm_start and self.initialized_))

    def partial_fit(self, X: Any, y: Any, classes: Any = None, groups: Any = None, epochs: int | None = None) -> Self:
        """Train for up to `epochs` more, or `max_epochs`. The first call needs `classes` if `y` lacks some."""
        return self._train(X, y, groups, classes, epochs, anew=not self.initialized_)

    def _train(self, X: Any, y: Any, groups: Any, classes: Any, epochs: int | None, *, anew: bool) -> Self:
        self._check_params()
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        device = runtime.resolve_device(self.device)
        if anew:
            self.__dict__.pop("module_", None)
            self.initialized_, self.history_ = False, None
            self.seed_ = int(check_random_state(self.random_state).randint(2**31 - 1))
        X = self._check_inputs(X, reset=anew)
        if anew:
            self._learn_targets(X, y, classes)
        targets, strata = self._encode(X, y)
        check_consistent_length(X, targets)
        epochs = epochs or self._count_epochs(len(X))
        is_held = self._hold_out(strata, groups) if self.early_stopping else None

        with runtime.reproducible(self.seed_ + len(self.history_ or ()), device, self.n_threads):
            if anew:
                self._start(X)
            else:
                self._resume_optimizer()
            self._move_to_device()
            self._bfloat16 = runtime.uses_bfloat16(device, self.mixed_precision, on_cpu=self.gains_from_bfloat16)
            self.optimizer_.zero_grad()
            self.notify("on_train_begin", X=X, y=targets, epochs=epochs)
            try:
                self.fit_loop(X, targets, epochs, is_held)
            except StopTraining:
                pass
            except KeyboardInterrupt:
                # skorch's early stopping raises this too. Any other is the user's, and must not end in a score.
                if not any(isinstance(cb, EarlyStopping) and cb.misses_ == cb.patience for _, cb in self.callbacks_):
                    raise
            self.notify("on_train_end", X=X, y=targets)
        return self

    def _hold_out(self, strata: np.ndarray, groups: Any) -> np.ndarray | None:
        return hold_out(strata, groups, self.validation_fraction, self.seed_)

    def _start(self, X: np.ndarray) -> None:
        """Build everything, and try the module on a few rows, which also gives lazy layers their shapes."""
        self.initialize()
        self.module_.eval()
        inputs, _ = next(self._make_dataset(X[:3], None).batches(-1, training=False))
        with torch.no_grad():
            self._check_outputs(self._call(inputs), len(X[:3]))

    def _check_outputs(self, outputs: Tensor, n_rows: int) -> None:
        if outputs.shape != (n_rows, self.n_outputs_):
            raise ValueError(
                f"The module gives shape {tuple(outputs.shape)} for {n_rows} rows, and y needs {self.n_outputs_} "
                "output(s) a row. Give its constructor an n_outputs parameter, which is then filled in."
            )

    def fit_loop(self, X: np.ndarray, y: np.ndarray, epochs: int, is_held: np.ndarray | None = None) -> Self:
        """skorch's loop and notifications, on checked `X` and encoded `y`."""
        if is_held is None or not is_held.any():
            datasets = {"train": self._make_dataset(X, y)}
        else:
            datasets = {
                part: self._make_dataset(X[rows], y[rows]) for part, rows in (("train", ~is_held), ("valid", is_held))
            }
        shown = {f"dataset_{part}": datasets.get(part) for part in ("train", "valid")}
        n_batches = datasets["train"].n_batches(self.batch_size)
        for epoch in range(epochs):
            train_step = scheduled(self.train_step, self.lr_schedule, self.optimizer_, epoch, epochs, n_batches)
            self.notify("on_epoch_begin", **shown)
            for part, dataset in datasets.items():
                training = part == "train"
                step = train_step if training else self.validation_step
                self.run_single_epoch(self.get_iterator(dataset, training), training, part, step)
            self.notify("on_epoch_end", **shown)
        return self

    def get_iterator(self, dataset: Rows, training: bool = False) -> Epochs:
        return Epochs(dataset, self.batch_size, training=training)

    def _has_callbacks(self) -> bool:
        """Whether the user gave any. The default ones act only between epochs."""
        return bool(self.callbacks) or any(name.startswith("callbacks__") for name in self._keywords)

    def run_single_epoch(self, iterator: Epochs, training: bool, prefix: str, step_fn: Callable[[Batch], Any]) -> None:
        """As in skorch. Without callbacks to tell, losses are read at the end, since each reading makes a GPU wait."""
        if self._has_callbacks():
            super().run_single_epoch(iterator, training, prefix, step_fn)
        else:
            sizes, losses = zip(
                *((len(step["y_pred"]), step["loss"].detach()) for step in map(step_fn, iterator)), strict=True
            )
            self.history[-1]["batches"] += [
                {f"{prefix}_loss": loss, f"{prefix}_batch_size": size}
                for loss, size in zip(torch.stack(losses).tolist(), sizes, strict=True)
            ]
            self.history.record(f"{prefix}_batch_count", len(sizes))
        if not np.isfinite([batch.get(f"{prefix}_loss", 0) for batch in self.history[-1]["batches"]]).all():
            raise ValueError(
                f"The loss became NaN or infinite in epoch {len(self.history)}. Standardise the features, or lower lr."
            )

    def train_step(self, batch: Batch) -> dict[str, Tensor]:
        """As in skorch, but without the closure and the notification where nothing needs them."""
        if self._has_callbacks() or isinstance(self.optimizer_, torch.optim.LBFGS):
            return super().train_step(batch)
        step = self.train_step_single(batch)
        step_and_clear(self.optimizer_)
        return step

    def _set_training(self, training: bool = True) -> None:
        if self.module_.training != training:  # skorch would visit every layer at every step
            self.module_.train(training)

    def _call(self, x: Any) -> Tensor:
        """The module's output for a batch. As in skorch, a tuple's first item is the prediction."""
        outputs = self.module_(**x) if isinstance(x, Mapping) else self.module_(x)
        return (outputs[0] if isinstance(outputs, tuple) else outputs).float()

    def infer(self, x: Any) -> Tensor:
        with runtime.autocast(self.device_, self._bfloat16 and self.module_.training):
            return self._call(x)

    def get_loss(self, y_pred: Tensor, y_true: Tensor, X: Any = None, training: bool = False) -> Tensor:
        loss = self.criterion_(y_pred, y_true)
        return loss + self.module_.penalty() if training and hasattr(self.module_, "penalty") else loss

    def __sklearn_is_fitted__(self) -> bool:
        return bool(self.history_)

    def check_is_fitted(self, *args: Any, **kwargs: Any) -> None:
        if not self.initialized_:
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")

    def forward_iter(self, X: Any, training: bool = False, device: Any = "cpu") -> Iterator[Tensor]:
        """Yield the module's outputs for `X`, in its order."""
        self.check_is_fitted()
        self._move_to_device()
        dataset = self._make_dataset(self._check_inputs(X, reset=False), None)
        with runtime.exact_kernels(self.device_):
            outputs = torch.cat([self.evaluation_step(batch, training) for batch in self.get_iterator(dataset)])
        order = dataset.order()
        yield (outputs if order is None else outputs[np.argsort(order)]).to(device)

    def _outputs(self, X: Any) -> Tensor:
        outputs = self.forward(X).detach()
        check_finite([outputs.numpy()])
        return outputs


def check_finite(outputs: list[np.ndarray]) -> None:
    """Raise if a network's outputs are NaN or infinite."""
    if not all(np.isfinite(one).all() for one in outputs):
        raise ValueError("The network gives NaN or infinite outputs. Scale the features as in training, or refit.")
