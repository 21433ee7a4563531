"""What each command does."""

import json
import warnings
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd

import sklaffect
from sklaffect import model_selection, plugins
from sklaffect._utils.estimators import is_few_shot, predicts_traces, set_params, split_last
from sklaffect.cli._inputs import gather_recordings, in_terminal, load_corpus, model_input
from sklaffect.cli._outputs import check_output, probability_columns, write_table
from sklaffect.cli._traces import check_plot, write_plot, write_traces
from sklaffect.datasets import make_emotional_speech
from sklaffect.exceptions import SpeakerLeakWarning
from sklaffect.io import clip_name, is_silent
from sklaffect.metrics import episodic_scorer
from sklaffect.recipes import make_recipe
from sklaffect.recipes._make import build_recipe

Settings = dict[str, Any]


def demo() -> None:
    click.echo("Evaluating the recipe emotion-svm on synthetic speech. The first run compiles for a few seconds.\n")
    corpus = make_emotional_speech(random_state=0)
    click.echo(model_selection.evaluate(make_recipe("emotion-svm"), corpus.data, corpus.target, groups=corpus.groups))
    click.echo(
        "\nThis audio is synthetic, so the score says nothing about real speech. For real data, run one of:\n"
        "  sklaffect evaluate path/to/emodb --dataset emodb --recipe emotion-svm\n"
        "  sklaffect evaluate table.csv    (with the columns path, label and speaker)"
    )


def evaluate(
    data: Path,
    recipe: str,
    paper: bool,
    settings: Settings,
    jobs: int | None,
    folds: int | None,
    ways: tuple[int, ...],
    shots: tuple[int, ...],
    predictions: Path | None,
    as_json: bool,
    **loader_options: Any,
) -> None:
    model = build_recipe(recipe, paper, settings)
    scoring = None
    if is_few_shot(model):
        if predictions is not None:
            raise ValueError(
                "A few-shot test draws episodes, and has no one prediction for a recording. Leave --predictions out."
            )
        scoring = [episodic_scorer(n_way=n, k_shot=k) for n in ways or [5] for k in shots or [1]]
    elif ways or shots:
        raise ValueError("--ways and --shots are for a few-shot recipe. Leave them out, or give --recipe few-shot.")
    corpus = load_corpus(data, model, **loader_options)
    check_output(predictions, [data, *corpus.data])
    X, cv = model_input(model, corpus.data, corpus.groups), folds or (None if scoring else corpus.get("cv"))
    with in_terminal(model, jobs), warnings.catch_warnings():
        if not as_json:
            warnings.simplefilter("ignore", SpeakerLeakWarning)  # the report opens with it
        result = model_selection.evaluate(
            model, X, corpus.target, groups=corpus.groups, cv=cv, scoring=scoring, verbose=True
        )
    click.echo(json.dumps(result.to_dict(), indent=2) if as_json else result)
    if predictions is not None:
        table, probabilities = result.predictions.copy(), getattr(result, "probabilities", None)
        table.insert(0, "path", [clip_name(corpus.data[row], row) for row in table.index])
        if predicts_traces(model):
            write_traces(
                model, table, {"rated_": table.pop("rated"), "predicted_": table.pop("predicted")}, predictions
            )
        else:
            numbers = None if probabilities is None else probability_columns(probabilities, probabilities.columns)
            write_table(table, numbers, predictions)


def train(
    data: Path, output: Path, recipe: str, paper: bool, settings: Settings, jobs: int | None, **loader_options: Any
) -> None:
    model = build_recipe(recipe, paper, settings)
    corpus = load_corpus(data, model, **loader_options)
    check_output(output, [data, *corpus.data], is_table=False)
    with in_terminal(model, jobs, show_epochs=True):
        X = model_input(model, corpus.data, corpus.groups)
        model_selection.fit_with_groups(model, X, corpus.target, corpus.groups)
    sklaffect.save(model, output)
    click.echo(f"Fitted {recipe} on all {len(corpus.data)} recordings, and saved it as {output}.")


def predict(
    model_file: Path,
    recordings: tuple[Path, ...],
    output: Path | None,
    plot: Path | None,
    trust: tuple[str, ...],
    settings: Settings,
    jobs: int | None,
) -> None:
    model = set_params(sklaffect.load(model_file, trust), settings)
    clips = gather_recordings(recordings)
    paths = clips["audio"].tolist()
    check_output(output, [model_file, *recordings, *paths])
    check_plot(plot, model, paths, [model_file, *recordings])
    with in_terminal(model, jobs):
        last, inputs = split_last(model, model_input(model, paths, clips.get("speaker")))
        labels = last.predict(inputs)
        numbers = None
        if hasattr(last, "predict_proba"):
            numbers = probability_columns(last.predict_proba(inputs), last.classes_)
    silent = np.array([is_silent(path) for path in paths])
    table = pd.DataFrame({"path": paths, "note": np.where(silent, "silence", "")}, dtype=object)
    if predicts_traces(model):
        traces = [
            np.full_like(trace, np.nan) if is_blank else trace for trace, is_blank in zip(labels, silent, strict=True)
        ]
        write_traces(model, table, {"": traces}, output)
        if plot is not None:
            write_plot(model, traces[0], Path(paths[0]).name + (" (silence)" if silent[0] else ""), plot)
        return
    table.insert(1, "predicted", np.where(silent, "", np.asarray(labels, object)))
    if numbers is not None:
        numbers.loc[silent] = np.nan
    write_table(table, numbers, output)


def extract(
    recordings: tuple[Path, ...], features: str, output: Path | None, settings: Settings, jobs: int | None
) -> None:
    extractor = set_params(plugins.get("features", features)(), settings)
    paths = gather_recordings(recordings)["audio"].tolist()
    check_output(output, [*recordings, *paths])
    with in_terminal(extractor, jobs):
        values = extractor.fit_transform(paths)
    table = pd.DataFrame({"path": paths})
    if np.ndim(values) == 1:  # sequences get a row for each frame
        lengths = np.array([len(sequence) for sequence in values])
        table = table.loc[table.index.repeat(lengths)]
        table["frame"] = table.groupby(level=0).cumcount()
        values = np.concatenate(values)
    write_table(table, pd.DataFrame(values, columns=extractor.get_feature_names_out(), copy=False), output)
