"""Speech for the detector to learn from, with where it lies in each clip."""

from pathlib import Path

import numpy as np
import soxr
from scipy import ndimage, signal

from sklaffect._dsp.activity import HOP, RATE
from sklaffect._dsp.frames import count_frames
from sklaffect._dsp.pitch import track_pitch
from sklaffect.datasets import make_emotional_speech, make_spoken_words
from sklaffect.io import load_audio

UNSURE = -1  # a frame that the loss leaves out
EMODB_TEST_SPEAKERS = ("14", "15", "16")


def label_frames(waveform):
    """1 in the loud stretches that have voicing, and 0 in the background. A rule makes these labels, not a listener."""
    n = len(waveform) // HOP
    level = 20 * np.log10(waveform[: n * HOP].reshape(n, HOP).std(axis=1) + 1e-6)
    track_pitch(waveform, f0 := np.empty(count_frames(len(waveform)), np.float32))
    is_voiced = np.resize(f0[::2], n) > 0
    is_loud = level > max(level.max() - 38, min(np.percentile(level, 5) + 9, level.max() - 14))
    stretches, count = ndimage.label(is_loud | ndimage.binary_closing(is_loud, np.ones(10)))
    labels = np.zeros(n, np.int8)
    for number in range(1, count + 1):
        inside = stretches == number
        is_speech = (is_voiced & is_loud)[inside].sum() >= 4 and level[inside].max() > level.max() - 18
        labels[inside] = 1 if is_speech else UNSURE
    return labels


def load_voices(cremad, emodb, speech_commands):
    """Each source's `(waveform, labels)`. The test speakers of CREMA-D and EmoDB are left out."""

    def read(folder, is_wanted=lambda name: True):
        paths = [path for path in sorted(Path(folder).rglob("*.*")) if path.suffix in (".wav", ".opus")]
        return [load_audio(path) for path in paths if is_wanted(path.name)]

    synthetic = [*make_emotional_speech(30, 1, random_state=9).data, *make_spoken_words(10, 12, random_state=9).data]
    sources = {
        "crema-d": read(cremad, lambda name: int(name[:4]) % 5 > 0),
        "emodb": read(emodb, lambda name: name[:2] not in EMODB_TEST_SPEAKERS),
        "words": read(speech_commands),
        "synthetic": synthetic,
    }
    labelled = {name: [(one, label_frames(one)) for one in clips if len(one) > 4000] for name, clips in sources.items()}
    return {name: [pair for pair in pairs if (pair[1] == 1).any()] for name, pairs in labelled.items()}


def _with_source(waveform, source):
    """The spectral envelope of `waveform` on another source of sound, stretched to that source's length."""
    transform = signal.ShortTimeFFT(signal.windows.hann(400, sym=False), 160, RATE)
    envelope, carrier = (transform.stft(one) for one in (waveform, source))
    envelope = np.sqrt(np.maximum(ndimage.uniform_filter1d(np.abs(envelope) ** 2, 7, axis=0), 0))
    envelope = ndimage.zoom(envelope, (1, carrier.shape[1] / envelope.shape[1]), order=1, mode="nearest")
    return transform.istft(envelope * carrier, k1=len(source)).astype(np.float32)


def _glottal_pulses(f0, random):
    """A source of sound at the pitch that `f0` gives for each sample, with some jitter and breath."""
    knots = np.arange(0, len(f0) + 80, 80)
    f0 = f0 * 2 ** np.interp(np.arange(len(f0)), knots, random.normal(0, random.uniform(0.001, 0.012), len(knots)))
    phase, n_harmonics = np.pi * np.cumsum(f0) / RATE + 0.1, int(RATE / 2 / f0.max())
    pulses = np.sin((2 * n_harmonics + 1) * phase) / np.sin(phase) - 1
    return pulses / pulses.std() + random.normal(0, np.exp(random.uniform(-4.5, -1.2)), len(f0))


def whispered(waveform, random):
    """The same words on noise, which has little below the first formant."""
    noise = signal.sosfilt(
        signal.butter(2, random.uniform(300, 1200), "highpass", fs=RATE, output="sos"),
        random.normal(size=len(waveform)),
    )
    return _with_source(waveform, noise)


def intoned(waveform, random):
    """The same words at another pitch, up to a wail's, which may be level as in a tone language or tremble."""
    time = np.arange(len(waveform)) / RATE
    knots = np.arange(0, time[-1] + 0.3, 0.25)
    octaves = np.interp(time, knots, random.normal(0, random.choice([0.02, 0.1, 0.3]), len(knots)))
    octaves += random.choice([0, 0, 0.05]) * np.sin(2 * np.pi * random.uniform(5, 9) * time)
    f0 = np.exp(random.uniform(np.log(65), np.log(650))) * 2**octaves
    return _with_source(waveform, _glottal_pulses(f0, random))


def drawn_out(syllable, random):
    """A syllable said slowly, on a level, rising, falling or dipping tone, or else cried out."""
    is_cry = random.random() < 0.25
    n = int(len(syllable) * (random.uniform(1.5, 5) if is_cry else random.uniform(1, 2.2)))
    place = np.linspace(-1, 1, n)
    if is_cry:
        octaves = random.normal(0, 0.15) * place - random.uniform(0, 0.5) * place**2
        f0 = random.uniform(250, 900) * 2**octaves
        syllable = signal.lfilter([1, -random.uniform(0, 0.95)], 1, syllable)
    else:
        octaves = random.choice([0.03, 0.25]) * (random.normal() * place + random.normal() * place**2)
        f0 = np.exp(random.uniform(np.log(80), np.log(380))) * 2 ** octaves.clip(-0.7, 0.7)
    f0 *= 2 ** np.interp(place, np.linspace(-1, 1, n // 1200 + 2), random.normal(0, 0.015, n // 1200 + 2))
    return _with_source(syllable, _glottal_pulses(f0, random))


def _faded(waveform, random):
    rise, fall = np.exp(random.uniform(3, 6.8, 2))  # samples
    places = np.arange(len(waveform))
    return (waveform * np.minimum(places / rise, places[::-1] / fall).clip(0, 1)).astype(np.float32)


def draw_syllable(voices, random):
    """One syllable with an RMS of 1, cut out of a clip around a vowel, and its labels."""
    clips = voices[random.choice(list(voices), p=[0.15, 0.4, 0.45, 0])]
    waveform, labels = clips[random.integers(len(clips))]
    power = waveform[: len(labels) * HOP].reshape(-1, HOP).var(axis=1, dtype=float) * (labels == 1)
    vowel = random.choice(len(labels), p=power / power.sum())
    waveform = waveform[max(vowel - random.integers(3, 10), 0) * HOP : (vowel + random.integers(5, 13)) * HOP]
    if random.random() < 0.55:
        waveform = drawn_out(waveform, random)
    waveform = soxr.resample(_faded(waveform, random), RATE * np.exp(random.normal(0.05, 0.18)), RATE, "LQ")
    frames = waveform[: len(waveform) // HOP * HOP].reshape(-1, HOP)
    is_heard = frames.std(axis=1) > 0.03 * frames.std(axis=1).max()
    return frames.ravel() / frames.std(), np.where(is_heard, 1, UNSURE)


def draw_utterance(voices, random):
    """A clip with an RMS of 1 in its speech, in a changed voice, and its labels."""
    clips = voices[random.choice(list(voices), p=[0.38, 0.26, 0.32, 0.04])]
    waveform, labels = clips[random.integers(len(clips))]
    spoken = np.flatnonzero(labels == 1)
    first, stop = spoken[0], spoken[-1] + 1
    if random.random() < 0.5:  # with the recording's own background
        first, stop = 0, len(labels)
    waveform, labels = _faded(waveform[first * HOP : stop * HOP], random), labels[first:stop]
    if (change := random.random()) < 0.2:
        waveform = (whispered if change < 0.08 else intoned)(waveform, random)
    speed = np.exp(random.normal(0, 0.15))
    waveform = soxr.resample(waveform, RATE * speed, RATE, "LQ")
    n = len(waveform) // HOP
    waveform, labels = waveform[: n * HOP], labels[(np.arange(n) * speed).astype(int).clip(0, len(labels) - 1)]
    speech = waveform.reshape(n, HOP)[labels == 1]
    return (waveform / speech.std(), labels) if speech.size and speech.std() else draw_utterance(voices, random)
