"""How likely each 20 ms of a 16 kHz waveform is to be speech, by a small convolutional network.

`examples/train_speech_detector/` makes its weights. Saved models depend on them, so they never change: better ones
would be a second file, chosen by a parameter.
"""

from functools import cache
from pathlib import Path

import numpy as np

from sklaffect._dsp.lanes import LANES, load, splat, store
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
        return {name: file[name].astype(np.float32, order="C") for name in file}


@compiled_in_order
def _convolve(padded: np.ndarray, weight: np.ndarray, bias: np.ndarray, reach: int, out: np.ndarray) -> None:
    """Three taps over time, and ReLU, for four frames at once. BLAS's threads would cost more than this whole sum."""
    n_vectors, zero = len(bias) // LANES, splat(0.0)
    for vector in range(0, n_vectors, 2):
        for t in range(0, len(out), 4):
            a0 = a1 = a2 = a3 = load(bias, vector)
            b0 = b1 = b2 = b3 = load(bias, vector + 1)
            for tap in range(3):
                frames, taps = padded[t + tap * reach :], weight[tap]
                for k in range(padded.shape[1]):
                    a, b = load(taps, k * n_vectors + vector), load(taps, k * n_vectors + vector + 1)
                    x0, x1, x2, x3 = splat(frames[0, k]), splat(frames[1, k]), splat(frames[2, k]), splat(frames[3, k])
                    a0, a1, a2, a3 = a0 + x0 * a, a1 + x1 * a, a2 + x2 * a, a3 + x3 * a
                    b0, b1, b2, b3 = b0 + x0 * b, b1 + x1 * b, b2 + x2 * b, b3 + x3 * b
            for frame, (a, b) in enumerate(((a0, b0), (a1, b1), (a2, b2), (a3, b3))):
                store(out, (t + frame) * n_vectors + vector, max(a, zero))
                store(out, (t + frame) * n_vectors + vector + 1, max(b, zero))


def _layer(x: np.ndarray, number: int) -> np.ndarray:
    """A convolution over time with zeros beyond the ends, and ReLU."""
    weight, bias, reach = _weights()[f"weight_{number}"], _weights()[f"bias_{number}"], DILATIONS[number]
    out = np.empty((-(-len(x) // 4) * 4, len(bias)), np.float32)
    padded = np.zeros((len(out) + 2 * reach, x.shape[1]), np.float32)
    padded[reach : reach + len(x)] = x
    _convolve(padded, weight, bias, reach, out)
    return out[: len(x)]


def _logits(waveform: np.ndarray) -> np.ndarray:
    x = _layer(network_input(mel_levels(waveform)), 0)
    for number in range(1, len(DILATIONS)):
        x += _layer(x, number)
    return np.einsum("tc,c", x, _weights()["weight_out"]) + _weights()["bias_out"]


def speech_logits(waveform: np.ndarray) -> np.ndarray:
    """The log odds of speech around every `HOP` samples."""
    pieces = []
    for start in range(0, len(waveform) // HOP + 1, _PIECE):
        first = max(start - _OVERLAP, 0)
        logits = _logits(waveform[first * HOP : (start + _PIECE + _OVERLAP) * HOP])
        pieces.append(logits[start - first :][:_PIECE])
    return np.concatenate(pieces)
