"""The emotion network of Jia, Zheng and Sun."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import torch
from sklearn.utils import Tags
from torch import Tensor, nn
from torch.nn import functional

from sklaffect._utils.messages import check_choice, check_positive, check_share, check_sizes
from sklaffect.models._neural.multilabel import Multilabel
from sklaffect.models._neural.sequences import BaseSequenceClassifier
from sklaffect.models._neural.side import SideInput
from sklaffect.nn import CRNN


class CRNNClassifier(SideInput, Multilabel, BaseSequenceClassifier):
    """Convolutions over a spectrogram of any length, dense layers on each time column, and a recurrent layer.

    An item of `X` is a sequence, or a pair `(sequence, side)` with a vector such as a speaker embedding, which joins
    the last layer. `y` has a label for each, or a row of 0 and 1 for clips with several emotions.

    Parameters
    ----------
    channels : sequence of int, default=(32, 64, 128, 128)
        The maps of each 3x3 convolution. Each halves the bands, and the first three halve the frames. `()` leaves the
        convolutions out.
    dense_sizes : sequence of int, default=()
        The widths of dense layers on each time column, with ReLU and dropout.
    rnn : {"bilstm", "lstm"}, default="bilstm"
    hidden_size, n_layers : int, default=64 and 1
        The recurrent units in each direction, and the depth. The last layer reads their mean over time.
    batch_norm : bool, default=True
    dropout : float, default=0.3
    colour : bool, default=False
        Paint each spectrogram in three channels, from blue to red, as the paper's pictures are.
    **kwargs
        The parameters of `SequenceNetwork`, `BaseNeuralClassifier` and `NeuralEstimator`. `criterion` may also be
        `torch.nn.MSELoss`, which then compares the probabilities with 1 and 0.

    Examples
    --------
    >>> X = [np.eye(8)[[band] * length] for band in (1, 6) for length in (20, 30, 40)]
    >>> CRNNClassifier(random_state=0).fit(X, ["low"] * 3 + ["high"] * 3).predict(X[2:4]).tolist()
    ['low', 'high']
    """

    module = CRNN
    gains_from_bfloat16 = True
    _tuned_classes: np.ndarray | None = None  # while `adapt` runs

    def __init__(
        self,
        *,
        channels: Sequence[int] = (32, 64, 128, 128),
        dense_sizes: Sequence[int] = (),
        rnn: str = "bilstm",
        hidden_size: int = 64,
        n_layers: int = 1,
        batch_norm: bool = True,
        dropout: float = 0.3,
        colour: bool = False,
        lr: float = 1e-3,
        lr_schedule: str = "cosine",
        max_epochs: int = 50,
        batch_size: int = 16,
        early_stopping: bool = False,
        **kwargs: Any,
    ) -> None:
        kwargs |= {"lr": lr, "lr_schedule": lr_schedule, "max_epochs": max_epochs, "batch_size": batch_size}
        super().__init__(early_stopping=early_stopping, **kwargs)
        self.channels = channels
        self.dense_sizes = dense_sizes
        self.rnn = rnn
        self.hidden_size = hidden_size
        self.n_layers = n_layers
        self.batch_norm = batch_norm
        self.dropout = dropout
        self.colour = colour

    def _check_params(self) -> None:
        super()._check_params()
        check_choice("rnn", self.rnn, ("bilstm", "lstm"))
        check_share("dropout", self.dropout, or_zero=True)
        for name in ("channels", "dense_sizes"):
            check_sizes(name, getattr(self, name))
        for name in ("hidden_size", "n_layers"):
            check_positive(name, getattr(self, name), whole=True)

    def adapt(self, X: Any, y: Any, *, epochs: int = 40, lr: float = 3e-4) -> Self:
        """Tune the fitted network in place on a few clips, such as one person's.

        Batch norm keeps its statistics. Classes that `y` lacks are left out of the loss, so that they aren't unlearnt.
        """
        self.check_is_fitted()
        check_positive("epochs", epochs, whole=True)
        targets = self._encode(X, y)[0]
        is_present = targets.any(axis=0) if self.multilabel_ else np.isin(np.arange(self.n_outputs_), targets)
        if is_present.sum() < 2 - self.multilabel_:
            raise ValueError("Adapting needs clips of at least two classes, to learn what tells them apart.")
        before = {name: getattr(self, name) for name in ("lr", "early_stopping")}
        self.lr, self.early_stopping, self._tuned_classes = lr, False, np.asarray(is_present)
        try:
            return self.partial_fit(X, y, epochs=epochs)
        finally:
            self.set_params(**before)._tuned_classes = None

    def _set_training(self, training: bool = True) -> None:
        super()._set_training(training)
        if self._tuned_classes is not None:
            for block in self.module_.blocks:
                block.norm.eval()

    def get_loss(self, y_pred: Tensor, y_true: Tensor, X: Any = None, training: bool = False) -> Tensor:
        if self._tuned_classes is not None:  # an absent class gets no gradient, and takes no probability
            is_absent = torch.from_numpy(~self._tuned_classes).to(y_pred.device)
            y_pred = y_pred.masked_fill(is_absent, -30)
        if isinstance(self.criterion_, nn.MSELoss):
            y_true = y_true if self.multilabel_ else functional.one_hot(y_true, self.n_outputs_).float()
            y_pred = y_pred.sigmoid() if self.multilabel_ else y_pred.softmax(dim=1)
        return super().get_loss(y_pred, y_true, X, training)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags
