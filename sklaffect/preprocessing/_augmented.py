"""Training on altered copies of the recordings, as well as on the recordings."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn import config_context, get_config
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import check_consistent_length
from sklearn.utils.metaestimators import available_if

from sklaffect._utils.estimators import media_of
from sklaffect._utils.fitting import group_params
from sklaffect._utils.folds import take
from sklaffect._utils.messages import check_positive
from sklaffect.exceptions import MediaError
from sklaffect.io import as_clips, object_array
from sklaffect.io._clips import AlteredClip, with_clips
from sklaffect.preprocessing._augmenter import Augmenter


class AugmentedPipeline(Pipeline):
    """A Pipeline whose `fit` trains on each recording and on altered copies of it.

    The copies exist only inside `fit`, so they stay on their original's side of every split, and nothing is altered
    at prediction. A step that splits its own training data is given `groups` that keep them together. They are made
    one at a time, as they are read.

    A slice, such as `model[:-1]`, makes no copies. Nor does a Pipeline whose first step doesn't read recordings.

    Parameters
    ----------
    steps : list of (str, estimator)
        As for `Pipeline`.
    augmenter : Augmenter, default=None
        What alters each copy. None makes no copies.
    n_copies : int, default=1
        How many copies each recording gets.
    max_copied : int, default=None
        The most recordings to copy, which bounds the cost on a large corpus. They are drawn with a fixed seed.
    transform_input, memory, verbose
        As for `Pipeline`.

    Examples
    --------
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> from sklaffect.features import IS09Features
    >>> steps = [("features", IS09Features()), ("neighbours", KNeighborsClassifier(1))]
    >>> model = AugmentedPipeline(steps, augmenter=Augmenter(echo=(0.2, 0.8)), n_copies=2)
    >>> model.fit([np.sin(np.arange(8000) / k) for k in (3, 9)], ["high", "low"])[-1].n_samples_fit_
    6
    """

    def __init__(
        self,
        steps: Sequence[tuple[str, Any]],
        *,
        augmenter: Augmenter | None = None,
        n_copies: int = 1,
        max_copied: int | None = None,
        transform_input: list[str] | None = None,
        memory: Any = None,
        verbose: bool = False,
    ) -> None:
        super().__init__(steps, transform_input=transform_input, memory=memory, verbose=verbose)
        self.augmenter = augmenter
        self.n_copies = n_copies
        self.max_copied = max_copied

    def _is_copied(self, n_rows: int) -> np.ndarray:
        """Which of so many training rows get copies."""
        if self.max_copied is None:
            return np.ones(n_rows, bool)
        check_positive("max_copied", self.max_copied, whole=True)
        return np.random.default_rng(0).permutation(n_rows) < self.max_copied

    def _with_copies(self, X: Any, is_copied: np.ndarray) -> tuple[Any, np.ndarray]:
        """`X` with some recordings followed by their copies, and the row of `X` that each new row comes from."""
        assert self.augmenter is not None
        alterations = self.augmenter._alterations(count_copies(self))
        clips, origins = [], []
        for row, clip in enumerate(as_clips(X)):
            copies = [AlteredClip(clip, alter) for alter in alterations if is_copied[row]]
            clips += [clip, *copies]
            origins += [row] * (1 + len(copies))
        rows = X.iloc[origins].reset_index(drop=True) if isinstance(X, pd.DataFrame) else None
        return with_clips(rows, object_array(clips)), np.array(origins)

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        """Fit on the recordings and their copies. `y`, and any of `params` with a value a row, are repeated."""
        if not count_copies(self):
            return super().fit(X, y, **params)
        check_consistent_length(clips := as_clips(X), y)
        try:
            return self._fit_with_copies(X, y, params, len(clips))
        except ValueError as error:
            if isinstance(error, MediaError):
                raise
            failure = error
        # Where the data is at fault, this says so with the user's own rows and counts.
        clone(self).set_params(n_copies=0).fit(X, y, **params)
        raise failure

    def _fit_with_copies(self, X: Any, y: Any, params: dict[str, Any], n_rows: int) -> Self:
        X, origins = self._with_copies(X, self._is_copied(n_rows))
        y = None if y is None else take(y, origins)
        params = {name: take(value, origins) if _has_rows(value, n_rows) else value for name, value in params.items()}
        if params and get_config()["enable_metadata_routing"]:
            return super().fit(X, y, **params)
        for name in group_params(self):
            if params.get(name) is None:
                params[name] = origins
        with config_context(enable_metadata_routing=False):
            return super().fit(X, y, **params)

    @available_if(lambda self: hasattr(self, "transform"))
    def fit_transform(self, X: Any, y: Any = None, **params: Any) -> Any:
        """`fit`, and then the last step's output for the recordings alone."""
        if not count_copies(self):
            return super().fit_transform(X, y, **params)
        return self.fit(X, y, **params).transform(X)


def count_copies(model: Any) -> int:
    """How many copies of each recording a model's `fit` makes."""
    if not isinstance(model, AugmentedPipeline) or model.augmenter is None:
        return 0
    check_positive("n_copies", model.n_copies, whole=True, or_zero=True)
    if not isinstance(model.augmenter, Augmenter):
        raise ValueError(f"augmenter is {model.augmenter!r}. Give an Augmenter, or None.")
    first = next((step for _, step in model.steps if hasattr(step, "get_params")), None)
    return model.n_copies if first is not None and media_of(first) == "audio" else 0


def _has_rows(value: Any, n_rows: int) -> bool:
    return (isinstance(value, list | tuple) or np.ndim(value) > 0) and len(value) == n_rows
