"""A frozen speech encoder as a transformer."""

import os
from collections.abc import Iterator, Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.utils import Tags

from sklaffect._utils.clock import count_rows
from sklaffect._utils.files import StrPath
from sklaffect._utils.messages import check_choice, check_positive, check_seconds
from sklaffect.base import AudioExtractor
from sklaffect.base._cache import ProcessCache
from sklaffect.base._media import Outcome, Remarked, attempt
from sklaffect.features._pretrained.pooling import ClockRows, PooledRow
from sklaffect.features._pretrained.source import Source, locate
from sklaffect.features._pretrained.utterances import split_utterances
from sklaffect.io import object_array
lazy from sklaffect.features._pretrained.encoders import Encoder, load_encoder  # imports torch and transformers

DEFAULT_MODEL = "openai/whisper-small"
_RATE = 16000
_CHUNK = 30 * _RATE  # the most that Whisper takes
_SAMPLES_AT_ONCE = 1200 * _RATE  # read ahead, so that clips of like length can meet


class SpeechEmbedding(AudioExtractor):
    """Features from a frozen, pretrained speech encoder. It needs `pip install 'sklaffect[pretrained]'`.

    It gives a row for each recording or, with `step`, a sequence on the clock of rating traces. Recordings are
    encoded at their own length, in even pieces of at most 30 s. No code from a model's repository is ever run.

    Parameters
    ----------
    model : str or path, default="openai/whisper-small"
        A name on Hugging Face or a folder, of the Whisper, wav2vec 2.0, HuBERT or WavLM families.
    layers : "all", int, float or sequence, default="all"
        0 is the input of the first block, k the output of block k, and -1 the last. A float is a share of the depth,
        which suits any model. No later block is loaded.
    pooling : {"mean+std", "mean", "weighted"}, default="mean+std"
        The statistics over time of each unit, where `step` is None. "weighted" is a mean that favours loud frames.
    padding : (float, float), default=(0, 0)
        Seconds of silence to put before and after each recording. Whisper tells single words far better with some.
    split_pause : float, default=None
        Leave out silences of this many seconds, and encode apart the utterances between them, where `step` is None.
        Silence is 45 dB below the recording's RMS, and an utterance is at least 1.2 s.
    step : float, default=None
        Give a sequence, whose row k is the mean of the frames around `k * step` seconds.
    revision : str, default=None
        A commit, tag or branch. The default is the latest.
    device : str, default="auto"
        "auto" is CUDA where there is a card, and else the CPU.
    mixed_precision : bool or "auto", default="auto"
        Multiply in bfloat16, which moves features by about 2% of their spread. "auto" does so where that is quicker.
    cache_size : float, default=2
        Gigabytes of results that the process keeps where there is no `memory`, so that a search embeds each recording
        once. 0 keeps none.
    **kwargs
        The parameters of `sklaffect.base.AudioExtractor`, such as `preprocessor` and `memory`.

    Attributes
    ----------
    revision_ : str
        The commit that `fit` found, or a digest of the folder. A fitted or saved estimator uses no other.
    """

    analysis_rate, min_duration, _together = _RATE, 0.025, 256
    split_pause: float | None = None  # for models that were saved without one

    def __init__(
        self,
        model: StrPath = DEFAULT_MODEL,
        *,
        layers: str | float | Sequence[float] = "all",
        pooling: str = "mean+std",
        padding: tuple[float, float] = (0.0, 0.0),
        split_pause: float | None = None,
        step: float | None = None,
        revision: str | None = None,
        device: Any = "auto",
        mixed_precision: bool | str = "auto",
        cache_size: float = 2.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.model = model
        self.layers = layers
        self.pooling = pooling
        self.padding = padding
        self.split_pause = split_pause
        self.step = step
        self.revision = revision
        self.device = device
        self.mixed_precision = mixed_precision
        self.cache_size = cache_size

    def _check_params(self) -> None:
        super()._check_params()
        if not isinstance(self.model, str | os.PathLike):
            raise ValueError(f"model is a {type(self.model).__name__}. Give a name on Hugging Face, or a folder.")
        check_choice("pooling", self.pooling, ("mean+std", "mean", "weighted"))
        if np.shape(self.padding) != (2,) or not all(0 <= seconds <= 30 for seconds in self.padding):
            raise ValueError(f"padding is {self.padding!r}. Give the seconds before and after, such as (0.3, 1.2).")
        check_positive("cache_size", self.cache_size, or_zero=True)
        if self.split_pause is not None:
            check_seconds("split_pause", self.split_pause, 0.1, 30)
        if self.step is not None:
            check_seconds("step", self.step, 0.01, 10)
        self._layers()

    def fit(self, X: Any, y: Any = None) -> Self:
        """Record the encoder's revision. Nothing is learnt, and `transform` works without this."""
        self.__dict__.pop("revision_", None)
        self._check_params()
        source = self._source()
        self._located, self.revision_ = (os.fspath(self.model), source.name), source.revision
        return self

    def _source(self) -> Source:
        if not hasattr(self, "revision_"):
            return locate(self.model, self.revision)
        given, found = self._located  # a relative folder stays the one that it was at fit
        return locate(found if os.fspath(self.model) == given else self.model, self.revision_)

    def _layers(self) -> list[int]:
        depth, wanted = self._source().n_layers, np.atleast_1d(np.array(self.layers, object)).tolist()
        if wanted == ["all"]:
            return list(range(depth + 1))
        whole = [round(one * depth) if isinstance(one, float) and 0 <= one <= 1 else one for one in wanted]
        if not whole or not all(isinstance(one, Integral) and -depth - 1 <= one <= depth for one in whole):  # type: ignore[operator]
            raise ValueError(f"layers is {self.layers!r}. Give 'all', numbers from 0 to {depth}, or shares in 0..1.")
        return sorted({int(one) % (depth + 1) for one in whole})

    def _placement(self) -> tuple[Any, bool]:
        from sklaffect._utils import runtime

        device = runtime.resolve_device(self.device)
        return device, runtime.uses_bfloat16(device, self.mixed_precision, on_cpu=True)

    def _settings(self) -> dict[str, Any]:
        """What results are cached under: the same before and after `fit`, wherever the encoder lies."""
        placed = {"model": None, "revision": self._source().revision, "device": None, "layers": self._layers()}
        return self.get_params(deep=False) | placed | {"mixed_precision": self._placement()[1]}

    def _process_cache(self) -> ProcessCache | None:
        return ProcessCache(self, self.cache_size) if self.cache_size and self.memory is None else None

    @property
    def keeps_time(self) -> bool:  # type: ignore[override]
        return self.step is not None

    @property
    def feature_names(self) -> list[str]:
        units = [f"layer{layer}[{unit}]" for layer in self._layers() for unit in range(self._source().size)]
        return units if self.keeps_time else [f"{unit}_{name}" for name in self.pooling.split("+") for unit in units]

    def _compute_all(self, items: list[Any]) -> Iterator[Outcome]:
        waiting: list[Remarked] = []  # each a waveform, or the reason that there is none
        for number, item in enumerate(items, 1):
            read = attempt(lambda clip: self._check_length(self._read(clip)), item)
            waiting.append(read if isinstance(read, Remarked) else Remarked(read, {}))
            if number == len(items) or sum(len(one.result) for one in waiting) > _SAMPLES_AT_ONCE:
                yield from self._embed_all(waiting)
                waiting = []

    def _embed_all(self, waiting: list[Remarked]) -> Iterator[Outcome]:
        results = iter(self._embed([waveform for waveform, _ in waiting if not isinstance(waveform, str)]))
        for waveform, remarks in waiting:
            outcome = waveform if isinstance(waveform, str) else attempt(self._check_result, next(results))
            yield Remarked(outcome, remarks) if remarks and not isinstance(outcome, str) else outcome

    def _transform_clip(self, waveform: np.ndarray, sample_rate: int) -> np.ndarray:
        return self._embed([waveform])[0]

    def _encoder(self) -> Encoder:
        return load_encoder(self._source(), max(self._layers()), *self._placement())

    def _utterances(self, waveform: np.ndarray) -> list[np.ndarray]:
        if self.split_pause is None or self.keeps_time:
            return [waveform]
        return split_utterances(waveform, _RATE, self.split_pause)

    def _embed(self, waveforms: list[np.ndarray]) -> list[np.ndarray]:
        if not waveforms:
            return []
        encoder, pieces, places = self._encoder(), [], []
        hop, middle = encoder.clock
        pools: list[PooledRow | ClockRows] = []
        before, after = (round(seconds * _RATE) for seconds in self.padding)
        for utterances in map(self._utterances, waveforms):
            whole, offset = np.concatenate(utterances) if len(utterances) > 1 else utterances[0], 0
            if self.step is None:
                pools.append(PooledRow(whole, _RATE, self.pooling))
            else:
                pools.append(ClockRows(count_rows(len(whole) / _RATE, self.step), self.step))
            for utterance in utterances:
                padded = np.pad(utterance, (before, after)) if before or after else utterance
                size = -(-len(padded) // -(-len(padded) // _CHUNK))
                pieces += [padded[start : start + size] for start in range(0, len(padded), size)]
                places += [(pools[-1], offset + start - before) for start in range(0, len(padded), size)]
                offset += len(utterance)
        for number, frames in encoder.embed(pieces, self._layers()):
            pool, start = places[number]
            pool.add(frames.flatten(1), (start + middle + hop * np.arange(len(frames))) / _RATE, hop / _RATE)
        return [pool.result() for pool in pools]

    def _join(self, results: list[np.ndarray]) -> np.ndarray:
        return object_array(results) if self.keeps_time else np.stack(results)

    def set_output(self, *, transform: str | None = None) -> Self:
        """As in scikit-learn. Sequences stay as they are, since no frame can hold them."""
        return super().set_output(transform="default" if self.keeps_time else transform)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags
