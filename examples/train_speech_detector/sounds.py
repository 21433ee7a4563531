"""Sounds that are not speech: recorded samples, random music on sampled instruments, and synthetic tones and noise."""

import struct
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import soxr

from sklaffect._dsp import rooms
from sklaffect._dsp.activity import RATE
from sklaffect.io import load_audio

_VOICES = (52, 53, 54, 85, 91)  # General MIDI's choirs
_PIECE = 4  # seconds of music on one set of instruments


def _random_midi(n_pieces, random):
    """A MIDI file of chords, melodies, drums and sound effects, at 100 ticks a second."""
    events = []
    for start in range(0, n_pieces * _PIECE * 100, _PIECE * 100):
        for channel in random.choice([0, 1, 2, 9], random.choice([1, 1, 2, 3]), replace=False):
            program = random.choice([number for number in [*range(128), *range(120, 128)] if number not in _VOICES])
            events.append((start, [0xC0 + channel, random.choice([0, 8, 16, 40, 48]) if channel == 9 else program]))
            beat, chord, note = (
                random.choice([10, 15, 25, 40, 80, 200]),
                random.choice([1, 1, 3]),
                random.integers(36, 85),
            )
            tick, end = start, start + _PIECE * 100 - 1
            while tick < end:
                length, note = beat * random.choice([1, 1, 2]), np.clip(note + random.integers(-5, 6), 30, 90)
                for key in note + np.array([0, random.choice([3, 4]), 7])[:chord]:
                    events.append((tick, [0x90 + channel, key, random.integers(60, 120)]))
                    events.append((min(tick + int(length * random.uniform(0.5, 1)), end), [0x80 + channel, key, 0]))
                tick += length
    track, now = bytearray(), 0
    for tick, message in sorted(events, key=lambda event: event[0]):
        track += bytes([0x80 | (tick - now) >> 7, (tick - now) & 0x7F, *message])
        now = tick
    track += b"\0\xff\x2f\0"
    return b"MThd" + struct.pack(">IHHH", 6, 0, 1, 50) + b"MTrk" + struct.pack(">I", len(track)) + track


def load_sounds(samples, soundfont, random):
    """The samples that have no voice in them, and two hours of music that FluidSynth plays."""
    paths = [path for path in sorted(Path(samples).glob("*.flac")) if not {"choir", "burp"} & {*path.stem.split("_")}]
    with tempfile.TemporaryDirectory() as folder:
        score, played = Path(folder, "music.mid"), Path(folder, "music.wav")
        score.write_bytes(_random_midi(7200 // _PIECE, random))
        options = ["-niq", "-R0", "-C0", "-r", str(RATE), "-F", played]
        subprocess.run(["fluidsynth", *options, soundfont, score], check=True, capture_output=True)
        return {"samples": [load_audio(path) for path in paths], "music": load_audio(played)}


def _wander(n, random, seconds, deviation):
    knots = np.arange(0, n + seconds * RATE, seconds * RATE)
    return np.interp(np.arange(n), knots, random.normal(0, deviation, len(knots))).astype(np.float32)


def _note(n, random, hertz, harmonics, glide):
    time = np.arange(n) / RATE
    shapes = [(time * random.normal()).clip(-2, 2), np.sin(2 * np.pi * random.uniform(0.3, 8) * time) / 4]
    octaves = glide * shapes[random.integers(2)]
    turns = np.cumsum(np.minimum(hertz * 2**octaves, 7000)) / RATE
    phases = np.linspace(0, 2 * np.pi, 1024, endpoint=False)
    orders = np.arange(1, min(len(harmonics), int(7900 / min(hertz * 2 ** octaves.max(), 7000))) + 1)
    cycle = harmonics[: len(orders)] @ np.sin(orders[:, None] * phases)
    return np.interp(turns % 1 * 1024, np.arange(1024), cycle)


def tones(n, random):
    """Beeps, ring tones, sirens, buzzes and chords, held or in a sequence."""
    n_harmonics = random.choice([1, 1, 3, 5, 10, 40])
    harmonics = np.arange(1.0, n_harmonics + 1) ** -random.uniform(0, 2) * random.lognormal(0, 0.4, n_harmonics)
    harmonics[1::2] *= random.choice([0, 1, 1])
    ratios = random.choice(np.array([[1], [1], [1, 1.09], [1, 1.73], [1, 1.26, 1.5], [1, 1.19, 1.5, 2]], object))
    length = min(int(RATE * random.choice([0.08, 0.15, 0.3, 0.5, 1, 2, 8]) * random.uniform(0.7, 1.4)), n)
    pause, glide, steps = random.choice([0, 0, 0.3, 1, 2]), random.choice([0, 0, 0, 0.1, 1]), random.choice([0, 7])
    glide *= n_harmonics <= 5  # a rich tone that glides is too like a vowel
    ramp, hertz = np.linspace(0, 1, length), np.exp(random.uniform(np.log(70), np.log(2500)))
    envelopes = [np.ones(length), np.exp(-ramp * random.uniform(1, 6)), np.sin(np.pi * ramp) ** random.uniform(0.2, 2)]
    envelope, sound = envelopes[random.integers(3)], np.zeros(n + length)
    for start in range(0, n, int(length * (1 + pause))):
        root = hertz * 2 ** (random.integers(-steps, steps + 1) / 12)
        sound[start : start + length] = envelope * sum(
            _note(length, random, root * k, harmonics, glide) for k in ratios
        )
    tremolo = random.choice([0, 0, 0.9]) * np.sin(2 * np.pi * random.uniform(2, 25) * np.arange(n) / RATE)
    return sound[:n] * (1 + tremolo)


def _bursts(n, random):
    """Rustling, scraping, gusts and splashes: noises of up to three colours that swell and die."""
    sound = np.zeros(n, np.float32)
    for _ in range(random.integers(1, 4)):
        noise = rooms.coloured_noise(n, RATE, random, random.uniform(-9, 3), random.uniform(2, 12))
        sound += noise * np.exp(_wander(n, random, np.exp(random.uniform(-4.5, 0)), random.uniform(0.3, 2.5)))
    return sound


def _impact(sounds, random):
    """A knock, a click, a thump or a short sample."""
    if (kind := random.random()) < 0.3:
        return rooms.knock(RATE, random)
    if kind < 0.4:
        return random.normal(size=random.integers(2, 100))
    if kind < 0.65:
        time = np.arange(RATE // 2) / RATE
        noise = rooms.coloured_noise(len(time), RATE, random, random.uniform(-15, 2), 8)
        body = np.sin(2 * np.pi * random.uniform(40, 250) * time) * random.choice([0, 0, 3, 30])
        return (noise + body) * np.exp(-time / random.uniform(0.01, 0.12))
    return _excerpt(sounds["samples"][random.integers(len(sounds["samples"]))], RATE, random)


def _excerpt(waveform, n, random):
    speed = np.exp(random.normal(0, 0.35))
    start = random.integers(max(len(waveform) - int(n * speed), 1))
    return soxr.resample(waveform[start : start + int(n * speed)], RATE * speed, RATE, "LQ")[:n]


def impacts(n, sounds, random):
    """A few impacts at random times, or one that repeats as steps and hammers do. Their peaks are about 1."""
    sound, repeats = np.zeros(n, np.float32), random.random() < 0.3
    starts = np.arange(random.integers(n // 2), n, random.integers(1500, 12000)) if repeats else None
    one = _impact(sounds, random)
    for start in starts if repeats else random.integers(0, n, random.integers(1, 5)):
        one = one if repeats else _impact(sounds, random)
        sound[start : start + len(one)] += one[: n - start] * random.uniform(0.4, 1) / (np.abs(one).max() + 1e-9)
    return sound


def draw_sound(n, sounds, random):
    """`n` samples of one kind of sound, with an RMS of 1."""
    kind = random.choice(["music", "samples", "tones", "bursts", "room"], p=[0.33, 0.2, 0.17, 0.17, 0.13])
    if kind == "music":
        sound = _excerpt(sounds["music"], n, random)
    elif kind == "samples":
        sample = _excerpt(sounds["samples"][random.integers(len(sounds["samples"]))], n, random)
        sound = np.pad(sample[:: random.choice([1, 1, -1])], (0, random.integers(RATE)))
    elif kind == "tones":
        sound = tones(n, random)
    else:
        sound = _bursts(n, random) if kind == "bursts" else rooms.room_noise(n, RATE, random)
    sound = np.resize(sound, n).astype(np.float32)
    return sound / (sound.std() + 1e-9)
