"""How likely each 20 ms of a 16 kHz waveform is to be speech, by a small convolutional network.

`examples/train_speech_detector/` makes its weights. Saved models depend on them, so they never change: better ones
would be a second file, chosen by a parameter.
"""

from functools import cache
from pathlib import Path

import numpy as np

from sklaffect._dsp.mel import filterbank
from sklaffect._dsp.spectra import band_levels
from sklaffect._utils.jit import compiled_in_order

RATE = 16000
HOP = 320
N_BANDS = 64
DILATIONS = (1, 1, 2, 4, 8, 16)  # of each layer's three taps
WEIGHTS = Path(__file__).with_name("speech_detector.npz")

_FRAME = 512
_RANGE_DB = 60
_SILENCE_DB = -95
_NEARBY = 25  # frames on each side, whose loudest band the network's input is relative to
_PIECE = 3000  # frames that are analysed at once
_OVERLAP = _NEARBY + sum(DILATIONS) + 1


@compiled_in_order
def running_maximum(values: np.ndarray, reach: int) -> np.ndarray:
    """The largest value within `reach` places of each."""
    highest = np.empty_like(values)
    for t in range(len(values)):
        top = values[t]
        for other in range(max(t - reach, 0), min(t + reach + 1, len(values))):
            top = max(top, values[other])
        highest[t] = top
    return highest


def mel_levels(waveform: np.ndarray) -> np.ndarray:
    """Decibels `(frames, N_BANDS)`, of the waveform scaled to a peak of 1. Frame k is centred on sample `k * HOP`."""
    centred = waveform - waveform.mean()
    centred /= max(centred.max(), -centred.min(), 1e-30)
    return band_levels(centred, _FRAME, float(HOP), *filterbank(N_BANDS, _FRAME, RATE, 50, 7600, "slaney"), None).T


def network_input(levels: np.ndarray) -> np.ndarray:
    """The levels against the loudest one nearby, from 0 to 4, so that neither gain nor a distant bang changes them."""
    floor = np.maximum(running_maximum(levels.max(axis=1), _NEARBY) - _RANGE_DB, _SILENCE_DB)
    return np.maximum(levels - floor[:, None], 0) * np.float32(4 / _RANGE_DB)


@cache
def _weights() -> dict[str, np.ndarray]:
    with np.load(WEIGHTS) as file:
        return {name: file[name].astype(np.float32) for name in file}


def _layer(x: np.ndarray, number: int) -> np.ndarray:
    """A convolution over time with zeros beyond the ends, and ReLU."""
    (before, centre, after), reach = _weights()[f"weight_{number}"], DILATIONS[number]
    total = x @ centre
    total += _weights()[f"bias_{number}"]
    total[reach:] += x[:-reach] @ before
    total[:-reach] += x[reach:] @ after
    return np.maximum(total, 0, out=total)


def _logits(waveform: np.ndarray) -> np.ndarray:
    x = _layer(network_input(mel_levels(waveform)), 0)
    for number in range(1, len(DILATIONS)):
        x += _layer(x, number)
    return x @ _weights()["weight_out"] + _weights()["bias_out"]


def speech_logits(waveform: np.ndarray) -> np.ndarray:
    """The log odds of speech around every `HOP` samples."""
    pieces = []
    for start in range(0, len(waveform) // HOP + 1, _PIECE):
        first = max(start - _OVERLAP, 0)
        logits = _logits(waveform[first * HOP : (start + _PIECE + _OVERLAP) * HOP])
        pieces.append(logits[start - first :][:_PIECE])
    return np.concatenate(pieces)
