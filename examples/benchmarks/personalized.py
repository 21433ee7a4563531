"""The ablation of the recipe emotion-personalized, on 6 folds of 4 consecutive actors.

Usage: personalized.py RAVDESS [VARIANT ...]. "speakers" scores the speaker network alone. A variant with a CRNN is
scored with the shared network and with each speaker class's own, and the default before and after adapting.
"""

import sys
import time

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.metrics import accuracy_score, balanced_accuracy_score
from sklearn.model_selection import PredefinedSplit, cross_val_score

from sklaffect.datasets import load_ravdess
from sklaffect.io import load_audio, object_array
from sklaffect.models import SpeakerClasses
from sklaffect.recipes import adapt, make_recipe

RECURRENT = {"classifier__channels": (), "classifier__n_layers": 3, "class_epochs": 0}
VARIANTS = {
    "default": {},
    "raw-crnn": {"class_epochs": 5},
    "denoised-crnn-embedding": {"embedding": True, "class_epochs": 5},
    "denoised-crnn": {"class_epochs": 0},
    "denoised-bilstm": RECURRENT,
    "denoised-lstm": {**RECURRENT, "classifier__rnn": "lstm"},
}


def adapted(model, test):
    """Predictions before and after two clips an emotion of each speaker, for their other clips."""
    before, after = [], []
    for _, own in test.groupby("speaker"):
        others = own.drop((few := own.groupby("label").sample(2, random_state=0)).index)
        before.append(pd.Series(model.predict(others), others.index))
        after.append(pd.Series(adapt(model, few, few["label"]).predict(others), others.index))
    return {"other clips": pd.concat(before), "other clips, adapted": pd.concat(after)}


def emotions(variant, train, test):
    model = make_recipe("emotion-personalized", denoise=variant.startswith("denoised"))
    start, networks = time.perf_counter(), model[-1].set_params(**VARIANTS[variant])
    model.fit(train, train["label"])
    seconds, found = time.perf_counter() - start, {}
    if networks.class_models_:
        found["a network for each class"], networks.class_models_ = model.predict(test), {}
    found["shared"] = model.predict(test)
    if variant == "default":
        found |= adapted(model, test)
    return pd.DataFrame(found, test.index), seconds


def speakers(frame, folds):
    """A new speaker has no class in training, so the classes are formed from everyone's pitch, outside the folds."""
    parts = make_recipe("emotion-personalized")[-1]
    classes = SpeakerClasses().fit(parts.pitch.transform(frame), speakers=frame["speaker"], sex=frame["sex"])
    print("Shares:", classes.shares_.round(3).to_dict())
    for rasta in (True, False):
        X, y = clone(parts.speaker_features).set_params(rasta=rasta).transform(frame), classes.labels_
        scores = cross_val_score(parts.speaker_model, X, y, cv=PredefinedSplit(folds), n_jobs=-1)
        print(f"rasta={rasta}: accuracy {np.mean(scores):.3f} on new speakers", flush=True)


if __name__ == "__main__":
    frame = load_ravdess(sys.argv[1]).frame
    frame["audio"], folds = object_array(map(load_audio, frame["audio"])), (frame["speaker"].astype(int) - 1) // 4
    for variant in sys.argv[2:] or [*VARIANTS, "speakers"]:
        if variant == "speakers":
            speakers(frame, folds.to_numpy())
            continue
        runs = Parallel(-1)(delayed(emotions)(variant, frame[folds != k], frame[folds == k]) for k in range(6))
        tables, seconds = zip(*runs, strict=True)
        table = pd.concat(tables).sort_index()
        print(f"{variant}: {np.mean(seconds):.0f} s a fold")
        for name in table:
            true, predicted = frame["label"][table[name].notna()], table[name].dropna()
            scores = accuracy_score(true, predicted), balanced_accuracy_score(true, predicted)
            print("  {:<28}WA {:.3f}  UA {:.3f}".format(name, *scores))
        print(
            "  UA by fold:", [round(balanced_accuracy_score(frame["label"][t.index], t["shared"]), 3) for t in tables]
        )
        sys.stdout.flush()
