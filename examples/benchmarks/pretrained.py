"""The pretrained recipes' scores, on the protocols of the other recipes.

Usage: pretrained.py [--model NAME] [--memory FOLDER] CORPUS=PATH ... CORPUS is emodb, ravdess, accents, syllables,
speech-commands or streams. Given emodb and ravdess, it also trains on each and tests on the other.
"""

import argparse
import resource
import time

import numpy as np
from sklearn.model_selection import PredefinedSplit, StratifiedKFold

from sklaffect import datasets
from sklaffect.metrics import episodic_scorer
from sklaffect.model_selection import evaluate
from sklaffect.recipes import make_recipe

LIKE_RAVDESS = {"anger": "angry", "fear": "fearful", "happiness": "happy", "sadness": "sad"}


def protocol(name, path):
    """The corpus, the recipe, and the arguments of `evaluate`."""
    if name == "streams":
        corpus = datasets.load_recola(path)
        return corpus, "continuous-pretrained", {"cv": PredefinedSplit(np.arange(len(corpus.data)) // 2 % 3)}
    if name == "accents":
        corpus = datasets.load_folder(path)
        corpus.groups = corpus.data
        return corpus, "speech-pretrained", {"cv": StratifiedKFold(5, shuffle=True, random_state=0)}
    if name in ("emodb", "ravdess"):
        corpus = getattr(datasets, f"load_{name}")(path)
        corpus.target = np.array([LIKE_RAVDESS.get(label, label) for label in corpus.target], object)
        speakers = np.unique(corpus.groups, return_inverse=True)[1]
        return corpus, "speech-pretrained", {"cv": PredefinedSplit(speakers // 4 if name == "ravdess" else speakers)}
    corpus = datasets.load_table(path, "syllable") if name == "syllables" else datasets.load_speech_commands(path)
    words = np.random.default_rng(0).permutation(np.unique(corpus.target))
    cv = PredefinedSplit(np.isin(corpus.target, words[: round(0.3 * len(words))]) - 1)
    return (
        corpus,
        "few-shot-pretrained",
        {"cv": cv, "scoring": [episodic_scorer(k_shot=k, n_episodes=10_000) for k in (1, 5)]},
    )


def build(recipe, options):
    return make_recipe(recipe, model=options.model, speechembedding__memory=options.memory)


def across(corpora, options):
    for name, corpus in corpora.items():
        corpus.groups = f"{name} " + corpus.groups
    for train, test in (("emodb", "ravdess"), ("ravdess", "emodb")):
        models = {"emotion-svm": make_recipe("emotion-svm"), "speech-pretrained": build("speech-pretrained", options)}
        corpus = corpora[train]
        result = evaluate(models, corpus.data, corpus.target, groups=corpus.groups, test=corpora[test])
        print(
            f"{train} to {test}", result.results["emotion-svm"].protocol, result.scores.round(3), sep="\n", flush=True
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=lambda pair: pair.split("=", 1))
    parser.add_argument("--model", default="openai/whisper-small")
    parser.add_argument("--memory")
    options, corpora = parser.parse_args(), {}
    for name, path in options.corpora:
        (corpus, recipe, arguments), start = protocol(name, path), time.perf_counter()
        result = evaluate(build(recipe, options), corpus.data, corpus.target, groups=corpus.groups, **arguments)
        peak, corpora[name] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, corpus
        print(f"{name}: {recipe}, {time.perf_counter() - start:.0f} s, peak so far {peak:.0f} MB")
        table = getattr(result, "per_dimension", getattr(result, "scores", None))
        print(
            "UAR {:.3f} ({:.3f} to {:.3f})".format(result.score, *result.interval) if table is None else table,
            flush=True,
        )
    if {"emodb", "ravdess"} <= corpora.keys():
        across({name: corpora[name] for name in ("emodb", "ravdess")}, options)
