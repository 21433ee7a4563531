"""The ablation of the recipe emotion-continuous. Usage: continuous.py RECOLA_FOLDER [VARIANT ...]

Recordings are dealt to three folds in pairs: the first two to fold 0, the next two to fold 1, and so on round.
"""

import sys
import time

import numpy as np
from joblib import Parallel, delayed
from sklearn.model_selection import PredefinedSplit

from sklaffect.datasets import load_recola
from sklaffect.model_selection import evaluate
from sklaffect.recipes import make_recipe

VARIANTS = {
    "default": {},
    "default-no-attention": {"attention": False},
    "default-first-stage": {"attention": False, "label_context": False},
    "default-no-blstm": {"attention": False, "label_context": False, "feature_context": False},
    "default-no-adapt": {"adapt": None},
    "default-paper-labels": {"label_context": "paper"},
    "paper": {},
    "paper-no-attention": {"attention": False},
    "paper-first-stage": {"attention": False, "label_context": False},
}


def run(corpus, variant):
    model, start = make_recipe("emotion-continuous", paper=variant.startswith("paper")), time.perf_counter()
    model[-1].set_params(**VARIANTS[variant])
    cv = PredefinedSplit(np.arange(len(corpus.data)) // 2 % 3)
    scores = evaluate(model, corpus.data, corpus.target, groups=corpus.groups, cv=cv).per_dimension
    cells = [f"{row.ccc:.3f} ({row.low:.3f} to {row.high:.3f})" for row in scores.itertuples()]
    print(f"{variant:<22}", *cells, f"{(time.perf_counter() - start) / 3:.0f} s a fold", sep="  ", flush=True)


if __name__ == "__main__":
    corpus = load_recola(sys.argv[1])
    print("CCC of arousal and valence, with the recordings joined")
    Parallel(-1)(delayed(run)(corpus, variant) for variant in sys.argv[2:] or VARIANTS)
