"""Perturbing training recordings."""

import zlib
from collections.abc import Callable
from copy import copy
from typing import Any

import numpy as np
import soxr
from sklearn.utils import check_random_state

from sklaffect._dsp import rooms
from sklaffect._utils.messages import check_choice
from sklaffect.base import AudioPreprocessor

Range = tuple[float, float] | None
_LIMITS = {"speed": (0.25, 4), "snr_db": (-40, 120), "gain_db": (-80, 80), "echo": (0.05, 5)}
_DIRECT_DB = (-10, 10)  # the direct sound against the echo, from across a room to near the microphone


class Augmenter(AudioPreprocessor):
    """Change the speed, room, noise, band and gain of training recordings. Other recordings pass unchanged.

    A Pipeline calls `fit_transform` on its training data, and that alone perturbs. Each recording is replaced by one
    version of itself, so the rows still match `y`. Put it before the extractor. To train on the recordings and
    on altered copies, give it to an `AugmentedPipeline` instead.

    Parameters
    ----------
    speed : (float, float) or None, default=(0.9, 1.1)
        The range of the playback speed, which changes tempo and pitch together. None leaves it.
    snr_db : (float, float) or None, default=(15, 40)
        The range of the ratio of the recording's power to that of the noise that is added.
    gain_db : (float, float) or None, default=(-6, 6)
        The range of the gain. Nothing is clipped.
    echo : (float, float) or None, default=None
        The range of a simulated room's reverberation time, in seconds.
    probability : float, default=0.5
        The chance that a recording gets each of those four.
    noise : {"white", "room"}, default="white"
        "room" is of a random colour, from hiss to rumble, and sometimes hums.
    telephone : float, default=0
        The chance that a recording is cut to a telephone's band, in place of any echo. Among one recording's copies
        in an `AugmentedPipeline`, it is their share.
    random_state : int or RandomState, default=None
    **kwargs
        `sample_rate`, `max_duration` and `n_jobs`, as for `sklaffect.base.AudioPreprocessor`.

    Examples
    --------
    >>> augmenter, clips = Augmenter(speed=(2, 2), probability=1), [np.ones(16000)]
    >>> len(augmenter.fit_transform(clips)[0][0]), len(augmenter.transform(clips)[0][0])
    (8000, 16000)
    """

    _seed: int | None = None
    _turn = 0.0  # this copy's number over the number of copies
    # For models that were saved without them.
    echo: Range = None
    noise: str = "white"
    telephone: float = 0.0

    def __init__(
        self,
        *,
        speed: Range = (0.9, 1.1),
        snr_db: Range = (15, 40),
        gain_db: Range = (-6, 6),
        echo: Range = None,
        probability: float = 0.5,
        noise: str = "white",
        telephone: float = 0.0,
        random_state: int | np.random.RandomState | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.speed = speed
        self.snr_db = snr_db
        self.gain_db = gain_db
        self.echo = echo
        self.probability = probability
        self.noise = noise
        self.telephone = telephone
        self.random_state = random_state

    def _check_params(self) -> None:
        super()._check_params()
        check_choice("noise", self.noise, ("white", "room"))
        for name in ("probability", "telephone"):
            if not 0 <= getattr(self, name) <= 1:
                raise ValueError(f"{name} must be between 0 and 1, but it is {getattr(self, name)!r}.")
        for name, (least, most) in _LIMITS.items():
            span = getattr(self, name)
            if span is not None and not (np.shape(span) == (2,) and least <= span[0] <= span[1] <= most):
                raise ValueError(f"{name} must be None or (low, high) within {least} to {most}, but it is {span!r}.")

    def _seeded(self, count: int) -> list[Augmenter]:
        """Copies that perturb whatever they transform, each in its own way."""
        random, copies = check_random_state(self.random_state), [copy(self) for _ in range(count)]
        for number, one in enumerate(copies):
            one._seed, one._turn, one.random_state = random.randint(2**31 - 1), number / count, None
        return copies

    def _alterations(self, count: int) -> list[Callable[[np.ndarray, int], np.ndarray]]:
        """Functions from a waveform and its rate to a perturbed waveform."""
        self._check_params()
        return [one._transform_clip for one in self._seeded(count)]

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """The recordings, perturbed."""
        return self._seeded(1)[0].transform(X)

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def _transform_clip(self, waveform: np.ndarray, sample_rate: int) -> np.ndarray:
        if self._seed is None:
            return waveform
        # Seeding by content gives a recording the same draws in any worker and in any order.
        checksum = zlib.crc32(waveform.data)
        random = np.random.default_rng([self._seed, checksum])
        is_call = (checksum / 2**32 + self._turn) % 1 < self.telephone
        speed, snr_db, gain_db, echo = (
            random.uniform(*span) if span is not None and random.random() < self.probability else None
            for span in (self.speed, self.snr_db, self.gain_db, self.echo)
        )
        if speed is not None and len(waveform) > speed:
            waveform = soxr.resample(waveform, sample_rate * speed, sample_rate)
        if echo is not None and not is_call:
            waveform = rooms.reverberate(waveform, sample_rate, random, echo, random.uniform(*_DIRECT_DB))
        if snr_db is not None and self.noise == "white":
            waveform = rooms.add_at(waveform, random.standard_normal(len(waveform), np.float32), snr_db)
        elif snr_db is not None:
            waveform = rooms.add_at(waveform, rooms.stock_noise(len(waveform), sample_rate, random), snr_db)
        if is_call:
            low, high = random.uniform(100, 400), random.uniform(3200, 3900)
            waveform = rooms.band_limit(waveform, sample_rate, low, high)
        return waveform if gain_db is None else waveform * 10 ** (gain_db / 20)
