import json
import shutil

import numpy as np
import pandas as pd
import pytest
import soundfile
import torch
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from torch import nn

import sklaffect
from sklaffect.cli import main
from sklaffect.datasets import load_speech_commands
from sklaffect.exceptions import SpeakerLeakWarning
from sklaffect.metrics import episodic_accuracy, episodic_scorer
from sklaffect.metrics._episodes import draw_episodes
from sklaffect.model_selection import ClassDisjointKFold, evaluate
from sklaffect.models import FewShotClassifier
from sklaffect.nn._fewshot import RelationHead
from sklaffect.preprocessing import RandomWarp
from sklaffect.recipes import enroll, make_recipe

EPOCHS = "fewshotclassifier__max_epochs"


def classes(n_classes, n_each=6, seed=0):
    """Vectors whose first 6 features tell the class. The other 10 are louder noise, to be ignored."""
    random, y = np.random.default_rng(seed), np.repeat(np.arange(n_classes) + 1000 * seed, n_each)
    signal = random.normal(size=(n_classes, 6)).repeat(n_each, axis=0) + random.normal(0, 0.1, (len(y), 6))
    return np.column_stack([signal, random.normal(0, 3, (len(y), 10))]).astype(np.float32), y


def quick(**params):
    return FewShotClassifier(random_state=0, **{"max_epochs": 4, "lr": 0.01} | params)


@pytest.fixture(scope="module")
def fitted():
    return quick().fit(*classes(100))


@pytest.mark.parametrize(
    "params",
    [
        {},
        {"head": "relation"},
        {"head": "relation", "criterion": "paper", "n_way": 5, "max_epochs": 12},
        {"early_stopping": True, "k_shot": 50, "n_query": 50, "n_way": 500},
        {"module": nn.Linear(16, 8), "normalize": False},
    ],
)
def test_it_learns_to_tell_new_classes_apart(params):
    untrained = quick(**params | {"lr": 1e-9, "max_epochs": 1}).fit(*classes(100))
    assert (
        quick(**params).fit(*classes(100)).score(*classes(20, seed=1))
        > 0.9
        > 0.7
        > untrained.score(*classes(20, seed=1))
    )


def test_it_learns_from_pictures():
    random = np.random.default_rng(0)
    X, y = (
        random.normal(size=(30, 3, 1, 1)).repeat(6, axis=0) + random.normal(0, 0.5, (180, 3, 9, 7)),
        np.arange(180) // 6,
    )
    model = quick(max_epochs=2, n_way=10, module__channels=(8, 8)).fit(X[:120], y[:120])
    assert model.score(X[120:], y[120:]) > 0.85
    with pytest.raises(ValueError, match=r"In training it had \(3, 9, 7\)"):
        model.predict(X[..., :5])


def test_the_heads_agree_with_their_definitions(fitted):
    a, b = np.random.default_rng(0).normal(size=(2, 200, 128))
    np.testing.assert_allclose(fitted.compare(a, b), -5 * cdist(a, b, "sqeuclidean"), rtol=1e-4)
    head, (queries, prototypes) = RelationHead((4, 2, 3)).eval(), torch.randn(2, 5, 4, 2, 3)
    pairs = torch.cat([queries.repeat_interleave(5, 0), prototypes.repeat(5, 1, 1, 1)], dim=1)
    joined = nn.functional.conv2d(
        pairs, torch.cat([head.query.weight, head.prototype.weight], 1), head.query.bias, 1, 1
    )
    torch.testing.assert_close(
        head(queries, prototypes).flatten(), head.dense(head.norm(joined.relu().amax((2, 3))))[:, 0]
    )


def test_comparing_in_pieces_changes_nothing():
    model = quick(head="relation", max_epochs=1).fit(*classes(10))
    a, b = np.random.default_rng(0).normal(size=(2, 600, 128)).astype(np.float32)
    for pair in ((a, b[:300]), (a.reshape(20, 30, -1), b.reshape(20, 30, -1))):
        expected = model.module_.head(*(torch.tensor(one)[..., None, None] for one in pair)).detach()
        np.testing.assert_allclose(model.compare(*pair), expected, atol=1e-4)


@given(st.lists(st.integers(1, 7), min_size=2, max_size=6), st.integers(1, 4), st.integers(1, 4))
def test_a_training_query_is_never_in_its_support(counts, k_shot, n_query):
    y = np.repeat(np.arange(len(counts) + 2), [2, 3, *counts])
    model = quick(k_shot=k_shot, n_query=n_query, episodes_per_epoch=3)
    model.feature_mean_, model.feature_scale_, model.seed_, model.device_ = 0, 1, 0, torch.device("cpu")
    for batch, _ in model._make_dataset(np.arange(len(y), dtype=np.float32)[:, None], y).batches(-1, training=True):
        rows, k = batch["x"].view(batch["n_way"], -1).long().numpy(), batch["k_shot"]
        assert (y[rows] == y[rows[:, :1]]).all() and len(set(y[rows[:, 0]])) == len(rows)
        assert all(set(row[:k]).isdisjoint(row[k:]) for row in rows)


@given(st.integers(2, 6), st.integers(1, 4), st.booleans(), st.integers(0, 99))
def test_a_test_querys_speaker_is_never_in_its_support(n_way, k_shot, has_speakers, seed):
    y, speakers = np.divmod(np.random.default_rng(seed).permutation(36), 6)
    groups = speakers // 2 if has_speakers else None
    queries, support = draw_episodes(y, groups, n_way, k_shot, 20, seed)
    voices = np.arange(36) if groups is None else groups
    assert (y[support] == y[queries][..., None]).all() and (voices[support] != voices[queries][..., None]).all()
    assert (np.diff(np.sort(y[queries])) > 0).all() and (np.diff(np.sort(support)) > 0).all()


def test_the_score_is_that_of_enrolling_each_episode_and_embeds_each_row_once(fitted, monkeypatch):
    X, y = classes(8, seed=1)
    X[:, :6] += np.random.default_rng(0).normal(size=(48, 6))
    queries, support = draw_episodes(y, None, 5, 2, 30, 0)
    hits = [
        enroll(fitted, X[b.ravel()], y[b.ravel()], True).predict(X[a]) == y[a]
        for a, b in zip(queries, support, strict=True)
    ]
    by_class, embedded, embed = pd.Series(np.ravel(hits)).groupby(y[queries.ravel()]).mean(), [], fitted.module_.embed
    monkeypatch.setattr(fitted.module_, "embed", lambda x: embedded.append(len(x)) or embed(x))
    result = episodic_accuracy(fitted, X, y, k_shot=2, n_episodes=30)
    assert result.low < result.accuracy == pytest.approx(by_class.mean()) and result.high < 0.99 and sum(embedded) == 48


def test_enrolling_extends_merges_and_survives_a_file(fitted, tmp_path):
    X, y = classes(5, seed=1)
    once, twice = (
        enroll(fitted, X, y),
        enroll(enroll(fitted, X[::6], y[::6]), *(np.delete(a, np.s_[::6], 0) for a in (X, y))),
    )
    assert (len(fitted.classes_), len(twice.classes_), set(twice.counts_)) == (100, 105, {6})
    np.testing.assert_allclose(once.prototypes_, twice.prototypes_, atol=1e-6)
    sklaffect.save(enroll(fitted, X[::6], list("edcba"), replace=True), tmp_path / "model")
    assert sklaffect.load(tmp_path / "model").score(X, np.repeat(list("edcba"), 6)) > 0.9
    with pytest.raises(ValueError, match="all as text"):
        enroll(fitted, X[:1], ["new"])


@pytest.mark.parametrize("unknown", ["none of these", -1, None])
def test_words_that_were_never_enrolled_are_rejected(fitted, unknown):
    (X, y), (strangers, _) = classes(5, seed=1), classes(200, 1, seed=2)
    model = enroll(fitted, X[::6], y[::6], replace=True).set_params(reject=0.9, unknown_label=unknown)
    # One set of five words moves the share by about 0.03, so ten are averaged.
    others = [enroll(model, *classes(5, 1, seed=seed), replace=True) for seed in range(3, 13)]
    assert 0.8 < np.mean([label == unknown for other in others for label in other.predict(strangers)]) < 0.97
    assert model.score(X, y) > 0.9 and model.predict(X).tolist()[0] == 1000


def test_scikit_learns_tools_and_evaluate_score_new_classes(tmp_path):
    (X, y), cv = classes(100), ClassDisjointKFold(2)
    groups = np.arange(len(y)) % 3
    scores = cross_val_score(quick(), X, y, groups=groups, cv=cv)
    search = GridSearchCV(quick(), {"lr": [1e-9, 0.01]}, cv=cv, scoring=episodic_scorer, n_jobs=2, error_score="raise")
    assert search.fit(X, y).best_score_ == pytest.approx(scores.mean()) and scores.min() > 0.85
    sklaffect.save(search, tmp_path / "model")
    assert sklaffect.load(tmp_path / "model").best_score_ == search.best_score_
    result = evaluate(quick(), X, y, groups=groups, cv=2, scoring=[episodic_scorer, episodic_scorer(n_way=20)])
    assert 0.85 < result.accuracy > result.scores.loc["20-way 1-shot", "accuracy"] and len(result.per_class) == 100
    assert evaluate(quick(), X, y, groups=groups, cv=GroupKFold(3)).uar > 0.7  # known classes, from new speakers


def test_a_voice_that_gives_the_class_away_scores_only_within_speakers():
    X, y = classes(60, 2)
    X, y, speakers = X[:, :6], y // 3, y % 3  # one speaker's takes of a class are alike, and no two speakers' are
    model, test = quick().fit(X[:60], y[:60]), y >= 10
    with pytest.warns(SpeakerLeakWarning, match="may be by one speaker"):
        within = evaluate(quick(), X, y, cv=2)
    across = episodic_accuracy(model, X[test], y[test], groups=speakers[test])
    assert not within.speaker_independent and within.accuracy > 0.3 > across.accuracy


def test_a_test_that_cannot_be_honest_is_refused(fitted):
    (X, y), (old_X, old_y) = classes(6, seed=1), classes(6)
    for call, message in [
        (lambda: fitted.score(X[:24], y[:24]), "needs 5 classes, and the test data has 4: 1000, 1001"),
        (lambda: episodic_scorer(k_shot=3)(fitted, X[:-3], y[:-3]), r"3 more example\(s\) .* 1005 has 3 example"),
        (lambda: episodic_accuracy(fitted, X, y, groups=y), r"1000 has 6 example\(s\) by 1 speaker"),
        (lambda: episodic_scorer(across_speakers=True)(fitted, X, y), "needs the speakers"),
        (lambda: episodic_scorer(fitted, old_X, old_y), "trained on 6 of the test classes"),
        (lambda: fitted.score(X, [0, *y[1:]]), "mixes enrolled"),
        (lambda: evaluate(quick(), X, y, scoring="accuracy"), "Give episodic_scorer"),
        (lambda: evaluate(quick(), X, y), "In fold 0: A 5-way test needs 5 classes"),
        (lambda: quick().fit(X[::6], y[::6]), "two classes with two examples"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


@given(st.lists(st.sampled_from("abcdefg"), min_size=1, max_size=30), st.integers(2, 3), st.booleans())
def test_folds_share_no_class_and_test_every_row_once(labels, n_splits, shuffle):
    y = np.array([*"abc", *labels])
    folds = list(ClassDisjointKFold(n_splits, shuffle=shuffle).split(y, y))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(y)))
    assert all(
        len(test) and set(y[train]).isdisjoint(y[test]) and len(train) + len(test) == len(y) for train, test in folds
    )


def test_warping_moves_each_axis_within_its_limit():
    ramp = torch.arange(50.0).expand(200, 1, 50, 50)
    torch.manual_seed(0)
    assert 4 < (RandomWarp(frequency=0.1, colour=0)(ramp) - ramp).abs().max() < 5.001
    assert 9 < (RandomWarp(time=0.2, colour=0)(ramp.mT) - ramp.mT).abs().max() < 10.001
    assert 0.3 < RandomWarp(colour=0.5)(ramp * 0).std() < 0.5


@pytest.mark.parametrize("paper", [False, True])
def test_the_recipe_learns_words(words, paper):
    is_new, frame = np.isin(words.target, words.target[:6]), words.frame
    model = make_recipe("few-shot", paper, **{EPOCHS: 2 + 2 * paper}).fit(words.data[~is_new], words.target[~is_new])
    assert episodic_scorer(across_speakers=True)(model, frame[is_new], words.target[is_new]) > (0.4 if paper else 0.7)
    changed = [np.pad(clip / 10, 24000) for clip in words.data]
    assert paper or (model.predict(changed) == model.predict(words.data)).mean() > 0.95


def test_the_commands(words, words_folder, tmp_path, monkeypatch):
    def run(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.stderr if status else result.stdout

    monkeypatch.chdir(tmp_path)
    data = words_folder, "--dataset", "speech-commands", "--recipe", "few-shot", "--set", f"{EPOCHS}=1"
    report = json.loads(run("evaluate", *data, "--folds", 2, "--shots", 1, "--shots", 2, "--json"))
    assert list(report["scores"]) == ["5-way 1-shot", "5-way 2-shot"] and report["speaker_independent"]
    run("train", *data, "-o", "model")
    for word, name in zip(words.target, ("007", "=yes"), strict=False):
        shutil.copytree(words_folder / word, f"new/{name}")
    assert "two knows 2" in run("enroll", "model", "new", "--replace", "-o", "two")
    take = words_folder / words.target[2] / "s01_nohash_0.wav"
    assert "three knows 3" in run("enroll", "two", take, "--label", "5", "-o", "three")
    run("predict", "three", take, "new/007/s02_nohash_0.wav", "-o", "out.csv")
    assert pd.read_csv("out.csv", dtype=str)["predicted"].tolist() == ["5", "007"]
    soundfile.write("quiet.wav", np.zeros(8000), 16000)
    for arguments, message in [
        ([take], "--label"),
        (["quiet.wav", "--label", "a"], "silence"),
        ([take, "--label", "=YES"], "case"),
    ]:
        assert message in run("enroll", "three", *arguments, "-o", "four", status=1)


def test_speech_commands(tmp_path):
    for name in ("bird/aa_nohash_0.wav", "bird/bb_nohash_1.flac", "no/cc_nohash_0.wav", "_background_noise_/tap.wav"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert "cv" not in load_speech_commands(tmp_path)
    (tmp_path / "testing_list.txt").write_text("bird/bb_nohash_1.wav\r\n")
    (tmp_path / "validation_list.txt").write_text("no/cc_nohash_0.wav\n")
    corpus = load_speech_commands(tmp_path)
    rows = [["bird", "aa", "train"], ["bird", "bb", "test"], ["no", "cc", "validation"]]
    assert corpus.frame.iloc[:, 1:].to_numpy().tolist() == rows and np.ravel(corpus.cv).tolist() == [0, 1]
    with pytest.raises(ValueError, match="not laid out"):
        load_speech_commands(tmp_path / "bird")
