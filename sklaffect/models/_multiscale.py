"""The facial expression network of Li and Li."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sklaffect._utils.messages import check_positive, check_share, check_sizes
from sklaffect.callbacks import DecayingPenalty
from sklaffect.models._neural.images import BaseImageClassifier
from sklaffect.nn import MultiscaleCNNBiLSTM

_MOST_PIXELS = 128 * 128  # the dense layer grows with them, and the BiLSTM with their square


class MultiscaleCNNBiLSTMClassifier(BaseImageClassifier):
    """A multiscale CNN beside a BiLSTM over the picture's rows, joined into a dense layer.

    Each of the CNN's three stages joins kernels of several sizes with its own input, and halves the picture.

    Parameters
    ----------
    width : float, default=0.125
        Scales every layer. 1 has the published shapes: on 48 by 48 pixels, 6x6x896 and 6x6x20 into 625.
    kernel_sizes : sequence of odd int, default=(3, 5)
        One size makes a plain CNN.
    depths : (int, int, int), default=(1, 1, 2)
        How many residual convolutions follow each stage. The paper has none.
    pool_first : bool, default=True
        Pool before batch norm, which is quicker, and not after.
    cnn, bilstm : bool, default=True
        Whether to have each branch.
    penalty : bool, default=True
        Add a `sklaffect.callbacks.DecayingPenalty`, whose parameters are then `callbacks__penalty__start` and so on.
    dropout : float, default=0.1
        Before the dense layer.
    max_epochs : int or "auto", default="auto"
        "auto" is 17, or on fewer than 3,500 pictures as many as show 60,000 of them, up to 200.
    **kwargs
        The parameters of `BaseImageClassifier`, `BaseNeuralClassifier` and `NeuralEstimator`.

    Examples
    --------
    >>> stripes = np.zeros((2, 1, 16, 16))
    >>> stripes[0, :, ::2], stripes[1, :, :, ::2] = 1, 1
    >>> MultiscaleCNNBiLSTMClassifier(max_epochs=30, random_state=0).fit(stripes, ["-", "|"]).predict(stripes).tolist()
    ['-', '|']
    """

    module = MultiscaleCNNBiLSTM

    def __init__(
        self,
        *,
        width: float = 0.125,
        kernel_sizes: Sequence[int] = (3, 5),
        depths: Sequence[int] = (1, 1, 2),
        pool_first: bool = True,
        cnn: bool = True,
        bilstm: bool = True,
        penalty: bool = True,
        dropout: float = 0.1,
        lr: float = 6e-3,
        lr_schedule: str = "one-cycle",
        max_epochs: int | str = "auto",
        batch_size: int = 128,
        early_stopping: bool = False,
        **kwargs: Any,
    ) -> None:
        kwargs |= {"lr": lr, "lr_schedule": lr_schedule, "max_epochs": max_epochs, "batch_size": batch_size}
        super().__init__(early_stopping=early_stopping, **kwargs)
        self.width = width
        self.kernel_sizes = kernel_sizes
        self.depths = depths
        self.pool_first = pool_first
        self.cnn = cnn
        self.bilstm = bilstm
        self.penalty = penalty
        self.dropout = dropout

    def _count_epochs(self, n_rows: int) -> int:
        is_auto = self.max_epochs == "auto"
        return int(np.clip(60_000 / n_rows, 17, 200)) if is_auto else super()._count_epochs(n_rows)

    def _check_params(self) -> None:
        super()._check_params()
        check_positive("width", self.width)
        check_share("dropout", self.dropout, or_zero=True)
        check_sizes("kernel_sizes", self.kernel_sizes, fewest=1)
        if not all(size % 2 for size in self.kernel_sizes):
            raise ValueError(f"kernel_sizes is {self.kernel_sizes!r}. Give odd sizes, such as (3, 5).")
        if np.shape(self.depths) != (3,):
            raise ValueError(f"depths is {self.depths!r}. Give a number for each of the 3 stages, such as (1, 1, 2).")
        for depth in self.depths:
            check_positive("Each of depths", depth, whole=True, or_zero=True)
        if not (self.cnn or self.bilstm):
            raise ValueError("cnn and bilstm are both False, which leaves no network. Keep at least one.")

    def _check_inputs(self, X: Any, *, reset: bool) -> np.ndarray:
        X = super()._check_inputs(X, reset=reset)
        if min(X.shape[2:]) < 8 or X[0, 0].size > _MOST_PIXELS:
            raise ValueError(f"The pictures are {X.shape[2]} by {X.shape[3]}. Give ImagePixels a size from 8 to 128.")
        return X

    def get_default_callbacks(self) -> list[tuple[str, Any]]:
        return [*([("penalty", DecayingPenalty())] if self.penalty else []), *super().get_default_callbacks()]

    def _has_callbacks(self) -> bool:
        return self.penalty or super()._has_callbacks()
