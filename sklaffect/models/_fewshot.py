"""The few-shot word recogniser of Hou and Pan."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import log_expit, softmax
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_consistent_length

from sklaffect._utils.messages import check_share, listing
from sklaffect.metrics import episodic_accuracy
from sklaffect.models._neural.episodic import EpisodicNetwork

_MOST_STRANGERS = 500


class FewShotClassifier(ClassNamePrefixFeaturesOutMixin, TransformerMixin, EpisodicNetwork):
    """Learn to compare examples on some classes, and then recognise new classes from one example or a few.

    `X` is sequences such as spectrograms, pictures `(n, channels, height, width)` or vectors `(n, features)`. `fit`
    trains on episodes and enrols the training classes, and `enroll` adds or replaces classes without training.

    Parameters
    ----------
    module : class or torch.nn.Module, default=None
        The embedding. The default is `sklaffect.nn.ConvolutionalEmbedding`, or `DenseEmbedding` for vectors. Your own
        gets standardised inputs, with a sequence as `(1, n_frames, features)`. Its constructor gets `module__x` as `x`
        and, if it names them, `input_shape` and `n_features`.
    head : {"prototypical", "relation"}, default="prototypical"
        Compare a query with each class's mean embedding by Euclidean distance, or by a small network.
    n_way, k_shot, n_query : int, default=30, 1 and 2
        A training episode's classes, and each one's support and queries. They are capped at what the data has, and
        don't affect how the model is tested.
    episodes_per_epoch : int, default=25
    n_frames : int, default=32
        Sequences are stretched or shrunk to this length, so trim their silence first.
    normalize : bool, default=True
        Give the prototypical head embeddings of length 1.
    augment : callable, default=None
        Changes each training episode, as `augment(x)`. See `sklaffect.preprocessing.RandomWarp`.
    criterion : class or "paper", default=torch.nn.CrossEntropyLoss
        "paper" gives the relation head the squared error against 1 and 0, which suits only episodes of few ways.
    reject : float, default=None
        Answer `unknown_label` for a query that is far from every class. This is about the share of never-enrolled
        words to be rejected, such as 0.9, as judged by the training classes. It may be set after `fit`.
    unknown_label : default="unknown"
    **kwargs
        The parameters of `NeuralEstimator`, but for `batch_size`. `early_stopping` holds whole classes out.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
        The classes that are enrolled.
    prototypes_ : array of shape (n_classes, size)
    counts_ : array of shape (n_classes,)
        How many examples each prototype is the mean of.
    trained_classes_ : array
        The classes that training saw, which can't be part of a test on new ones.

    Examples
    --------
    >>> corners = np.eye(6).repeat(4, axis=0) + np.random.default_rng(0).normal(0, 0.05, (24, 6))
    >>> model = FewShotClassifier(max_epochs=1, random_state=0).fit(corners[:16], list("aaaabbbbccccdddd"))
    >>> model.enroll(corners[[16, 20]], ["e", "f"], replace=True).predict(corners[[17, 21]]).tolist()
    ['e', 'f']
    """

    is_few_shot = True
    classes_: np.ndarray
    prototypes_: np.ndarray
    counts_: np.ndarray

    def __init__(
        self, module: Any = None, *, reject: float | None = None, unknown_label: Any = "unknown", **kwargs: Any
    ) -> None:
        super().__init__(module, **kwargs)
        self.reject = reject
        self.unknown_label = unknown_label

    def _train(self, X: Any, y: Any, groups: Any, classes: Any, epochs: int | None, *, anew: bool) -> Self:
        """Train, and enrol these classes alone: earlier prototypes would belong to the earlier weights."""
        self._check_rejection(())
        super()._train(X, y, groups, None, epochs, anew=anew)
        labels, embeddings = self._labels(y), self._outputs(X).numpy()
        self.trained_classes_: np.ndarray = np.unique(labels) if anew else _merge(self.trained_classes_, labels)
        self._n_features_out = embeddings.shape[1]
        chosen = np.random.default_rng(self.seed_).permutation(len(labels))[:_MOST_STRANGERS]
        self._strangers, self._stranger_labels = embeddings[chosen], labels[chosen]
        return self._enroll(embeddings, labels, replace=True)

    def enroll(self, X: Any, y: Any, replace: bool = False) -> Self:
        """Add classes, or more examples of enrolled ones, in place. `replace` forgets all the others first."""
        embeddings, labels = self._outputs(X).numpy(), self._labels(y)
        check_consistent_length(embeddings, labels)
        return self._enroll(embeddings, labels, replace=replace)

    def _enroll(self, embeddings: np.ndarray, labels: np.ndarray, *, replace: bool) -> Self:
        classes = np.unique(labels) if replace else _merge(self.classes_, labels)
        self._check_rejection(classes)
        index, sums = pd.Index(classes), np.zeros((len(classes), embeddings.shape[1]))
        codes = index.get_indexer(labels)
        counts = np.bincount(codes, minlength=len(classes))
        np.add.at(sums, codes, embeddings)
        if not replace:
            kept = index.get_indexer(self.classes_)
            sums[kept] += self.prototypes_ * self.counts_[:, None]
            counts[kept] += self.counts_
        self.classes_, self.counts_, self.prototypes_ = classes, counts, (sums / counts[:, None]).astype(np.float32)
        # How near a word comes to these classes when it is none of them.
        logits = self.compare(self._strangers, self.prototypes_)
        logits[index.get_indexer(self._stranger_labels)[:, None] == np.arange(len(classes))] = -np.inf
        self._stranger_logits = logits.max(axis=1)[np.isfinite(logits.max(axis=1))]
        return self

    def _check_rejection(self, classes: Any) -> None:
        if self.reject is not None:
            check_share("reject, unless it is None,", self.reject)
            if self.unknown_label in list(classes):
                raise ValueError(f"unknown_label is {self.unknown_label!r}, which is also a class. Choose another.")

    def _logits(self, X: Any) -> np.ndarray:
        return self.compare(self._outputs(X).numpy(), self.prototypes_)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Probabilities `(n_samples, n_classes)`, in the order of `classes_`, given that it is one of them."""
        logits = self._logits(X)
        return softmax(log_expit(logits) if self._scores_pairs else logits, axis=1)

    def predict(self, X: Any) -> np.ndarray:
        """The nearest class of each row or, with `reject`, `unknown_label` where none is near."""
        logits = self._logits(X)
        labels = self.classes_[logits.argmax(axis=1)]
        if self.reject is None:
            return labels
        self._check_rejection(self.classes_)
        is_alike = self.unknown_label is not None and isinstance(self.unknown_label, str) == isinstance(labels[0], str)
        is_near = logits.max(axis=1) > np.quantile(self._stranger_logits, self.reject)
        return np.where(is_near, labels if is_alike else labels.astype(object), self.unknown_label)

    def score(self, X: Any, y: Any) -> float:
        """Accuracy if all of `y` is enrolled, or the 5-way 1-shot `episodic_accuracy` if none of it is."""
        self.check_is_fitted()
        known = {*self.classes_, *([] if self.reject is None else [self.unknown_label])}
        labels = np.ravel(np.asarray(y, object))
        is_enrolled = np.array([label in known for label in labels])
        if is_enrolled.all():
            check_consistent_length(predicted := self.predict(X), labels)
            return float(np.mean(predicted.astype(object) == labels))
        if is_enrolled.any():
            raise ValueError(
                f"y mixes enrolled classes ({listing(dict.fromkeys(labels[is_enrolled]), 5)}) with others "
                f"({listing(dict.fromkeys(labels[~is_enrolled]), 5)}). Score them apart, or use "
                "ClassDisjointKFold."
            )
        return episodic_accuracy(self, X, y).accuracy

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def _merge(classes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    if isinstance(classes[0], str) != isinstance(labels[0], str):
        raise ValueError(
            f"The model has classes like {classes[:1].tolist()}, and y like {labels[:1].tolist()}. Give all as text, "
            "or all as numbers."
        )
    return np.union1d(classes, labels)
