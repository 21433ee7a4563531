"""The recipe face on FER2013. Usage: face.py FER2013_CSV [--size medium | --paper] [--threads 2] [--save MODEL]

It trains on Training alone, on a GPU where there is one. With --paper, it keeps the epoch that is best on PublicTest.
"""

import argparse
import ast
import resource
import time
from copy import deepcopy

import numpy as np
from skorch.callbacks import Callback

import sklaffect
from sklaffect.datasets import load_fer2013
from sklaffect.recipes import make_recipe


class KeepBestEpoch(Callback):
    def __init__(self, X, y):
        self.X, self.y, self.best = X, y, -1

    def on_epoch_end(self, net, **kwargs):
        if (score := net.score(self.X, self.y)) > self.best:
            self.best, self.weights = score, deepcopy(net.module_.state_dict())

    def on_train_end(self, net, **kwargs):
        net.module_.load_state_dict(self.weights)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("--size", default="small")
    parser.add_argument("--paper", action="store_true")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--set", action="append", default=[], help="a parameter of the network, as NAME=VALUE")
    parser.add_argument("--save")
    options = parser.parse_args()

    corpus, start = load_fer2013(options.table), time.perf_counter()
    X, y = corpus.data, corpus.target
    train, public, private = (corpus.frame["split"] == name for name in ("Training", "PublicTest", "PrivateTest"))
    model = make_recipe("face", options.paper, size=options.size, n_threads=options.threads)
    network = model[-1].set_params(verbose=1)
    network.set_params(**{name: ast.literal_eval(text) for name, text in (one.split("=") for one in options.set)})
    if options.paper:
        network.set_params(callbacks=[KeepBestEpoch(model[:-1].fit_transform(X[public]), y[public])])
    model.fit(X[train], y[train])
    network.set_params(callbacks=None, verbose=0)
    minutes, peak = (time.perf_counter() - start) / 60, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"Trained on {network.device_} in {minutes:.1f} min, with a peak of {peak:.0f} MB")
    if options.save:
        sklaffect.save(model, options.save)
    seen = {face.tobytes() for face in X[train]}
    is_right, is_new = model.predict(X[private]) == y[private], np.array([f.tobytes() not in seen for f in X[private]])
    print(f"PublicTest {model.score(X[public], y[public]):.4f}  PrivateTest {is_right.mean():.4f}", end="  ")
    print(f"without its {(~is_new).sum()} copies of training faces {is_right[is_new].mean():.4f}")
