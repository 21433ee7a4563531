"""The accent recogniser of Liu, Zhao, Chen and Dong."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from sklaffect._utils.messages import check_choice, check_positive, check_share, check_sizes
from sklaffect.io import object_array
from sklaffect.models._neural.sequences import BaseSequenceClassifier
from sklaffect.nn._cnnrnn import CNNRNN, HEADS


class CNNRNNClassifier(BaseSequenceClassifier):
    """Convolutions over time, a recurrent layer, dropout and a dense layer, for sequences of any length.

    Parameters
    ----------
    rnn : {"bilstm", "bigru", "bilstm-attention", "lstm", "gru"}, default="bilstm"
        The last two have two layers that read forwards. All but "gru" are the published variants.
    channels : sequence of int, default=(64, 64)
        The width of each convolution. Each has ReLU and max pooling.
    kernel_size, pool_size : int, default=5 and 2
        In frames. The kernel's size is odd.
    hidden_size : int, default=64
        The recurrent units in each direction.
    pooling : {"mean", "last"}, default="mean"
        Without attention, what the dense layer reads: the mean over time, or the final states. "last" suits only
        sequences as long as those in training, so use it with `crop=None`.
    batch_norm : bool, default=True
        Normalise after each convolution.
    dropout : float, default=0.3
    l2 : sequence of float, default=(0.01, 0.001, 0.001)
        The L2 penalty of each convolution and then of the first recurrent layer, on the sum of squared input weights.
    **kwargs
        The parameters of `SequenceNetwork`, `BaseNeuralClassifier` and `NeuralEstimator`, such as `crop`,
        `augment`, `lr`, `class_weight` and `random_state`.

    Examples
    --------
    >>> rising = [np.linspace(0, 1, length)[:, None] for length in (20, 30, 40)]
    >>> model = CNNRNNClassifier(random_state=0).fit([*rising, *map(np.flipud, rising)], ["up"] * 3 + ["down"] * 3)
    >>> model.predict([np.linspace(1, 0, 35)[:, None]]).item()
    'down'
    """

    module = CNNRNN

    def __init__(
        self,
        rnn: str = "bilstm",
        *,
        channels: Sequence[int] = (64, 64),
        kernel_size: int = 5,
        pool_size: int = 2,
        hidden_size: int = 64,
        pooling: str = "mean",
        batch_norm: bool = True,
        dropout: float = 0.3,
        l2: Sequence[float] = (0.01, 0.001, 0.001),
        batch_size: int = 32,
        **kwargs: Any,
    ) -> None:
        super().__init__(batch_size=batch_size, **kwargs)
        self.rnn = rnn
        self.channels = channels
        self.kernel_size = kernel_size
        self.pool_size = pool_size
        self.hidden_size = hidden_size
        self.pooling = pooling
        self.batch_norm = batch_norm
        self.dropout = dropout
        self.l2 = l2

    def _check_params(self) -> None:
        super()._check_params()
        check_choice("rnn", self.rnn, HEADS)
        check_choice("pooling", self.pooling, ("mean", "last"))
        check_share("dropout", self.dropout, or_zero=True)
        for name in ("kernel_size", "pool_size", "hidden_size"):
            check_positive(name, getattr(self, name), whole=True)
        if self.kernel_size % 2 == 0:
            raise ValueError(f"kernel_size must be odd, so that a frame stays at its centre. It is {self.kernel_size}.")
        if np.ndim(self.channels) != 1 or not len(self.channels) or np.shape(self.l2) != (len(self.channels) + 1,):
            raise ValueError(
                f"channels is {self.channels} and l2 is {self.l2}. Give a width for each convolution, and a penalty "
                "for each and one more for the recurrent layer."
            )
        check_sizes("channels", self.channels)
        for strength in self.l2:
            check_positive("Each of l2", strength, or_zero=True)

    def attention_weights(self, X: Any) -> np.ndarray:
        """For each sequence, an array `(frames,)` of how much each input frame counts. It sums to 1.

        The frames that pooling joins share their weight equally.
        """
        self.check_is_fitted()
        if self.module_.attention is None:
            raise ValueError("This network has no attention. Fit it with rnn='bilstm-attention'.")
        span = int(np.prod([block.pool_size for block in self.module_.blocks]))

        def spread(batch: Any) -> torch.Tensor:
            pooled = self.module_.attention(*self.module_.encode(**batch[0]))
            return functional.pad(pooled.repeat_interleave(span, dim=1), (0, span))

        return object_array(weights / weights.sum() for weights in self._each_sequence(X, spread, by_frame=True))
