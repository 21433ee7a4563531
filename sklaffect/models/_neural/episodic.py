"""Training an embedding and a head on episodes."""

import warnings
from typing import Any

import numpy as np
import torch
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data
from torch import Tensor, nn
from torch.nn import functional

from sklaffect._dsp.spectra import resize_rows
from sklaffect._utils import runtime
from sklaffect._utils.messages import check_choice, check_positive
from sklaffect._utils.params import keywords
from sklaffect._utils.scaling import safe_scale
from sklaffect.io import as_sequences, holds_traces
from sklaffect.models._neural.classifier import check_labels
from sklaffect.models._neural.components import Blueprint
from sklaffect.models._neural.episodes import Episodes
from sklaffect.models._neural.estimator import NeuralEstimator
from sklaffect.models._neural.holdout import hold_out
from sklaffect.nn._fewshot import HEADS, ConvolutionalEmbedding, DenseEmbedding, FewShotNetwork

_PAIRS_AT_ONCE = 1 << 13


class EpisodicNetwork(ClassifierMixin, NeuralEstimator):
    """The half of `FewShotClassifier` that trains, embeds and compares. Its parameters are described there."""

    gains_from_bfloat16 = True
    n_features_in_: int
    input_shape_: tuple[int, ...]

    def __init__(
        self,
        module: Any = None,
        *,
        head: str = "prototypical",
        n_way: int = 30,
        k_shot: int = 1,
        n_query: int = 2,
        episodes_per_epoch: int = 25,
        n_frames: int = 32,
        normalize: bool = True,
        augment: Any = None,
        criterion: Any = nn.CrossEntropyLoss,
        lr: float = 3e-3,
        lr_schedule: str = "cosine",
        max_epochs: int = 40,
        early_stopping: bool = False,
        **kwargs: Any,
    ) -> None:
        kwargs |= {"lr": lr, "lr_schedule": lr_schedule, "max_epochs": max_epochs, "early_stopping": early_stopping}
        super().__init__(**kwargs)
        self.module = module
        self.head = head
        self.n_way = n_way
        self.k_shot = k_shot
        self.n_query = n_query
        self.episodes_per_epoch = episodes_per_epoch
        self.n_frames = n_frames
        self.normalize = normalize
        self.augment = augment
        self.criterion = criterion

    def _check_params(self) -> None:
        super()._check_params()
        check_choice("head", self.head, HEADS)
        for name in ("n_way", "k_shot", "n_query", "episodes_per_epoch", "n_frames"):
            check_positive(name, getattr(self, name), whole=True)
        if self.n_way < 2:
            raise ValueError("n_way must be at least 2, or an episode has nothing to tell apart.")
        if isinstance(self.criterion, str):
            check_choice("criterion, which is not a class:", self.criterion, ["paper"])
        if self.augment is not None and not callable(self.augment):
            raise ValueError(f"augment is {self.augment!r}. Give RandomWarp(), or a function of a batch.")

    def _check_inputs(self, X: Any, *, reset: bool) -> np.ndarray:
        """Vectors `(n, features)` or pictures `(n, channels, height, width)`, which sequences become."""
        first: Any = next(iter(X), None) if isinstance(X, list | tuple) or holds_traces(X) else None
        if np.ndim(first) == 2:
            sequences = as_sequences(X, None if reset else self.n_features_in_)
            length = self.n_frames if reset else self.input_shape_[-2:][0]
            X = np.array([resize_rows(one, length).astype(np.float32) for one in sequences])[:, None]
            self.n_features_in_ = X.shape[3]
        else:
            X = validate_data(
                self, list(X) if holds_traces(X) else X, reset=reset, dtype=np.float32, order="C", allow_nd=True
            )
        if reset:
            # One scale for each channel of a picture, since a convolution treats all places alike.
            axes = (0, 2, 3) if X.ndim == 4 else 0
            mean, deviation = (statistic(axis=axes, keepdims=True, dtype=np.float64) for statistic in (X.mean, X.std))
            self.input_shape_, self.feature_mean_ = X.shape[1:], mean.astype(np.float32)
            self.feature_scale_ = safe_scale(mean, deviation).astype(np.float32)
        elif X.shape[1:] != tuple(self.input_shape_):
            raise ValueError(f"Each item of X has shape {X.shape[1:]}. In training it had {self.input_shape_}.")
        return X

    def _labels(self, y: Any, *, warn: bool = False) -> np.ndarray:
        with warnings.catch_warnings():  # one example a class is what a few-shot model is for
            warnings.filterwarnings("ignore", "The number of unique classes")
            return check_labels(y, warn=warn)

    def _learn_targets(self, X: np.ndarray, y: Any, classes: Any) -> None:
        self.n_outputs_ = len(np.unique(self._labels(y, warn=True)))
        self._scores_pairs = self.criterion == "paper" and self.head == "relation"

    def _encode(self, X: np.ndarray, y: Any) -> tuple[np.ndarray, np.ndarray]:
        """Classes are numbered afresh, since episodes don't care which they are."""
        codes = np.unique(self._labels(y), return_inverse=True)[1]
        if (n_usable := (np.bincount(codes) > 1).sum()) < 2:
            raise ValueError(
                f"Episodes need at least two classes with two examples each, and y has {n_usable} such class(es) in "
                f"{len(codes)} samples. Record the training words more than once. New words can have one example."
            )
        return codes, codes

    def _hold_out(self, strata: np.ndarray, groups: Any) -> np.ndarray | None:
        """Whole classes, if that leaves enough for episodes on both sides."""
        is_held = hold_out(np.zeros_like(strata), strata, self.validation_fraction, self.seed_)
        return is_held if all((np.bincount(strata[rows]) > 1).sum() > 1 for rows in (is_held, ~is_held)) else None

    def _make_dataset(self, X: np.ndarray, targets: np.ndarray | None) -> Episodes:
        return Episodes(X, targets, self)

    def _maker(self, what: str) -> Any:
        maker = super()._maker(what)
        if what == "module" and maker is None:
            return ConvolutionalEmbedding if len(self.input_shape_) == 3 else DenseEmbedding
        if what == "criterion" and maker == "paper":
            return nn.MSELoss if self.head == "relation" else nn.CrossEntropyLoss
        return maker

    def _blueprint(self, what: str, offered: dict[str, Any], required: dict[str, Any]) -> Blueprint:
        if what != "module":
            return super()._blueprint(what, offered, required)
        shape = tuple(self.input_shape_)
        embedding, arguments = super()._blueprint(what, {"n_features": self.n_features_in_, "input_shape": shape}, {})
        values = embedding, arguments, shape, self.head, self.normalize
        return FewShotNetwork, dict(zip(keywords(FewShotNetwork), values, strict=True))

    def _check_outputs(self, outputs: Tensor, n_rows: int) -> None:
        """An embedding may have any shape."""

    def get_loss(self, y_pred: Tensor, y_true: Tensor, X: Any = None, training: bool = False) -> Tensor:
        if self._scores_pairs:
            y_pred, y_true = y_pred.sigmoid(), functional.one_hot(y_true, y_pred.shape[1]).float()
        return super().get_loss(y_pred, y_true, X, training)

    def transform(self, X: Any) -> np.ndarray:
        """The embeddings, as float32 `(n_samples, size)`."""
        return self._outputs(X).numpy()

    def compare(self, queries: np.ndarray, prototypes: np.ndarray) -> np.ndarray:
        """The head's logits for embeddings `(queries, size)` against `(classes, size)`.

        Both may have one more axis in front, for episodes.
        """
        self.check_is_fitted()
        self._move_to_device()
        module, logits = self.module_.eval(), np.empty((*queries.shape[:-1], prototypes.shape[-2]), np.float32)
        a, b = (torch.tensor(one, dtype=torch.float32).unflatten(-1, module.shape) for one in (queries, prototypes))
        # The relation head holds a vector for each pair, so pairs go a cache's worth at a time.
        most = _PAIRS_AT_ONCE << (0 if self.blueprint_[1]["head"] == "relation" else 7)
        width = logits.shape[-1] if logits.ndim == 3 else min(logits.shape[-1], most >> 6)
        height = max(most // (width * (logits.shape[1] if logits.ndim == 3 else 1)), 1)
        with torch.no_grad(), runtime.exact_kernels(self.device_):
            for top in range(0, len(a), height):
                for left in range(0, logits.shape[-1], width):
                    rows, columns = slice(top, top + height), slice(left, left + width)
                    pair = a[rows].to(self.device_), b[rows if logits.ndim == 3 else columns].to(self.device_)
                    logits[rows, ..., columns] = module.head(*pair).numpy(force=True)
        return logits

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags
