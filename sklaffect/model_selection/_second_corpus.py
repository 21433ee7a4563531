"""Training on one corpus, and testing on another."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import is_regressor

from sklaffect._utils.estimators import is_few_shot, media_of
from sklaffect._utils.messages import listing
from sklaffect.io import as_clips, as_images, object_array
from sklaffect.io._clips import is_path
from sklaffect.model_selection._targets import as_column, as_targets


class Joined(NamedTuple):
    """Both corpora's usable rows, the one fold between them, and the tested rows' places in their own corpus."""

    X: Any
    y: np.ndarray
    groups: np.ndarray | None
    fold: tuple[np.ndarray, np.ndarray]
    places: np.ndarray
    protocol: str


def _usable_rows(model: Any, y: np.ndarray, tested: np.ndarray) -> tuple[np.ndarray, np.ndarray, str]:
    """Which rows of each corpus to use, and what that leaves out."""
    if is_regressor(model):
        return np.ones(len(y), bool), np.ones(len(tested), bool), ""
    known, asked = set(y.tolist()), set(tested.tolist())
    shared = known & asked
    if is_few_shot(model):
        note = f", without training on the {len(shared)} classes that it shares" if shared else ""
        return ~np.isin(y, list(shared)), np.ones(len(tested), bool), note
    if len(shared) < 2:
        raise ValueError(
            f"The corpora share {len(shared)} label(s). One has {listing(sorted(known))}, and the other "
            f"{listing(sorted(asked))}. Rename those that mean the same."
        )
    others = sorted(map(str, known ^ asked))
    note = f", on the labels that both have (left out: {listing(others)})" if others else ""
    return np.isin(y, list(shared)), np.isin(tested, list(shared)), note


def _join_inputs(model: Any, first: Any, second: Any, is_used: np.ndarray) -> Any:
    if (media := media_of(model)) is not None:
        items = [as_clips(one) if media == "audio" else as_images(one) for one in (first, second)]
        if both := sorted(set.intersection(*({str(one) for one in some if is_path(one)} for some in items))):
            raise ValueError(f"{len(both)} file(s) are in both corpora: {listing(both, 3)}. Remove them from one.")
    if isinstance(first, pd.DataFrame) and isinstance(second, pd.DataFrame):
        return pd.concat([first, second], join="inner", ignore_index=True)[is_used]
    return (np.concatenate([first, second]) if media is None else object_array([*items[0], *items[1]]))[is_used]


def join_corpora(model: Any, X: Any, y: np.ndarray, groups: np.ndarray | None, test: Any) -> Joined:
    """`X`, `y` and `groups`, followed by those of `test`, which is a corpus."""
    if not (hasattr(test, "data") and hasattr(test, "target")):
        raise ValueError("test must be a corpus, as a loader gives, or Bunch(data=..., target=..., groups=...).")
    tested, speakers = as_targets(model, test.data, test.target), getattr(test, "groups", None)
    is_trained, is_tested, note = _usable_rows(model, y, tested)
    is_used, n_trained = np.concatenate([is_trained, is_tested]), is_trained.sum()
    if groups is not None and speakers is not None:
        groups = np.concatenate([groups.astype(str), as_column(speakers, "groups", "speaker", test.data).astype(str)])
    return Joined(
        _join_inputs(model, X, test.data, is_used),
        np.concatenate([y[is_trained], tested[is_tested]]),
        None if groups is None or speakers is None else groups[is_used],
        (np.arange(n_trained), np.arange(n_trained, is_used.sum())),
        np.flatnonzero(is_tested),
        f"trained on {n_trained} rows of one corpus, and tested on another{note}",
    )
