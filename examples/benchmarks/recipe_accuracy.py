"""A recipe's UAR, and the share of its labels that survive changes to the recordings.

Usage: recipe_accuracy.py {emodb,ravdess} FOLDER [RECIPE]
"""

import sys

import numpy as np
import soxr
from sklearn.base import clone
from sklearn.model_selection import PredefinedSplit

from sklaffect import plugins
from sklaffect.io import load_audio
from sklaffect.model_selection import evaluate, fit_with_groups
from sklaffect.recipes import make_recipe


def to_16_bits(waveform):
    return np.round(np.clip(waveform, -1, 1) * 32767).astype(np.int16)


CHANGES = {
    "20 dB quieter": lambda waveform: waveform / 10,
    "20 dB quieter, saved in 16 bits": lambda waveform: to_16_bits(waveform / 10),
    "1.5 s of silence at each end": lambda waveform: np.pad(waveform, 24000),
    "resampled to 48 kHz, 16 bits": lambda waveform: (to_16_bits(soxr.resample(waveform, 16000, 48000)), 48000),
}

if __name__ == "__main__":
    dataset, folder, recipe = [*sys.argv[1:], "emotion-svm"][:3]
    corpus, model = plugins.get("datasets", dataset)(folder), make_recipe(recipe)
    speakers = np.unique(corpus.groups, return_inverse=True)[1]
    cv = PredefinedSplit(speakers // 4 if dataset == "ravdess" else speakers)
    X = np.fromiter(map(load_audio, corpus.data), object)
    result = evaluate(model, X, corpus.target, groups=corpus.groups, cv=cv)
    print("UAR {:.3f} ({:.3f} to {:.3f})".format(result.uar, *result.intervals["uar"]))
    kept = dict.fromkeys(CHANGES, 0)
    for train, test in cv.split():
        fitted = fit_with_groups(clone(model), X[train], corpus.target[train], corpus.groups[train])
        labels = fitted.predict(X[test])
        for name, change in CHANGES.items():
            kept[name] += np.sum(fitted.predict([change(waveform) for waveform in X[test]]) == labels)
    for name, count in kept.items():
        print(f"  {name:<34}{count / len(X):.1%} of labels kept")
