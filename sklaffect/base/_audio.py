"""The bases of audio transformers, by their kind of output."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from sklaffect._utils.files import StrPath
from sklaffect._utils.messages import check_positive
from sklaffect._utils.params import InheritedParams
from sklaffect.base._media import MEMORY_LIMIT, MediaTransformer
from sklaffect.base._sequences import SequenceOutput
from sklaffect.exceptions import AudioError
from sklaffect.io import MAX_DURATION, as_clips, object_array
from sklaffect.io._audio import read_waveform


class AudioTransformer(MediaTransformer):
    """A transformer that treats each recording on its own. Subclass `AudioExtractor` or `AudioPreprocessor`.

    Attributes
    ----------
    analysis_rate : int or None
        A class that works at one fixed rate sets it here. Otherwise it works at `sample_rate`.
    min_duration : float
        Recordings shorter than this many seconds are refused.
    """

    media, _error = "audio", AudioError
    analysis_rate: int | None = None
    min_duration: float = 0.0

    # Defaults for a subclass whose constructor doesn't offer them.
    sample_rate: int = 16000
    max_duration: float = MAX_DURATION

    @abstractmethod
    def _transform_clip(self, waveform: np.ndarray, sample_rate: int) -> np.ndarray:
        """The result for one mono float32 waveform, which must not be changed in place."""

    def _check_params(self) -> None:
        super()._check_params()
        check_positive("sample_rate", self.sample_rate, whole=True)
        check_positive("max_duration", self.max_duration)

    @property
    def _rate(self) -> int:
        return self.analysis_rate or self.sample_rate

    def _items(self, X: Any) -> list[Any]:
        return as_clips(X)

    def _read(self, clip: Any) -> np.ndarray:
        return read_waveform(clip, self.sample_rate, self._rate, self.max_duration)

    def _compute(self, item: Any) -> np.ndarray:
        return self._analyse(self._read(item))

    def _check_length(self, waveform: np.ndarray) -> np.ndarray:
        if len(waveform) < (minimum := round(self.min_duration * self._rate)):
            raise ValueError(
                f"it lasts {len(waveform) / self._rate:.4g} s, and the minimum for {type(self).__name__} is "
                f"{self.min_duration:g} s ({minimum} samples at {self._rate} Hz). Give a longer recording."
            )
        return waveform

    def _analyse(self, waveform: np.ndarray) -> np.ndarray:
        return self._transform_clip(self._check_length(waveform), self._rate)


class AudioPreprocessor(InheritedParams, AudioTransformer):
    """Base of audio-to-audio steps, whose `transform` gives a 1-D object array of `(waveform, rate)`.

    A subclass writes `_transform_clip(waveform, sample_rate)`, which returns a waveform at the same rate. A
    constructor of its own passes `**kwargs` up.

    Parameters
    ----------
    sample_rate : int, default=16000
        The rate of the output, and of waveforms that come without one.
    max_duration : float, default=14400
        Longer recordings are refused, in seconds.
    n_jobs : int, default=None
        Recordings to work on at once.
    """

    def __init__(
        self, *, sample_rate: int = 16000, max_duration: float = MAX_DURATION, n_jobs: int | None = None
    ) -> None:
        self.sample_rate = sample_rate
        self.max_duration = max_duration
        self.n_jobs = n_jobs

    def _join(self, results: list[np.ndarray]) -> np.ndarray:
        return object_array((waveform, self._rate) for waveform in results)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The one column, `audio`."""
        return np.array(["audio"], object)


class AudioExtractor(InheritedParams, AudioTransformer):
    """Base of extractors, whose `transform` gives float32 `(clips, features)`.

    A subclass lists its `feature_names`, and writes `_transform_clip(waveform, sample_rate)`, which returns one row.
    It may raise ValueError for a recording that it can't use. A constructor of its own passes `**kwargs` up.

    Parameters
    ----------
    preprocessor : audio-to-audio step or a Pipeline of them, default=None
        Applied to each recording as it is read, at the extractor's rate. The same steps placed before the extractor
        would hold the whole corpus in memory.
    sample_rate : int, default=16000
        The rate of waveforms that come without one.
    max_duration : float, default=14400
        Longer recordings are refused, in seconds.
    n_jobs : int, default=None
        Recordings to work on at once. -1 uses every core.
    memory : path, default=None
        A folder in which to keep each recording's result, across fits, workers and runs. Sequences past the first
        gigabyte of a call then stay on disk, and a network trains on them from there.
    memory_limit : float, default=50
        The most gigabytes to keep in `memory`. The results that were used longest ago go first.
    verbose : bool, default=False
        Show a progress bar on long work.

    Examples
    --------
    >>> class Peak(AudioExtractor):
    ...     feature_names = ["peak"]
    ...     def _transform_clip(self, waveform, sample_rate):
    ...         return [np.abs(waveform).max()]
    >>> Peak().transform([np.array([0.25, -0.5])])
    array([[0.5]], dtype=float32)
    """

    @property
    @abstractmethod
    def feature_names(self) -> Sequence[str]:
        """The names of the columns. A plain class attribute will do."""

    preprocessor: AudioPreprocessor | Pipeline | None = None
    keeps_time = False  # whether the rows are matched with ratings, so that no audio may be cut

    def __init__(
        self,
        *,
        preprocessor: AudioPreprocessor | Pipeline | None = None,
        sample_rate: int = 16000,
        max_duration: float = MAX_DURATION,
        n_jobs: int | None = None,
        memory: StrPath | None = None,
        memory_limit: float = MEMORY_LIMIT,
        verbose: bool = False,
    ) -> None:
        self.preprocessor = preprocessor
        self.sample_rate = sample_rate
        self.max_duration = max_duration
        self.n_jobs = n_jobs
        self.memory = memory
        self.memory_limit = memory_limit
        self.verbose = verbose

    def _preprocessing_steps(self) -> list[AudioPreprocessor]:
        pairs = self.preprocessor.steps if isinstance(self.preprocessor, Pipeline) else [("", self.preprocessor)]
        return [step for _, step in pairs if step not in (None, "passthrough")]

    def _check_params(self) -> None:
        super()._check_params()
        for step in self._preprocessing_steps():
            if not isinstance(step, AudioPreprocessor) or step.__sklearn_tags__().requires_fit:
                raise ValueError(
                    f"preprocessor holds {step!r}. It takes an audio-to-audio step that needs no fitting, such as "
                    "SilenceTrimmer(), or a Pipeline of them."
                )
            step._check_params()

    def _read(self, clip: Any) -> np.ndarray:
        waveform = super()._read(clip)
        for step in self._preprocessing_steps():
            length, waveform = len(waveform), step._transform_clip(waveform, self._rate)
            if self.keeps_time and len(waveform) != length:
                raise ValueError(
                    f"{type(step).__name__} changed its length, which would move the rows off the ratings' clock. "
                    "Leave that step out of preprocessor."
                )
        return waveform

    def _analyse(self, waveform: np.ndarray) -> np.ndarray:
        return self._check_result(super()._analyse(waveform))

    def _check_result(self, features: Any) -> np.ndarray:
        result = np.ascontiguousarray(features, np.float32)
        if not np.isfinite(result).all():
            raise ValueError(f"{type(self).__name__} gives NaN or infinite features for it. Leave it out.")
        return result

    def _join(self, results: list[np.ndarray]) -> np.ndarray:
        return np.stack(results)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The names of the columns."""
        return np.array(self.feature_names, object)


class AudioSequenceExtractor(SequenceOutput, AudioExtractor):
    """Base of extractors whose `transform` gives a 1-D object array of float32 `(frames, features)`.

    It is subclassed as `AudioExtractor` is, and `_transform_clip` returns one recording's frames.
    """

    def _join(self, results: list[np.ndarray]) -> np.ndarray:
        return object_array(results)
