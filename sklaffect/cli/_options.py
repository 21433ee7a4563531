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


def _parse_settings(context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Any]:
    settings = {}
    for pair in pairs:
        name, equals, text = pair.partition("=")
        if not equals:
            raise click.BadParameter(f"{pair!r} has no '='. Write NAME=VALUE, as in svmclassifier__C=10.")
        try:
            settings[name] = ast.literal_eval({"true": "True", "false": "False", "none": "None"}.get(text, text))
        except (ValueError, SyntaxError):
            settings[name] = text
    return settings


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

recipe = _combine(
    click.option("--recipe", default="emotion-svm", show_default=True, help="A recipe from `sklaffect list`."),
    click.option("--paper", is_flag=True, help="Build the recipe as it was published."),
    settings,
    jobs,
)
# A command gathers these as keywords, and those that were given go to the loader.
loader = _combine(
    click.option("--dataset", help="A dataset from `sklaffect list`.  [default: table or folder]"),
    click.option("--target", help="The column of labels, or dimensions with commas between.  [default: label]"),
    click.option(
        "--groups", help="A table's column of speakers, 'none', or a regular expression for a folder's names."
    ),
    click.option("--audio", help="A table's column of paths, where that isn't clear."),
    click.option("--sheet", help="A spreadsheet's sheet, where that isn't clear."),
    click.option("--encoding", help="A table's encoding, if it is neither UTF-8 nor UTF-16."),
)
