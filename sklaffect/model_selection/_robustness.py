"""Changes to test recordings that should leave their labels alone."""

import zlib
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import soxr

from sklaffect._utils.estimators import last_step, media_of, predicts_traces, working_rate
from sklaffect.io import as_clips, load_audio, object_array
from sklaffect.io._clips import has_rate, is_path

_SILENCE = 1.5  # seconds at each end


def _noise(waveform: np.ndarray, rate: int, silence: float) -> np.ndarray:
    random = np.random.default_rng(zlib.crc32(waveform.data))
    return waveform + random.standard_normal(len(waveform), np.float32) * (waveform.std() / 10)


def _quieter(waveform: np.ndarray, rate: int, silence: float) -> np.ndarray:
    return waveform / 10


def _padded(waveform: np.ndarray, rate: int, silence: float) -> np.ndarray:
    return np.pad(waveform, round(silence * rate))


def _telephone(waveform: np.ndarray, rate: int, silence: float) -> np.ndarray:
    from scipy.signal import butter, sosfilt

    narrow = sosfilt(butter(4, (300, 3400), "bandpass", fs=8000, output="sos"), soxr.resample(waveform, rate, 8000))
    return np.resize(soxr.resample(narrow, 8000, rate), len(waveform))


PADDED = "silence around"
CHANGES = {"white noise 20 dB down": _noise, "20 dB quieter": _quieter, PADDED: _padded, "telephone band": _telephone}


class _Changed:
    """A waveform that is read and changed only when it is used, so that no corpus is ever held in memory."""

    def __init__(self, clip: Any, change: Callable[..., np.ndarray], rate: int, silence: float) -> None:
        self.clip, self.change, self.rate, self.silence = clip, change, rate, silence

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return self.change(load_audio(self.clip, self.rate, max_duration=np.inf), self.rate, self.silence)

    def __len__(self) -> int:
        return len(self.__array__())


def silent_rows(model: Any) -> int:
    """How many rows the silence adds at each end of a trace."""
    return max(round(_SILENCE / last_step(model).step), 1)


def changed_copies(model: Any, X: Any) -> dict[str, Any]:
    """`X` under each of `CHANGES`."""
    if media_of(model) != "audio":
        raise ValueError("robustness changes recordings, and this model doesn't read any. Leave it out.")
    rate, bare_rate = working_rate(model)
    silence = silent_rows(model) * last_step(model).step if predicts_traces(model) else _SILENCE
    clips = [clip if is_path(clip) or has_rate(clip) else (clip, bare_rate) for clip in as_clips(X)]
    copies = {}
    for name, change in CHANGES.items():
        items = object_array((_Changed(clip, change, rate, silence), rate) for clip in clips)
        copies[name] = X.assign(audio=items) if isinstance(X, pd.DataFrame) else items
    return copies
