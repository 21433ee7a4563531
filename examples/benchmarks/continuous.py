"""The ablation of the recipe emotion-continuous. Usage: continuous.py RECOLA_FOLDER [VARIANT ...]

Recordings are dealt to three folds in pairs: the first two to fold 0, the next two to fold 1, and so on round. Each
fold's model is tested on its recordings, and on streams that are constructed from them to stay calm or excited.
The variant "pretrained" is the recipe continuous-pretrained.
"""

import sys
import time

import numpy as np
from joblib import Parallel, delayed

from sklaffect.datasets import load_recola
from sklaffect.io import load_audio, object_array
from sklaffect.metrics import concordance_correlation
from sklaffect.model_selection import fit_with_groups
from sklaffect.recipes import make_recipe

VARIANTS = {
    "default": {},
    "default-no-attention": {"attention": False},
    "default-first-stage": {"attention": False, "label_context": False},
    "default-no-blstm": {"attention": False, "label_context": False, "feature_context": False},
    "default-adapt": {"adapt": "auto"},
    "default-paper-labels": {"label_context": "paper"},
    "paper": {},
    "paper-no-attention": {"attention": False},
    "paper-first-stage": {"attention": False, "label_context": False},
}
HOP, PIECE, LAG = 640, 175, 75  # samples in a row; rows in a piece, and by which the ratings lag


def lasting_streams(path, trace):
    """A recording's calmest and most excited thirds, in pieces of 7 s, each played three times. And their ratings."""
    n_pieces = (len(trace) - LAG) // PIECE
    pieces = load_audio(path)[: n_pieces * PIECE * HOP].reshape(n_pieces, -1)
    ratings = trace[LAG:][: n_pieces * PIECE].reshape(n_pieces, PIECE, -1)
    by_arousal = ratings[..., 0].mean(axis=1).argsort()
    for chosen in (by_arousal[: n_pieces // 3], by_arousal[-(n_pieces // 3) :]):
        order = np.tile(np.sort(chosen), 3)
        yield pieces[order].ravel(), np.roll(np.concatenate(ratings[order]), LAG, axis=0)


def build(variant):
    if variant == "pretrained":
        return make_recipe("continuous-pretrained", speechembedding__cache_size=4)
    model = make_recipe("emotion-continuous", paper=variant.startswith("paper"))
    model[-1].set_params(**VARIANTS[variant])
    return model


def run(corpus, variant):
    folds, seconds = np.arange(len(corpus.data)) // 2 % 3, 0
    rated, predicted = {"mixed": [], "lasting": []}, {"mixed": [], "lasting": []}
    for is_test in (folds == fold for fold in range(3)):
        start, train = time.perf_counter(), (column[~is_test] for column in (corpus.data, corpus.target, corpus.groups))
        model = fit_with_groups(build(variant), *train)
        seconds += time.perf_counter() - start
        for path, trace in zip(corpus.data[is_test], corpus.target[is_test], strict=True):
            for kind, streams in {"mixed": [(path, trace)], "lasting": lasting_streams(path, trace)}.items():
                for recording, ratings in streams:
                    rated[kind].append(ratings)
                    predicted[kind].append(model.predict([recording])[0][: len(ratings)])
    cells = []
    for kind in rated:
        for dimension in range(2):
            pair = (object_array(one[:, dimension] for one in traces[kind]) for traces in (rated, predicted))
            cells.append(f"{concordance_correlation(*pair):.3f}")
    levels = (np.array([one[:, 0].mean() for one in traces["lasting"]]) for traces in (predicted, rated))
    found, true = (np.mean(level[1::2] - level[::2]) for level in levels)
    print(f"{variant:<22}", *cells, f"{found / true:.0%}", f"{seconds / 3:.0f} s a fold", sep="  ", flush=True)


if __name__ == "__main__":
    corpus = load_recola(sys.argv[1])
    print(
        "CCC of arousal and valence on mixed and on lasting streams, and the share of the gap in arousal that is kept"
    )
    Parallel(-1)(delayed(run)(corpus, variant) for variant in sys.argv[2:] or VARIANTS)
