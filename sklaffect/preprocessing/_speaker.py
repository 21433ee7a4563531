"""Standardising features within each speaker."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.preprocessing import StandardScaler
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from sklaffect._utils.messages import check_positive, listing


def _split(X: Any) -> tuple[Any, np.ndarray | None]:
    """What the extractor gets, and the speakers where `X` has them."""
    if not isinstance(X, pd.DataFrame) or "speaker" not in X:
        return X, None
    if (missing := np.flatnonzero(X["speaker"].isna())).size:
        raise ValueError(f"X has no speaker in rows {listing(missing)}. Give each clip a speaker.")
    return X.drop(columns="speaker"), X["speaker"].astype(str).to_numpy(object)


def _rows_by_speaker(speakers: np.ndarray) -> dict[str, np.ndarray]:
    return pd.Series(speakers).groupby(speakers).indices


class SpeakerScaler(TransformerMixin, BaseEstimator):
    """Extract features, and standardise them by each speaker's own mean and deviation.

    `X` is a frame with a `speaker` column, such as a corpus's `frame`. A speaker seen in `fit` is scaled by the
    statistics learnt there. A new speaker is scaled by their clips in the same call, so **the output for a clip
    depends on the batch**, and assumes that those clips have the usual mix of labels. With too few clips, or no
    `speaker` column, the statistics of all the training data are used.

    Parameters
    ----------
    extractor : transformer
        It gets `X` without the `speaker` column. For a frame that already holds features, give `FunctionTransformer()`.
    min_clips : int, default=10
        How many clips a speaker needs for statistics of their own.

    Attributes
    ----------
    extractor_ : transformer
        The fitted extractor.
    overall_scaler_ : StandardScaler
        The statistics of all the training data.
    speaker_scalers_ : dict of StandardScaler
        Those of each training speaker who has enough clips.

    Examples
    --------
    >>> from sklaffect.datasets import make_emotional_speech
    >>> from sklaffect.features import IS09Features
    >>> corpus = make_emotional_speech(n_speakers=2, n_repeats=3, random_state=0)
    >>> SpeakerScaler(IS09Features()).fit_transform(corpus.frame).shape
    (24, 384)
    """

    reads_speakers = True  # the commands give such a model a frame

    def __init__(self, extractor: Any, *, min_clips: int = 10) -> None:
        self.extractor = extractor
        self.min_clips = min_clips

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        """Learn the statistics of each speaker, and of all together."""
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: pd.DataFrame, y: Any = None) -> np.ndarray:
        """`fit` and `transform`, extracting once."""
        check_positive("min_clips", self.min_clips, whole=True)
        data, speakers = _split(X)
        if speakers is None:
            raise ValueError(
                "SpeakerScaler needs a frame with 'audio' and 'speaker' columns as X. Pass a corpus's frame in place "
                "of its data, or pandas.DataFrame({'audio': paths, 'speaker': speakers})."
            )
        self.extractor_ = clone(self.extractor)
        features = np.asarray(self.extractor_.fit_transform(data, y), np.float64)
        self.overall_scaler_ = StandardScaler().fit(features)
        self.speaker_scalers_ = {
            speaker: StandardScaler().fit(features[rows])
            for speaker, rows in _rows_by_speaker(speakers).items()
            if len(rows) >= self.min_clips
        }
        return self._scale(features, speakers)

    def transform(self, X: Any) -> np.ndarray:
        """The standardised features, as float32 `(clips, features)`."""
        check_is_fitted(self)
        data, speakers = _split(X)
        return self._scale(np.asarray(self.extractor_.transform(data), np.float64), speakers)

    def _scale(self, features: np.ndarray, speakers: np.ndarray | None) -> np.ndarray:
        scaled = np.array(self.overall_scaler_.transform(features), np.float32)
        for speaker, rows in ({} if speakers is None else _rows_by_speaker(speakers)).items():
            if speaker in self.speaker_scalers_:
                scaled[rows] = self.speaker_scalers_[speaker].transform(features[rows])
            elif len(rows) >= self.min_clips:
                scaled[rows] = StandardScaler().fit_transform(features[rows])
        return scaled

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The extractor's column names."""
        check_is_fitted(self)
        return self.extractor_.get_feature_names_out()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = []
        return tags
