"""The continuous emotion recogniser of Cheng, Chen, Chen and Yang."""

from typing import Any, Self

import numpy as np
import pandas as pd

from sklaffect._utils.messages import check_choice, check_positive, check_share
from sklaffect.io import as_traces, object_array
from sklaffect.models._neural.traces import BaseSequenceRegressor
from sklaffect.nn import FeatureContext, LabelContext

_COPYING_UPDATES = 200


class _LabelContextRegressor(BaseSequenceRegressor):
    module = LabelContext


def _has_ratings(traces: Any) -> bool:
    return len(traces) > 0 and not np.isnan(np.concatenate(traces)).all(axis=0).any()


class HierarchicalContextRegressor(BaseSequenceRegressor):
    """Emotion over time: attention over context frames, a BLSTM over features, and a BLSTM over its predictions.

    Parameters
    ----------
    context : int, default=10
        How many frames make up one step of the BLSTMs. Outputs are interpolated back to every frame.
    attention : bool, default=True
        Weigh each step's frames by their content, and by the previous step's prediction and weights. Otherwise they
        weigh the same.
    join : {"sum", "concatenate"}, default="sum"
        How the weighted frames become a step's input. The paper concatenates them.
    dense_size : int or None, default=128
        The width of a dense layer with ReLU before the BLSTM. The paper has none.
    feature_context : bool, default=True
        Use the feature-level BLSTM. Otherwise each step is predicted on its own.
    hidden_size, n_layers : int, default=32 and 1
        That BLSTM's units in each direction, and its depth.
    dropout : float, default=0.2
    label_context : bool or "paper", default=True
        True corrects the first stage's output with a BLSTM that learns from held-out predictions to the ratings.
        "paper" trains one unit a dimension from the ratings to themselves.
    label_folds : int, default=3
        The first stage is also trained this many times on part of the data, to get those held-out predictions. Folds
        hold whole speakers where there are `groups`, or else whole recordings, or stretches of the only one.
    **kwargs
        The parameters of `BaseSequenceRegressor`, `SequenceNetwork` and `NeuralEstimator`, such as `criterion`,
        `delay`, `step`, `crop`, `lr` and `random_state`. `history`, `module_` and `partial_fit` are the first stage's.

    Attributes
    ----------
    label_model_ : regressor or None
        The label-level stage. It is None where it is off, or where too little is rated to hold anything out.

    Examples
    --------
    >>> X = [np.sin(np.arange(length) / 50)[:, None] for length in (500, 600, 700)]
    >>> y = [50 + 40 * sequence[:, 0] for sequence in X]
    >>> model = HierarchicalContextRegressor(label_context=False, random_state=0).fit(X, y)
    >>> model.predict(X)[0].shape, model.score(X, y) > 0.9
    ((500,), True)
    """

    module = FeatureContext
    label_model_: _LabelContextRegressor | None = None

    def __init__(
        self,
        *,
        context: int = 10,
        attention: bool = True,
        join: str = "sum",
        dense_size: int | None = 128,
        feature_context: bool = True,
        hidden_size: int = 32,
        n_layers: int = 1,
        dropout: float = 0.2,
        label_context: bool | str = True,
        label_folds: int = 3,
        crop: float | None = 20.0,
        lr: float = 3e-3,
        lr_schedule: str = "cosine",
        max_epochs: int = 50,
        batch_size: int = 16,
        early_stopping: bool | str = False,
        **kwargs: Any,
    ) -> None:
        kwargs |= {"lr": lr, "lr_schedule": lr_schedule, "max_epochs": max_epochs, "batch_size": batch_size}
        super().__init__(crop=crop, early_stopping=early_stopping, **kwargs)
        self.context = context
        self.attention = attention
        self.join = join
        self.dense_size = dense_size
        self.feature_context = feature_context
        self.hidden_size = hidden_size
        self.n_layers = n_layers
        self.dropout = dropout
        self.label_context = label_context
        self.label_folds = label_folds

    def _check_params(self) -> None:
        super()._check_params()
        for name in ("context", "hidden_size", "n_layers", "label_folds", *(["dense_size"] if self.dense_size else [])):
            check_positive(name, getattr(self, name), whole=True)
        check_choice("join", self.join, ("sum", "concatenate"))
        check_share("dropout", self.dropout, or_zero=True)
        if isinstance(self.label_context, str):
            check_choice("label_context, which is neither True nor False:", self.label_context, ["paper"])
        if self.label_folds < 2:
            raise ValueError("label_folds must be at least 2. To do without that stage, give label_context=False.")

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Train both stages. `groups` are the speakers, whom every inner split then keeps whole."""
        self.label_model_ = None
        super().fit(X, y, groups)
        if self.label_context:
            X = self._check_inputs(X, reset=False)
            y = as_traces(y, [len(sequence) for sequence in X])
            self.label_model_ = self._copy_labels(y) if self.label_context == "paper" else self._correct(X, y, groups)
        return self

    def _label_model(self, **params: Any) -> _LabelContextRegressor:
        shared = {name: getattr(self, name) for name in ("step", "device", "n_threads")}
        return _LabelContextRegressor(
            delay=0, adapt=None, random_state=self.seed_, module__context=self.context, **shared, **params
        )

    def _copy_labels(self, y: np.ndarray) -> _LabelContextRegressor:
        """The paper's stage. Its inputs' gaps are bridged, and its targets' are not."""
        # A fixed number of updates, or on little data it would stop far short of the identity that it tends to.
        segment = 30 * self.context
        epochs = -(-_COPYING_UPDATES // max(sum(map(len, y)) // (16 * segment), 1))
        training = {
            "lr": 0.05,
            "lr_schedule": "cosine",
            "max_epochs": epochs,
            "batch_size": 16,
            "crop": segment * self.step,
        }
        model = self._label_model(
            module__hidden_size=self.n_outputs_,
            module__residual=False,
            criterion="rmse",
            early_stopping=False,
            **training,
        )
        means = dict(enumerate(self.target_mean_.ravel()))
        model.fit([pd.DataFrame(trace).interpolate(limit_direction="both").fillna(means) for trace in y], y)
        return model

    def _correct(self, X: np.ndarray, y: np.ndarray, groups: Any) -> _LabelContextRegressor | None:
        """The default stage. On its own training data the first stage would make none of the errors to be mended."""
        units = np.arange(len(X)) if groups is None or len(set(groups)) < 2 else pd.factorize(np.asarray(groups))[0]
        if len(X) == 1:
            X, y = (object_array(filter(len, np.array_split(one[0], self.label_folds))) for one in (X, y))
            units = np.arange(len(X))
        folds, predicted, rated = units % self.label_folds, [], []
        # The user's callbacks are left out, or a checkpoint would end up holding a fold's weights.
        params = {
            name: value for name, value in self.get_params(deep=False).items() if not name.startswith("callbacks")
        }
        params |= {
            "label_context": False,
            "delay": self.delay_,
            "adapt": self.adapt_,
            "random_state": self.seed_,
            "verbose": 0,
        }
        for train in (folds != fold for fold in np.unique(folds)):
            if _has_ratings(y[train]) and max(map(len, X[train])) > self.delay_rows_:
                predicted += list(type(self)(**params).fit(X[train], y[train], units[train]).predict(X[~train]))
                rated += list(y[~train])
        if not _has_ratings(rated):
            return None
        # Without early stopping, even four units learn the training recordings by heart.
        training = {"lr": 1e-2, "lr_schedule": "cosine", "max_epochs": self.max_epochs, "batch_size": 8, "crop": 60}
        model = self._label_model(module__hidden_size=4, module__residual=True, validation_fraction=0.3, **training)
        return model.fit(predicted, rated)

    def predict_first_stage(self, X: Any) -> np.ndarray:
        """The traces before the label-level stage."""
        return super().predict(X)

    def predict(self, X: Any) -> np.ndarray:
        """A 1-D object array of traces, shaped as those of `y` were, with a row for each frame."""
        traces = self.predict_first_stage(X)
        if self.label_model_ is None:
            return traces
        self.label_model_.device = self.device
        corrected = self.label_model_.predict([trace.reshape(len(trace), -1) for trace in traces])
        return object_array(one.reshape(trace.shape) for one, trace in zip(corrected, traces, strict=True))

    def attention_weights(self, X: Any) -> np.ndarray:
        """For each sequence, an array `(frames,)` on the ratings' clock, in which each `context` frames sum to 1."""
        self.check_is_fitted()
        if self.module_.attention is None:
            raise ValueError("This network has no attention. Fit it with attention=True.")
        return self._each_sequence(X, lambda batch: self.module_.attend(**batch[0])[1].flatten(1), by_frame=True)
