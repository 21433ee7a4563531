"""What rooms, machines and telephones do to sound, simulated. Waveforms are float32, and noises have an RMS of 1."""

from functools import lru_cache

import numpy as np
from numpy.random import Generator
from scipy import fft
from sklearn.utils import gen_batches

_LONGEST_LOOP = 1 << 17  # samples of noise, which then repeats
_AT_ONCE = 1 << 18  # samples to convolve
_N_ROOMS = 128


def rms(waveform: np.ndarray) -> float:
    """The root mean square about the mean."""
    return float(waveform.std())


def with_unit_rms(sound: np.ndarray) -> np.ndarray:
    """The sound at an RMS of 1, unless it is silent."""
    return np.asarray(sound / max(rms(sound), 1e-30), np.float32)


def add_at(waveform: np.ndarray, noise: np.ndarray, snr_db: float) -> np.ndarray:
    """`waveform` with a noise of RMS 1 added, `snr_db` below its own power."""
    return waveform + noise * np.float32(rms(waveform) * 10 ** (-snr_db / 20))


def convolve(waveform: np.ndarray, taps: np.ndarray, delay: int = 0) -> np.ndarray:
    """`waveform` through a filter, at its own length, and `delay` samples earlier."""
    size = max(1 << (2 * len(taps)).bit_length(), 2048)
    half, response = size // 2, fft.rfft(taps.astype(np.float32), size)
    n_blocks = -(-(len(waveform) + delay) // half)
    blocks, filtered = np.zeros((n_blocks, half), np.float32), np.zeros((n_blocks + 1, half), np.float32)
    blocks.ravel()[: len(waveform)] = waveform
    for some in gen_batches(n_blocks, max(_AT_ONCE // half, 1)):
        spectra = fft.rfft(blocks[some], size)
        spectra *= response
        pieces = fft.irfft(spectra, size)
        filtered[:-1][some] += pieces[:, :half]
        filtered[1:][some] += pieces[:, half:]
    return filtered.ravel()[delay : delay + len(waveform)]


def coloured_noise(n: int, rate: int, random: Generator, slope_db: float, ripple_db: float = 0) -> np.ndarray:
    """Steady noise that changes by `slope_db` an octave above 50 Hz, with random resonances of about `ripple_db`."""
    size = fft.next_fast_len(min(max(n, 64), _LONGEST_LOOP), real=True)
    octaves = np.log2(np.maximum(fft.rfftfreq(size, 1 / rate), 50) / 50, dtype=np.float32)
    knots = np.linspace(0, octaves[-1], 12)
    gains = 10 ** ((slope_db * knots + random.normal(0, ripple_db, len(knots))) / 20)
    spectrum = random.standard_normal(2 * len(octaves), np.float32).view(np.complex64)
    spectrum *= np.interp(octaves, knots, gains).astype(np.float32)
    spectrum[0] = 0
    return np.resize(with_unit_rms(fft.irfft(spectrum, size)), n)


def hum(n: int, rate: int, random: Generator, hertz: float) -> np.ndarray:
    """The mains or a motor: harmonics of `hertz`, at random and falling strengths."""
    spectrum = np.zeros(rate // 2 + 1, np.complex64)  # of one second, which repeats
    bins = np.arange(round(hertz), len(spectrum), round(hertz))[:20]
    strengths = random.exponential(size=len(bins)) / np.arange(1, len(bins) + 1) ** random.uniform(0.5, 2.5)
    spectrum[bins] = strengths * np.exp(2j * np.pi * random.random(len(bins)))
    return np.resize(with_unit_rms(fft.irfft(spectrum, rate)), n)


def room_noise(n: int, rate: int, random: Generator) -> np.ndarray:
    """Noise of a random colour, from hiss to rumble, which a third of the time has a hum in it."""
    noise = coloured_noise(n, rate, random, random.uniform(-7, 1), ripple_db=4)
    if random.random() < 1 / 3:
        hertz = random.choice([50, 60, 100, 120, random.uniform(40, 300)])
        noise = with_unit_rms(add_at(noise, hum(n, rate, random, float(hertz)), random.uniform(-15, 10)))
    return noise


@lru_cache(2 * _N_ROOMS)
def _stock_loop(number: int, rate: int) -> np.ndarray:
    return room_noise(2 * rate, rate, np.random.default_rng(number))


def stock_noise(n: int, rate: int, random: Generator) -> np.ndarray:
    """One of a stock of `room_noise` loops, from a random place. It is ten times as quick as making a new one."""
    loop = _stock_loop(int(random.integers(_N_ROOMS)), rate)
    return np.resize(np.roll(loop, random.integers(len(loop))), n)


def knock(rate: int, random: Generator) -> np.ndarray:
    """A quarter of a second of a struck object's dying resonances, with a peak of 1."""
    time = np.arange(rate // 4) / rate
    hertz = random.uniform(50, 300) * random.uniform(1, 5, (4, 1))
    ringing = np.sin(2 * np.pi * hertz * time) * np.exp(-time / random.uniform(0.01, 0.05, (4, 1)))
    sound = ringing.sum(axis=0) + random.normal(size=len(time)) * np.exp(-time / 0.004)
    return (sound / np.abs(sound).max()).astype(np.float32)


def reverberate(waveform: np.ndarray, rate: int, random: Generator, rt60: float, direct_db: float) -> np.ndarray:
    """The sound in a room whose echo dies by 60 dB in `rt60` seconds, and starts `direct_db` below the direct sound."""
    time = np.arange(max(round(0.75 * rt60 * rate), 64), dtype=np.float32) / rate
    white = random.standard_normal(len(time), np.float32)
    # Walls absorb the treble sooner, so the later echo is duller.
    dull = np.convolve(white, np.full(4, 0.5, np.float32), "same")
    response = (dull + (white - dull) * np.exp(-time * (6 / rt60))) * 10 ** (-time * (3 / rt60))
    response[: min(round(0.003 * rate), len(time) // 2)] = 0
    response *= 10 ** (-direct_db / 20) / np.sqrt(np.square(response).sum())
    response[0] = 1
    return convolve(waveform, response / np.sqrt(np.square(response).sum()))


def band_limit(waveform: np.ndarray, rate: int, low: float = 300, high: float = 3400) -> np.ndarray:
    """The sound from `low` to `high` hertz, with edges about 200 Hz wide. The default is a telephone's band."""
    reach = max(rate // 100, 1)
    time = np.arange(-reach, reach + 1) / rate
    below_high, below_low = (2 * edge / rate * np.sinc(2 * edge * time) for edge in (min(high, rate / 2), low))
    return convolve(waveform, (below_high - below_low) * np.hanning(len(time)), delay=reach)
