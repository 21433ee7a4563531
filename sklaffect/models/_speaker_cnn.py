"""The speaker network of Jia, Zheng and Sun."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from sklaffect._utils.messages import check_positive, check_share, check_sizes
from sklaffect.models._neural.sequences import BaseSequenceClassifier
from sklaffect.nn import SpeakerCNN


class SpeakerCNNClassifier(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseSequenceClassifier):
    """Tell speakers, or classes of voices, from sequences such as `MFCC(rasta=True, deltas=2)`.

    `transform` gives the speaker embedding, which is the first of two dense layers.

    Parameters
    ----------
    channels : sequence of int, default=(48, 64, 64, 64)
        The width of each convolution. The first two span 5 frames and the others 1, with max pooling between.
    embedding_size : int, default=32
        The width of both dense layers.
    dropout : float, default=0.2
    **kwargs
        The parameters of `SequenceNetwork`, `BaseNeuralClassifier` and `NeuralEstimator`.

    Examples
    --------
    >>> voices = [np.full((30, 4), level) for level in (0, 0, 1, 1)]
    >>> SpeakerCNNClassifier(max_epochs=2).fit(voices, ["low", "low", "high", "high"]).transform(voices).shape
    (4, 32)
    """

    module = SpeakerCNN

    def __init__(
        self,
        *,
        channels: Sequence[int] = (48, 64, 64, 64),
        embedding_size: int = 32,
        dropout: float = 0.2,
        lr: float = 3e-3,
        lr_schedule: str = "cosine",
        max_epochs: int = 12,
        batch_size: int = 32,
        early_stopping: bool = False,
        **kwargs: Any,
    ) -> None:
        kwargs |= {"lr": lr, "lr_schedule": lr_schedule, "max_epochs": max_epochs, "batch_size": batch_size}
        super().__init__(early_stopping=early_stopping, **kwargs)
        self.channels = channels
        self.embedding_size = embedding_size
        self.dropout = dropout

    def _check_params(self) -> None:
        super()._check_params()
        check_sizes("channels", self.channels, fewest=1)
        check_positive("embedding_size", self.embedding_size, whole=True)
        check_share("dropout", self.dropout, or_zero=True)

    @property
    def _n_features_out(self) -> int:
        return self.module_.embedding.out_features

    def transform(self, X: Any) -> np.ndarray:
        """The embeddings, as float32 `(n_samples, embedding_size)`."""
        return np.stack(list(self._each_sequence(X, lambda batch: self.module_.embed(**batch[0]))))
