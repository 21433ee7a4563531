"""The work of demo, train and extract."""

from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd

import sklaffect
from sklaffect import model_selection, plugins
from sklaffect._utils.estimators import media_of, set_params
from sklaffect.cli._inputs import gather_files, in_terminal, load_corpus, model_input
from sklaffect.cli._outputs import check_output, write_table
from sklaffect.datasets import make_emotional_speech
from sklaffect.model_selection._targets import as_targets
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


def train(
    data: Path, output: Path, recipe: str, paper: bool, settings: Settings, jobs: int | None, **loader_options: Any
) -> None:
    model = build_recipe(recipe, paper, settings)
    corpus = load_corpus(data, model, **loader_options)
    check_output(output, [data, *corpus.data], is_table=False)
    as_targets(model, corpus.data, corpus.target)
    with in_terminal(model, jobs, show_epochs=True):
        X = model_input([model], corpus.data, corpus.groups)
        model_selection.fit_with_groups(model, X, corpus.target, corpus.groups)
    sklaffect.save(model, output)
    items = "pictures" if media_of(model) == "image" else "recordings"
    click.echo(f"Fitted {recipe} on all {len(corpus.data)} {items}, and saved it as {output}.")


def extract(
    recordings: tuple[Path, ...], features: str, output: Path | None, settings: Settings, jobs: int | None
) -> None:
    extractor = set_params(plugins.get("features", features)(), settings)
    paths = gather_files(recordings, media_of(extractor) or "audio")["path"].tolist()
    check_output(output, [*recordings, *paths])
    with in_terminal(extractor, jobs):
        values = extractor.fit_transform(paths)
    table = pd.DataFrame({"path": paths})
    if np.ndim(values) == 1:  # sequences get a row for each frame
        lengths = np.array([len(sequence) for sequence in values])
        table = table.loc[table.index.repeat(lengths)]
        table["frame"] = table.groupby(level=0).cumcount()
        values = np.concatenate(values)
    if np.ndim(values) == 4:
        names = [f"pixel_{channel}_{row}_{column}" for channel, row, column in np.ndindex(values.shape[1:])]
    else:
        names = extractor.get_feature_names_out()
    write_table(table, pd.DataFrame(np.reshape(values, (len(table), -1)), columns=names, copy=False), output)
