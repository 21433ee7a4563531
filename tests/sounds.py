"""Synthetic sounds that are not speech, made without the package's own simulation."""

import numpy as np
from scipy.signal import butter, lfilter

RATE = 16000


def unit(sound):
    return (sound / sound.std()).astype(np.float32)


def rumble(n, seed=0):
    return unit(lfilter(*butter(1, 300, fs=RATE), np.random.default_rng(seed).normal(size=n)))


def notes(n, *hertz, harmonics=1):
    time = np.arange(n) / RATE
    return unit(sum(np.sin(2 * np.pi * one * k * time) / k for one in hertz for k in range(1, harmonics + 1)))


def thump(n=4000):
    time = np.arange(n) / RATE
    return ((np.sin(2 * np.pi * 90 * time) + rumble(n, 1) / 3) * np.exp(-time / 0.04)).astype(np.float32)


def without_speech(n=3 * RATE):
    time = np.arange(n) / RATE
    return {
        "hiss": unit(np.random.default_rng(0).normal(size=n)),
        "rumble": rumble(n),
        "hum": notes(n, 50, harmonics=8),
        "a tone": notes(n, 440),
        "a ring tone": notes(n, 440, 480) * (time % 1 < 0.4),
        "a chord": notes(n, 220, 277, 330, harmonics=6),
        "plucked notes": notes(n, 196, harmonics=10) * np.exp(-6 * (time % 0.5)),
        "a thump": np.pad(thump(), (RATE, n - RATE - 4000)) + rumble(n) / 300,
    }


def in_a_room(*pieces, level):
    """The pieces in a row, where a number is that many seconds, over a rumble 35 dB below `level`."""
    joined = np.concatenate([np.zeros(round(one * RATE)) if np.ndim(one) == 0 else one for one in pieces])
    return (joined + rumble(len(joined)) * level * 10 ** (-35 / 20)).astype(np.float32)
