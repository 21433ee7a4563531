"""The evaluate command's work."""

import json
import warnings
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from sklaffect import model_selection, plugins
from sklaffect._utils.estimators import is_few_shot, last_step, predicts_traces
from sklaffect._utils.messages import check_choice
from sklaffect._utils.params import keywords
from sklaffect.cli._inputs import in_terminal, load_corpus, model_input
from sklaffect.cli._outputs import check_output, probability_columns, write_table
from sklaffect.cli._traces import write_traces
from sklaffect.display import write_report
from sklaffect.exceptions import SpeakerLeakWarning
from sklaffect.metrics import episodic_scorer
from sklaffect.recipes._make import build_recipe

_USERS_OWN = (None, "table", "folder", "traces")


def _share_out(given: dict[str, Any], recipes: list[str], paper: bool) -> dict[str, dict[str, Any]]:
    """Each recipe's part of `given`: the parameters that it has. One that none has goes to all, and is refused."""
    if len(recipes) == 1 or not given:
        return dict.fromkeys(recipes, given)
    known = {
        name: {*keywords(plugins.get("recipes", name)), *build_recipe(name, paper, {}).get_params()} for name in recipes
    }
    takers = {key: [name for name in recipes if key.partition("__")[0] in known[name]] or recipes for key in given}
    return {name: {key: value for key, value in given.items() if name in takers[key]} for name in recipes}


def _scoring(model: Any, ways: tuple[int, ...], shots: tuple[int, ...], predictions: Path | None) -> Any:
    if not is_few_shot(model):
        if ways or shots:
            raise ValueError("--ways and --shots are for a few-shot recipe. Leave them out, or give --recipe few-shot.")
        return None
    if predictions is not None:
        raise ValueError(
            "A few-shot test draws episodes, and has no one prediction for a recording. Leave --predictions out."
        )
    return [episodic_scorer(n_way=n, k_shot=k) for n in ways or [5] for k in shots or [1]]


def _rename(corpora: list[Bunch], renamed: dict[str, str]) -> None:
    if not renamed:
        return
    for label in renamed:
        check_choice("label to rename:", label, sorted({str(one) for corpus in corpora for one in corpus.target}))
    for corpus in corpora:
        corpus.target = pd.Series(corpus.target).astype(str).replace(renamed).to_numpy(object)


def _tell_speakers_apart(corpora: list[Bunch], datasets: tuple[str | None, str | None]) -> None:
    """Published corpora number their speakers alike. In the user's own, one name is taken for one person."""
    if datasets[0] != datasets[1]:
        for corpus, name in zip(corpora, datasets, strict=True):
            if corpus.groups is not None and name not in _USERS_OWN:
                corpus.groups = (f"{name} " + pd.Series(corpus.groups).astype(str)).to_numpy(object)


def evaluate(
    data: Path,
    recipe: tuple[str, ...],
    paper: bool,
    settings: dict[str, Any],
    grid: dict[str, list[Any]],
    jobs: int | None,
    folds: int | None,
    ways: tuple[int, ...],
    shots: tuple[int, ...],
    test: Path | None,
    test_dataset: str | None,
    rename: dict[str, str],
    robustness: bool,
    predictions: Path | None,
    report: Path | None,
    as_json: bool,
    command: str,
    **loader_options: Any,
) -> None:
    names = list(dict.fromkeys(recipe))
    models = {name: build_recipe(name, paper, own) for name, own in _share_out(settings, names, paper).items()}
    scoring = _scoring(first := models[names[0]], ways, shots, predictions)
    corpora = [load_corpus(data, first, **loader_options)]
    if test is not None:
        own = loader_options if test_dataset in (None, loader_options["dataset"]) else {"dataset": test_dataset}
        corpora.append(load_corpus(test, first, **own))
        _tell_speakers_apart(corpora, (loader_options["dataset"], own["dataset"]))
    elif test_dataset is not None:
        raise ValueError("--test-dataset names the kind of a second corpus. Give its path with --test.")
    _rename(corpora, rename)
    inputs = [data, test, *(item for corpus in corpora for item in corpus.data)]
    check_output(predictions, inputs)
    check_output(report, inputs, is_table=False)
    if report is not None:
        check_choice("ending of a report's name:", report.suffix.lower(), (".html", ".htm"))
        if predictions is not None and predictions.resolve() == report.resolve():
            raise ValueError("--predictions and --report name one file. Give each its own.")

    corpus, *second = (Bunch(**one | {"data": model_input(models.values(), one.data, one.groups)}) for one in corpora)
    with ExitStack() as stack:
        for model in models.values():
            if predicts_traces(model):
                last_step(model).set_params(target_names=corpus.get("target_names"))
            stack.enter_context(in_terminal(model, jobs))
        stack.enter_context(warnings.catch_warnings())
        if not as_json:
            warnings.simplefilter("ignore", SpeakerLeakWarning)  # the report opens with it
        comparison = model_selection.evaluate(
            models,
            corpus.data,
            corpus.target,
            groups=corpus.groups,
            cv=folds or (None if scoring or second else corpus.get("cv")),
            scoring=scoring,
            param_grid=_share_out(grid, names, paper),
            test=next(iter(second), None),
            robustness=robustness,
            verbose=True,
        )
    result = comparison if len(names) > 1 else comparison.results[names[0]]
    click.echo(json.dumps(result.to_dict(), indent=2) if as_json else result)
    if report is not None:
        write_report(result, report, title=f"{', '.join(names)} on {(test or data).resolve().name}", command=command)
    if predictions is not None:
        _write_predictions(first, comparison.results, predictions)


def _write_predictions(model: Any, results: dict[str, Any], output: Path) -> None:
    table = pd.concat({name: result.predictions for name, result in results.items()}, names=["recipe"])
    table.insert(0, "path", next(iter(results.values())).names[table.index.get_level_values(1)].to_numpy())
    table = table.reset_index("recipe", drop=len(results) == 1)
    if predicts_traces(model):
        traces = {"rated_": table.pop("rated"), "predicted_": table.pop("predicted")}
        frames = np.repeat(np.arange(len(table)), [len(trace) for trace in traces["predicted_"]])
        write_traces(model, table.iloc[frames], traces, output)
        return
    parts = [getattr(one, "probabilities", None) for one in results.values()]
    joined = None if any(part is None for part in parts) else pd.concat(parts)
    write_table(table, None if joined is None else probability_columns(joined, joined.columns), output)
