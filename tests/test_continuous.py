import json

import numpy as np
import pandas as pd
import pytest
import soundfile
from click.testing import CliRunner
from matplotlib import pyplot
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline

from sklaffect.cli import main
from sklaffect.display import TimelineDisplay
from sklaffect.feature_selection import SVMRFE
from sklaffect.io import object_array
from sklaffect.metrics import ccc_scorer, concordance_correlation
from sklaffect.model_selection import evaluate
from sklaffect.models import HierarchicalContextRegressor
from sklaffect.preprocessing import FrameWise
from sklaffect.recipes import make_recipe
from sklaffect.testing._networks import check_no_stray_tensors

EPOCHS = "hierarchicalcontextregressor__max_epochs"


def late_traces(lengths, delay=25, seed=0):
    """Six smooth features. The traces are the third and the fifth, `delay` rows late, on a scale around 50."""
    random = np.random.default_rng(seed)
    noises = (pd.DataFrame(random.normal(size=(n + delay + 20, 6))) for n in lengths)
    smooth = [noise.rolling(21).mean().to_numpy()[20:] * 4 for noise in noises]
    return object_array(x[delay:] for x in smooth), object_array(50 + 20 * x[: len(x) - delay, [2, 4]] for x in smooth)


def quick(**params):
    defaults = {"context": 3, "crop": 4, "max_epochs": 8, "lr": 0.01, "dense_size": 16, "dropout": 0, "hidden_size": 8}
    return HierarchicalContextRegressor(random_state=0, **defaults | params)


@pytest.mark.parametrize(
    "params",
    [
        {},
        {"attention": False, "feature_context": False, "label_context": False, "criterion": "rmse"},
        {"join": "concatenate", "label_context": "paper", "early_stopping": "training", "lr": 0.03},
        {"early_stopping": True, "label_context": False},
    ],
)
def test_it_learns_the_delay_and_the_units_through_gaps(params):
    (X, y), (new_X, new_y) = late_traces([900, 1000, 1100, 1200]), late_traces([700], seed=1)
    y[0][100:600, 0], y[1], y[2] = np.nan, y[1][:-5], np.pad(y[2], ((0, 5), (0, 0)))
    before = [trace.copy() for trace in y]
    model = quick(batch_size=4, **params).fit(X, y)
    assert model.delay_ == 1 and model.score(new_X, new_y) > 0.85
    assert abs(model.predict(new_X)[0].mean() - new_y[0].mean()) < 3
    assert all(np.array_equal(*pair, equal_nan=True) for pair in zip(y, before, strict=True))


def test_the_label_stage_mends_what_the_first_cannot():
    X, y = late_traces([100] * 60, delay=0)
    X = object_array(np.random.default_rng(0).normal(np.stack(X)))  # noise that only context can average out
    model = quick(feature_context=False, attention=False, delay=0, context=1, max_epochs=30).fit(X[:48], y[:48])
    assert model.score(X[48:], y[48:]) > concordance_correlation(y[48:], model.predict_first_stage(X[48:])) + 0.1
    check_no_stray_tensors(clone(model.label_model_), y, y)


def test_the_label_stage_never_learns_from_a_model_that_heard_the_speaker(monkeypatch):
    (X, y), speakers, heard = late_traces([101, 102, 103, 104, 105, 106]), np.array([0, 1, 1, 2, 2, 0]), []
    fit, predict = HierarchicalContextRegressor.fit, HierarchicalContextRegressor.predict

    def spy_fit(self, X, *rest):
        self.heard = {speakers[len(one) - 101] for one in X}
        return fit(self, X, *rest)

    def spy_predict(self, X):
        heard.extend(speakers[len(one) - 101] in self.heard for one in X)
        return predict(self, X)

    monkeypatch.setattr(HierarchicalContextRegressor, "fit", spy_fit)
    monkeypatch.setattr(HierarchicalContextRegressor, "predict", spy_predict)
    quick(max_epochs=1).fit(X, y, speakers)
    assert heard == [False] * 6


def test_attention_finds_the_frames_that_count():
    random = np.random.default_rng(0)
    levels, is_marked = np.repeat(random.normal(size=(8, 1)), 600, axis=1), random.random((8, 600)) < 0.3
    X = np.stack([np.where(is_marked, levels, random.normal(0, 2, levels.shape)), is_marked], axis=2)
    model = quick(context=10, feature_context=False, label_context=False, delay=0, max_epochs=40).fit(X, levels)
    [weights] = model.attention_weights(X[:1, :595])
    assert model.adapt_ is None and weights[is_marked[0, :595]].sum() > 0.8 * weights.sum()
    np.testing.assert_allclose(np.add.reduceat(weights, range(0, 595, 10)), 1, rtol=1e-5)


def test_adapting_removes_a_speakers_offset_from_long_recordings_only():
    X, y = late_traces([2500] * 3, delay=0)
    model, (new_X, _) = (
        quick(label_context=False, max_epochs=3, adapt="auto").fit(X, y),
        late_traces([15000, 50], seed=1),
    )
    long, short = (np.mean(moved - plain) for moved, plain in zip(*map(model.predict, (new_X + 1, new_X)), strict=True))
    assert model.adapt_ == 60 and long < 3 and short > 12


@pytest.mark.parametrize("lengths", [[300, 350, 400, 450], [300] * 4])
def test_scikit_learns_tools_take_equal_and_unequal_lengths(lengths):
    X, y = late_traces(lengths)
    y = object_array(trace[:, 0] for trace in y)
    if len(set(lengths)) == 1:
        X, y = np.stack(X), np.stack(y)
    model = make_pipeline(FrameWise(SVMRFE(2), max_frames=300), quick(label_context=False, batch_size=2))
    split = {"cv": GroupKFold(2), "groups": [0, 0, 1, 1]}
    scores, predicted = cross_val_score(model, X, y, **split), cross_val_predict(model, X, y, **split)
    assert scores.min() > 0.8 and [trace.shape for trace in predicted] == [(n,) for n in lengths]
    search = GridSearchCV(model, {EPOCHS: [1, 8]}, cv=split["cv"], scoring=ccc_scorer, n_jobs=2, error_score="raise")
    assert search.fit(X, y, groups=split["groups"]).best_score_ == pytest.approx(scores.mean())
    result = evaluate(model, X, y, **split)
    assert result.ccc == pytest.approx(concordance_correlation(y, predicted)) and result.speaker_independent


def test_selection_waits_for_the_raters_skips_gaps_and_takes_grades_as_numbers():
    X, y = late_traces([2000, 2500], delay=50)
    y[0][:500] = np.nan
    selector = FrameWise(SVMRFE(2), max_frames=500).fit(X, y)
    assert selector.delay_ == 2 and selector.transformer_.get_support(indices=True).tolist() == [2, 4]
    graded = FrameWise(SVMRFE(1), max_frames=500, delay=2).fit(X, [(trace[:, 1] / 20).round() for trace in y])
    assert graded.transformer_.task == "regression" and graded.transformer_.support_[4]


def test_one_recording_or_little_rating_still_trains():
    X, y = late_traces([3000, 30])
    assert quick().fit(X[:1], y[:1]).label_model_ is not None
    assert quick(max_epochs=1).fit(X, [y[0], y[1] * np.nan]).predict(X)[1].shape == (30, 2)
    np.testing.assert_allclose(
        quick(max_epochs=1).fit(X, [np.full(3000, 7), np.full(30, 7)]).predict(X)[1], 7, atol=1e-6
    )


def test_mistakes_are_named():
    X, y = late_traces([100, 200, 100])
    for model, targets, message in [
        (quick(), [y[0], y[1][::2], y[2]], r"y\[1\] has 100 rows for 200 frames"),
        (quick(), [1.0, 2.0, 3.0], "a trace for each recording"),
        (quick(delay=2000), y, "Give seconds"),
        (quick(criterion="cc"), y, "Did you mean 'ccc'"),
        (quick(target_names=["one"]), y, "a list of 2"),
        (make_recipe("emotion-svm"), y, "emotion-continuous"),
    ]:
        with pytest.raises(ValueError, match=message):
            evaluate(model, X, targets, groups=[0, 1, 2])


@pytest.mark.parametrize("n_dimensions", [1, 2])
def test_evaluate_takes_one_rating_a_recording(n_dimensions):
    X, groups = np.random.default_rng(0).normal(size=(40, 4)), np.arange(40) % 4
    y = np.squeeze(X[:, :n_dimensions] ** 3)
    expected = concordance_correlation(y, cross_val_predict(Ridge(), X, y, groups=groups, cv=GroupKFold(4)))
    result = evaluate(Ridge(), X, y, groups=groups)
    assert result.intervals["ccc"][0] < result.ccc == pytest.approx(expected) and f"{expected:.3f}" in repr(result)


@pytest.mark.parametrize("paper", [False, True])
def test_the_recipe_learns_whatever_the_gain(streams, paper):
    params = (
        {EPOCHS: 40, "hierarchicalcontextregressor__batch_size": 2, "framewise__max_frames": 500}
        if paper
        else {EPOCHS: 15}
    )
    model = make_recipe("emotion-continuous", paper, **params).fit(streams.data[:4], streams.target[:4])
    predicted = model.predict(streams.data[4:])
    assert ccc_scorer(dimension=0)(model, streams.data[4:], streams.target[4:]) > (0.3 if paper else 0.6)
    assert paper or concordance_correlation(predicted, model.predict(streams.data[4:] / 10)) > 0.999


def test_the_recipes_step_reaches_every_part():
    params = clone(make_recipe("emotion-continuous", True, step=0.1)).get_params()
    assert [value for name, value in params.items() if name.endswith("__step") and "svmrfe" not in name] == [0.1] * 3


def test_the_timeline_draws_the_traces_and_keeps_text_as_text():
    rated, predicted = late_traces([100, 100])[1]
    shown = TimelineDisplay.from_predictions(rated, predicted, step=0.5, target_names=["$a^$", "b"], title=r"$\no$")
    shown.figure_.canvas.draw()
    np.testing.assert_array_equal(shown.ax_[1].lines[1].get_xydata(), np.c_[np.arange(100) / 2, predicted[:, 1]])
    np.testing.assert_array_equal(shown.ax_[0].lines[0].get_ydata(), rated[:, 0])
    pyplot.close(shown.figure_)


def test_the_commands(streams_folder, tmp_path, monkeypatch):
    def run(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.stderr if status else result.stdout

    monkeypatch.chdir(tmp_path)
    data = streams_folder / "traces.csv", "--recipe", "emotion-continuous", "--set", f"{EPOCHS}=2", "--set", "step=0.08"
    report, rows = json.loads(run("evaluate", *data, "--json", "--predictions", "all.csv")), pd.read_csv("all.csv")
    expected = concordance_correlation(rows["rated_valence"], rows["predicted_valence"])
    assert report["per_dimension"]["valence"]["ccc"] == pytest.approx(expected, abs=1e-6)

    run("train", *data, "--target", "valence", "-o", "model")
    soundfile.write("quiet.wav", np.zeros(16000), 16000)
    run("predict", "model", "quiet.wav", streams_folder / "audio/s01.wav", "-o", "out.csv")
    rows = pd.read_csv("out.csv")
    assert list(rows) == ["path", "note", "time", "valence"] and rows["time"][12:15].tolist() == [0.96, 0, 0.08]
    assert rows["valence"].isna().tolist() == (rows["note"] == "silence").tolist() == (rows.index < 13).tolist()
    run("predict", "model", streams_folder / "audio/s01.wav", "--plot", "plot.svg")
    assert "valence" in (tmp_path / "plot.svg").read_text()
    assert "emotion-continuous" in run("train", data[0], "--dataset", "traces", "-o", "other", status=1)
