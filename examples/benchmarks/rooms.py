"""Recipes' accuracy on new speakers, when recorded noises are around or under their speech.

Usage: rooms.py NOISES CORPUS=PATH RECIPE ... NOISES has the folders `steady` and `impacts`. CORPUS is emodb, ravdess,
accents or speech-commands. The last 30% of its speakers are the test. On EmoDB, a few-shot recipe tells the sentences.
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import soxr
from scipy import signal

from sklaffect import datasets
from sklaffect._utils.estimators import predict_with_probabilities, split_last
from sklaffect.io import load_audio, object_array
from sklaffect.model_selection import fit_with_groups
from sklaffect.recipes import make_recipe

RATE = 16000


class Rooms:
    """The changes. None of them uses the simulation that the recipes train with."""

    def __init__(self, folder):
        self.steady, self.impacts = (
            [load_audio(path) for path in sorted(Path(folder, kind).iterdir())] for kind in ("steady", "impacts")
        )
        self.random = np.random.default_rng(0)

    def _pick(self, sounds):
        return sounds[self.random.integers(len(sounds))]

    def _over(self, speech, layout, snr_db=35, noise=None):
        """`layout`, which has the speech in it, over a steady noise."""
        if noise is None:
            noise = self._pick(self.steady)
            noise = np.resize(np.roll(np.append(noise, noise[::-1]), self.random.integers(len(noise))), len(layout))
        return (layout + noise * speech.std() / noise.std() * 10 ** (-snr_db / 20)).astype(np.float32)

    def _after(self, speech, impact):
        layout = np.pad(speech, (2 * RATE, 0))
        layout[RATE // 2 :][: len(impact)] += impact * 1.5 * np.abs(speech).max() / np.abs(impact).max()
        return self._over(speech, layout)

    def alone(self, speech):
        return speech

    def room_tone(self, speech):
        return self._over(speech, np.pad(speech, (2 * RATE, RATE)))

    def hum(self, speech):
        layout = np.pad(speech, (2 * RATE, RATE))
        turns = 2 * np.pi * self.random.choice([50, 60]) * np.arange(len(layout)) / RATE
        return self._over(speech, layout, 30, sum(np.sin(order * turns) / order for order in (1, 2, 3, 5)))

    def click(self, speech):
        return self._after(speech, self.random.normal(size=32))

    def knock(self, speech):
        return self._after(speech, self._pick(self.impacts)[:RATE])

    def pause(self, speech):
        """The recording twice, 1.3 s apart."""
        return self._over(speech, np.concatenate([speech, np.zeros(round(1.3 * RATE)), speech]))

    def echo_and_noise(self, speech):
        """An echo that dies by 60 dB in half a second, with twice the direct sound's energy, and noise at 15 dB."""
        response = self.random.normal(size=RATE // 2) * np.geomspace(1, 1e-3, RATE // 2)
        response[0] = np.sqrt(np.square(response[1:]).sum() / 2)
        echoing = signal.fftconvolve(speech, response)[: len(speech)]
        return self._over(echoing, echoing, 15)

    def telephone(self, speech):
        band = signal.butter(4, (300, 3400), "bandpass", fs=8000, output="sos")
        return soxr.resample(signal.sosfilt(band, soxr.resample(speech, RATE, 8000)), 8000, RATE)

    def changes(self, has_words):
        usual = [self.alone, self.room_tone, self.hum, self.click, self.knock]
        return [*usual, *([] if has_words else [self.pause]), self.echo_and_noise, self.telephone]


def load(name, path, has_words):
    """The waveforms, labels and speakers, and which rows are the test."""
    loaders = {"accents": datasets.load_folder, "speech-commands": datasets.load_speech_commands}
    corpus = (loaders.get(name) or getattr(datasets, f"load_{name}"))(path)
    y, speakers = corpus.target, corpus.groups
    if name == "accents":  # a file is a speaker, and each accent's are numbered
        speakers = pd.Series(y).groupby(y).cumcount().to_numpy()
    if name == "emodb" and has_words:
        y = np.array([Path(one).name[2:5] for one in corpus.data], object)
    order = np.unique(speakers)
    return object_array(map(load_audio, corpus.data)), y, speakers, np.isin(speakers, order[round(0.7 * len(order)) :])


def score(model, X, y, rooms, has_words):
    """The accuracy and the mean confidence under each change."""
    columns = {}
    for change in rooms.changes(has_words):
        predicted, probabilities = predict_with_probabilities(*split_last(model, [change(speech) for speech in X]))
        columns[change.__name__] = np.mean(predicted == y), probabilities.max(axis=1).mean()
    return pd.DataFrame(columns, ["accuracy", "confidence"])


if __name__ == "__main__":
    noises, corpus, *recipes = sys.argv[1:]
    for recipe in recipes:
        has_words = recipe.startswith("few-shot")
        X, y, speakers, is_test = load(*corpus.split("=", 1), has_words)
        start = time.perf_counter()
        model = fit_with_groups(make_recipe(recipe), X[~is_test], y[~is_test], speakers[~is_test])
        print(f"{recipe} on {corpus}: {is_test.sum()} test clips, {time.perf_counter() - start:.0f} s to fit")
        print(score(model, X[is_test], y[is_test], Rooms(noises), has_words).round(3).to_string(), flush=True)
