"""skorch callbacks that any of our networks takes."""

import math
from typing import Any

import torch
from skorch.callbacks import Callback

from sklaffect._utils.messages import check_positive

__all__ = ["DecayingPenalty"]


class DecayingPenalty(Callback):
    """An L1 + L2 penalty on the weights that fades as training goes on (Li and Li, 2021).

    At epoch i of the network's `max_epochs` N, counted from 0, the strength is
    `end + (start - end) * exp(-rate * i / N)`. The penalty is that times `sum(|w|) + sum(w ** 2)`, over the number of
    training rows. Biases and norms are left alone. It is added to the gradients, so the history's losses are without
    it, and the history has the strength as `penalty`.

    Parameters
    ----------
    start, end : float, default=1 and 0.001
    rate : float, default=10

    Examples
    --------
    >>> from sklaffect.models import MLPClassifier
    >>> model = MLPClassifier(callbacks=[DecayingPenalty()], max_epochs=10).fit([[0], [1]], ["a", "b"])
    >>> [round(strength, 3) for strength in model.history[:3, "penalty"]]
    [1.0, 0.369, 0.136]
    """

    def __init__(self, start: float = 1.0, end: float = 0.001, rate: float = 10.0) -> None:
        self.start = start
        self.end = end
        self.rate = rate

    def on_train_begin(self, net: Any, epochs: int = 1, **kwargs: Any) -> None:
        for name in ("start", "end", "rate"):
            check_positive(name, getattr(self, name), or_zero=True)
        self.epochs_ = net.max_epochs if isinstance(net.max_epochs, int) else epochs

    def on_epoch_begin(self, net: Any, dataset_train: Any = None, **kwargs: Any) -> None:
        strength = self.end + (self.start - self.end) * math.exp(-self.rate * (len(net.history) - 1) / self.epochs_)
        net.history.record("penalty", strength)
        self.scale_ = strength / len(dataset_train)

    @torch.no_grad()
    def on_grad_computed(self, net: Any, named_parameters: Any, **kwargs: Any) -> None:
        for _, weights in named_parameters:
            if weights.ndim > 1 and weights.grad is not None:
                weights.grad.add_(weights.sign().add_(weights, alpha=2), alpha=self.scale_)
