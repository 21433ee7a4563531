"""The recipe few-shot on a random 30% of the words, which training never sees.

Usage: few_shot.py DATA [VARIANT ...]. DATA is a table with a column `syllable`, or the folder of Speech Commands.
"""

import sys
import time
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from sklaffect.datasets import load_speech_commands, load_table
from sklaffect.metrics import episodic_accuracy
from sklaffect.recipes import enroll, make_recipe

VARIANTS = ("default-prototypical", "default-relation", "paper-prototypical", "paper-relation")


def rejection(network, X, y, groups):
    """With half of the words enrolled from one clip: the others that are rejected, and new speakers' that are right."""
    random, shares = np.random.default_rng(0), []
    for _ in range(20):
        words = random.permutation(np.unique(y))
        rows = [random.choice(np.flatnonzero(y == word)) for word in words[: len(words) // 2]]
        predicted = enroll(network, X[rows], y[rows], replace=True).set_params(reject=0.9).predict(X)
        is_fair = np.any([(y == y[row]) & (groups != groups[row]) for row in rows], axis=0)
        shares.append([np.mean(predicted[~np.isin(y, y[rows])] == "unknown"), np.mean((predicted == y)[is_fair])])
    return "reject=0.9 rejects {:.2f} and names {:.2f}".format(*np.mean(shares, axis=0))


def run(corpus, variant):
    words = np.random.default_rng(0).permutation(np.unique(corpus.target))
    is_test = np.isin(corpus.target, words[: (n_words := round(0.3 * len(words)))])
    model, start = make_recipe("few-shot", paper=variant.startswith("paper")), time.perf_counter()
    model[-1].set_params(head=variant.partition("-")[2])
    model.fit(corpus.data[~is_test], corpus.target[~is_test])
    lines = [f"{variant}: {time.perf_counter() - start:.0f} s to fit, and {n_words} test words"]
    X, y, groups = model[0].transform(corpus.data[is_test]), corpus.target[is_test], corpus.groups[is_test]
    for n_way, k_shot in [(n, k) for n in (5, 10) for k in (1, 5) if n <= n_words]:
        result = episodic_accuracy(model[-1], X, y, groups=groups, n_way=n_way, k_shot=k_shot, n_episodes=10_000)
        lines.append("{}-way {}-shot  {:.3f} ({:.3f} to {:.3f})".format(n_way, k_shot, *result))
    print(*lines, rejection(model[-1], X, y, groups), sep="\n  ", flush=True)


if __name__ == "__main__":
    corpus = load_speech_commands(sys.argv[1]) if Path(sys.argv[1]).is_dir() else load_table(sys.argv[1], "syllable")
    Parallel(-1)(delayed(run)(corpus, variant) for variant in sys.argv[2:] or VARIANTS)
