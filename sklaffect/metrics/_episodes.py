"""Accuracy on classes that a model has never seen, over episodes that are drawn from the test data."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import softmax, stdtrit
from sklearn.utils import check_consistent_length, check_random_state, column_or_1d

from sklaffect._utils.estimators import is_few_shot, split_last
from sklaffect._utils.messages import check_positive, listing

_EPISODES_AT_ONCE = 256


class EpisodicAccuracy(NamedTuple):
    """The mean of `per_class`, and its 95% interval. That treats the classes as a sample, by Student's t."""

    accuracy: float
    low: float
    high: float
    per_class: pd.Series

    @classmethod
    def of(cls, per_class: pd.Series) -> EpisodicAccuracy:
        """From each class's accuracy."""
        mean, margin = float(per_class.mean()), float(stdtrit(len(per_class) - 1, 0.975) * per_class.sem())
        return cls(mean, max(mean - margin, 0.0), min(mean + margin, 1.0), per_class)

    @classmethod
    def of_answers(cls, answers: pd.DataFrame) -> EpisodicAccuracy:
        """From each query's `label` and `answer`."""
        return cls.of((answers["label"] == answers["answer"]).groupby(answers["label"].to_numpy()).mean())


def check_test(n_way: int, k_shot: int, n_episodes: int) -> None:
    """Raise unless these make a test."""
    for name, value in {"n_way": n_way, "k_shot": k_shot, "n_episodes": n_episodes}.items():
        check_positive(name, value, whole=True)
    if n_way < 2:
        raise ValueError("n_way must be at least 2, or every answer is right.")


def draw_episodes(
    y: np.ndarray, groups: Any, n_way: int, k_shot: int, n_episodes: int, random_state: Any
) -> tuple[np.ndarray, np.ndarray]:
    """The rows of one query `(episodes, n_way)` and of its support `(episodes, n_way, k_shot)`, by other speakers."""
    check_test(n_way, k_shot, n_episodes)
    random, (classes, codes) = check_random_state(random_state), np.unique(y, return_inverse=True)
    if len(classes) < n_way:
        raise ValueError(
            f"A {n_way}-way test needs {n_way} classes, and the test data has {len(classes)}: {listing(classes)}. Use "
            "fewer ways or fewer folds."
        )
    speakers = np.arange(len(y)) if groups is None else pd.factorize(np.asarray(groups, object))[0]
    if (speakers < 0).any():
        raise ValueError(f"There is no speaker in rows {listing(np.flatnonzero(speakers < 0))}. Give each row one.")
    chosen = np.array([random.permutation(len(classes))[:n_way] for _ in range(n_episodes)])
    queries, support, short = np.empty_like(chosen), np.empty((*chosen.shape, k_shot), int), []
    for code, rows in enumerate(np.split(codes.argsort(kind="stable"), np.bincount(codes).cumsum()[:-1])):
        _, voices, counts = np.unique(speakers[rows], return_inverse=True, return_counts=True)
        if not (askable := np.flatnonzero(len(rows) - counts[voices] >= k_shot)).size:
            by = "" if groups is None else f" by {len(counts)} speaker(s)"
            short.append(f"{classes.tolist()[code]!r} has {len(rows)} example(s){by}")
            continue
        asked = random.choice(askable, (is_class := chosen == code).sum())
        others = [random.choice(rows[voices != voices[one]], k_shot, replace=False) for one in asked]
        queries[is_class], support[is_class] = rows[asked], np.reshape(others, (-1, k_shot))
    if short:
        by, remedy = ("", "") if groups is None else (" by other speakers", ", or test within speakers")
        raise ValueError(
            f"A {k_shot}-shot test needs a query and {k_shot} more example(s){by} in each class, and "
            f"{listing(short, 10)}. Use fewer shots, or leave those classes out{remedy}."
        )
    return queries, support


def episodic_accuracy(
    model: Any,
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    n_way: int = 5,
    k_shot: int = 1,
    n_episodes: int = 1000,
    random_state: int | np.random.RandomState | None = 0,
) -> EpisodicAccuracy:
    """How often a few-shot model picks the right one of `n_way` new classes, from `k_shot` examples of each.

    Each row is embedded once. Each episode has one query for each of its classes. The model's enrolled classes are
    neither used nor changed.

    Parameters
    ----------
    model : FewShotClassifier, or a Pipeline that ends in one
        Fitted on other classes than those of `y`.
    X, y : the test data
    groups : array of shape (n,), default=None
        The speakers. A query's speaker is then kept out of its class's support.
    n_way, k_shot, n_episodes : int, default=5, 1 and 1000
    random_state : int or RandomState, default=0
        Fixed by default, so that models are compared on the same episodes.

    Returns
    -------
    result : EpisodicAccuracy
        `accuracy`, `low`, `high` and `per_class`.

    Raises
    ------
    ValueError
        With the counts, if there are too few classes or examples. Also if training saw any of the classes.
    """
    if not is_few_shot(model):
        raise ValueError("Episodes need a FewShotClassifier, or a Pipeline that ends in one. Use another score.")
    y = column_or_1d(y)
    check_consistent_length(X, y, groups)
    draw_episodes(y, groups, n_way, k_shot, 1, 0)  # refuses before anything is embedded
    network, embeddings = embed_new_classes(model, X, y)
    answers = run_episodes(network, embeddings, embeddings, y, groups, n_way, k_shot, n_episodes, random_state)
    return EpisodicAccuracy.of_answers(answers)


def embed_new_classes(model: Any, X: Any, y: np.ndarray) -> tuple[Any, np.ndarray]:
    """A fitted few-shot model's network, and its embeddings of `X`. It must have been trained on none of `y`."""
    network, inputs = split_last(model, X)
    network.check_is_fitted()
    if seen := sorted({*network.trained_classes_} & {*y}):
        raise ValueError(
            f"The model was trained on {len(seen)} of the test classes ({listing(seen, 5)}), so they aren't new. Split "
            "with ClassDisjointKFold."
        )
    return network, np.asarray(network.transform(inputs))


def run_episodes(
    network: Any,
    as_query: np.ndarray,
    as_support: np.ndarray,
    y: np.ndarray,
    groups: Any,
    n_way: int,
    k_shot: int,
    n_episodes: int,
    random_state: Any,
) -> pd.DataFrame:
    """Each query's `label`, `answer` and `confidence`, given each row's embedding in either role."""
    queries, support = draw_episodes(y, groups, n_way, k_shot, n_episodes, random_state)
    cuts = range(_EPISODES_AT_ONCE, n_episodes, _EPISODES_AT_ONCE)
    batches = zip(np.split(queries, cuts), np.split(support, cuts), strict=True)
    ways, confidence = [], []
    for asked, shown in batches:
        logits = network.compare(as_query[asked], as_support[shown].mean(axis=2))
        ways.append(logits.argmax(axis=2))
        confidence.append(softmax(logits, axis=2).max(axis=2).ravel())
    answers = np.take_along_axis(y[queries], np.concatenate(ways), 1)
    return pd.DataFrame(
        {"label": y[queries].ravel(), "answer": answers.ravel(), "confidence": np.concatenate(confidence)}
    )
