"""Options that several commands share."""

import ast
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

NEW_FILE = click.Path(dir_okay=False, writable=True, readable=False, path_type=Path)


def _combine(*decorators: Decorator) -> Decorator:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _parse_pairs(context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if odd := [pair for pair in pairs if "=" not in pair]:
        raise click.BadParameter(f"{odd[0]!r} has no '='. Write {option.metavar}.")
    return dict(pair.split("=", 1) for pair in pairs)


def _literal(text: str) -> Any:
    try:
        return ast.literal_eval({"true": "True", "false": "False", "none": "None"}.get(text, text))
    except ValueError, SyntaxError:
        return text


def _parse_settings(context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Any]:
    return {name: _literal(text) for name, text in _parse_pairs(context, option, pairs).items()}


def _parse_grid(context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, list[Any]]:
    """Values that hold commas themselves, such as tuples, are read together."""
    return {
        name: values
        if isinstance(values := _literal(f"[{text}]"), list)
        else [_literal(one.strip()) for one in text.split(",")]
        for name, text in _parse_pairs(context, option, pairs).items()
    }


grid = click.option(
    "--grid",
    multiple=True,
    metavar="NAME=A,B,C",
    callback=_parse_grid,
    help="Search a parameter within each fold. Repeatable.",
)
rename = click.option(
    "--rename",
    multiple=True,
    metavar="OLD=NEW",
    callback=_parse_pairs,
    help="Rename a label, as when corpora differ. Repeatable.",
)
settings = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_parse_settings,
    help="Set a parameter. Repeatable.",
)
jobs = click.option("-j", "--jobs", type=int, help="Recordings to work on at once. -1 uses every core.  [default: 1]")
trust = click.option("--trust", multiple=True, metavar="TYPE", help="Another type that the model may hold. Repeatable.")
output_table = click.option("-o", "--output", type=NEW_FILE, help="The CSV file to write.  [default: standard output]")

_variant = _combine(click.option("--paper", is_flag=True, help="Build the recipe as it was published."), settings, jobs)
recipe = _combine(
    click.option("--recipe", default="emotion-svm", show_default=True, help="A recipe from `sklaffect list`."), _variant
)
recipes = _combine(
    click.option(
        "--recipe",
        multiple=True,
        default=["emotion-svm"],
        show_default=True,
        help="A recipe from `sklaffect list`. Several are compared.",
    ),
    _variant,
)
# A command gathers these as keywords, and those that were given go to the loader.
loader = _combine(
    click.option("--dataset", help="A dataset from `sklaffect list`.  [default: table or folder]"),
    click.option("--target", help="The column of labels, or dimensions with commas between.  [default: label]"),
    click.option(
        "--groups", help="A table's column of speakers, 'none', or a regular expression for a folder's names."
    ),
    click.option("--audio", help="A table's column of paths, where that isn't clear."),
    click.option("--image", help="The same, for pictures."),
    click.option("--sheet", help="A spreadsheet's sheet, where that isn't clear."),
    click.option("--encoding", help="A table's encoding, if it is neither UTF-8 nor UTF-16."),
)
