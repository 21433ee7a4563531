"""Sorting voices into a few classes by pitch."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.cluster import AgglomerativeClustering
from sklearn.utils import check_array, check_consistent_length
from sklearn.utils.validation import check_is_fitted

from sklaffect._utils.messages import check_positive, check_share, listing

OTHER = "other"
_SEXES = {
    "f": "female",
    "female": "female",
    "w": "female",
    "woman": "female",
    "m": "male",
    "male": "male",
    "man": "male",
}
_MISSING = ("", "na", "n/a", "nan", "none", "unknown", "?", "-")


def _as_sexes(values: Any) -> pd.Series:
    """Lower-case names, with the usual spellings made one. A missing one is NaN."""
    names = pd.Series(np.asarray(values, object)).map(lambda value: str(value).strip().lower(), na_action="ignore")
    return names.replace(_SEXES).mask(names.isin(_MISSING))


class SpeakerClasses(BaseEstimator):
    """Sort training clips into four classes of voice, and "other" (Jia, Zheng and Sun).

    With `sex`, the two commonest sexes are each split at their median pitch, into "female-low", "female-high" and so
    on. Otherwise the quartiles give "pitch-1" to "pitch-4". It labels its training clips only: a
    `SpeakerCNNClassifier` that learns those labels classes new ones.

    Parameters
    ----------
    margin : float, default=0.15
        A voice within this many semitones of a boundary is "other".
    min_voiced : float, default=0.3
        So is one with a smaller share of voiced frames, and one of another or unknown sex.
    max_classes : int, default=10
        The most that `split_other` leads to, with "other".

    Attributes
    ----------
    labels_ : array of shape (n_clips,)
    shares_ : Series
        Each class's share of the clips.

    Examples
    --------
    >>> pitches = [[100, 0.8], [130, 0.8], [190, 0.8], [240, 0.8], [0, 0]]
    >>> SpeakerClasses().fit(pitches).labels_.tolist()
    ['pitch-1', 'pitch-2', 'pitch-3', 'pitch-4', 'other']
    """

    def __init__(self, *, margin: float = 0.15, min_voiced: float = 0.3, max_classes: int = 10) -> None:
        self.margin = margin
        self.min_voiced = min_voiced
        self.max_classes = max_classes

    def fit(self, X: Any, y: Any = None, speakers: Any = None, sex: Any = None) -> Self:
        """Label each row of `MedianPitch`'s output. With `speakers`, all of a speaker's clips get one label."""
        check_positive("margin", self.margin, or_zero=True)
        check_share("min_voiced", self.min_voiced, or_zero=True)
        check_positive("max_classes", self.max_classes, whole=True)
        if (X := check_array(X, dtype=float)).shape[1] != 2:
            raise ValueError(
                f"X has {X.shape[1]} columns. Give the two of MedianPitch: the pitch and the voiced share."
            )
        check_consistent_length(X, speakers, sex)
        self._units = np.arange(len(X)) if speakers is None else pd.factorize(np.asarray(speakers, object))[0]
        if (self._units < 0).any():
            raise ValueError(f"There is no speaker in rows {listing(np.flatnonzero(self._units < 0))}. Give each one.")
        clips = pd.DataFrame({"pitch": 12 * np.log2(np.where(X[:, 0] > 0, X[:, 0], np.nan)), "voiced": X[:, 1]})
        voices = clips.groupby(self._units).median()
        sexes = _as_sexes([None] * len(X) if sex is None else sex).groupby(self._units)
        if (is_mixed := sexes.transform("nunique") > 1).any():
            raise ValueError(f"A speaker has more than one sex, in rows {listing(np.flatnonzero(is_mixed))}. Give one.")
        voices, labels = voices.assign(sex=sexes.first()), np.full(len(voices), OTHER, object)
        voices = voices[(voices["voiced"] >= self.min_voiced) & voices["pitch"].notna()]
        parts = {f"{name}-": voices["pitch"][voices["sex"] == name] for name in voices["sex"].value_counts().index[:2]}
        names = ("low", "high") if parts else ("1", "2", "3", "4")
        for prefix, pitch in (parts or {"pitch-": voices["pitch"]}).items():
            bounds = pitch.quantile(np.arange(1, len(names)) / len(names)).to_numpy()
            clear = pitch[np.abs(pitch.to_numpy()[:, None] - bounds).min(axis=1) >= self.margin]
            labels[clear.index] = [prefix + names[place] for place in np.searchsorted(bounds, clear)]
        self.labels_ = labels[self._units]
        return self

    @property
    def shares_(self) -> pd.Series:
        return pd.Series(self.labels_).value_counts(normalize=True).sort_index().rename("share")

    def split_other(self, embeddings: Any) -> Self:
        """While "other" is as large as the largest class, make a new class of similar voices in it.

        `embeddings` has a row for each training clip. The voices are clustered in two, and the larger cluster leaves.
        """
        check_is_fitted(self)
        check_consistent_length(embeddings, self.labels_)
        while len(shares := self.shares_) < self.max_classes and shares.get(OTHER, 0) == shares.max():
            is_other = self.labels_ == OTHER
            voices = pd.DataFrame(np.asarray(embeddings)[is_other]).groupby(self._units[is_other]).mean()
            if len(voices) < 2:
                break
            clusters = pd.Series(AgglomerativeClustering(2).fit_predict(voices), voices.index)[self._units[is_other]]
            leaving = np.flatnonzero(is_other)[clusters.to_numpy() == clusters.mode()[0]]
            self.labels_[leaving] = f"new-{shares.index.str.startswith('new-').sum() + 1}"
        return self
