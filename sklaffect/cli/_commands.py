"""The commands' arguments and help. The modules that do their work are imported when they run."""

import shlex
import warnings
from pathlib import Path
from types import ModuleType
from typing import Any

import click

from sklaffect import __version__, plugins
from sklaffect.cli import _options as options
from sklaffect.exceptions import MissingExtraError

_EXISTING = click.Path(exists=True, path_type=Path)
_model = click.argument("model_file", metavar="MODEL", type=click.Path(exists=True, dir_okay=False, path_type=Path))
_recordings = click.argument("recordings", nargs=-1, required=True, type=click.Path(path_type=Path))


class _Group(click.Group):
    """Shows errors and warnings about the user's input as messages, with no traceback."""

    def parse_args(self, context: click.Context, arguments: list[str]) -> list[str]:
        context.meta["command"] = shlex.join(["sklaffect", *arguments])
        return super().parse_args(context, arguments)

    def invoke(self, context: click.Context) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_, **__: click.echo(f"Warning: {message}", err=True)
                return super().invoke(context)
        except (ValueError, OSError, MissingExtraError) as error:
            if context.params["traceback"] or isinstance(error, BrokenPipeError):
                raise
            raise click.ClickException(str(error)) from None


def _actions() -> ModuleType:
    from sklaffect.cli import _actions

    return _actions


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__)
@click.option("--traceback", is_flag=True, help="Show where an error came from.")
def main(traceback: bool) -> None:
    """Recognise emotion, accent and words in speech and expressions in faces, and score that on new people."""


@main.command()
def demo() -> None:
    """Evaluate the default recipe on synthetic speech."""
    _actions().demo()


@main.command()
@click.argument("data", type=_EXISTING)
@options.loader
@options.recipes
@options.grid
@click.option(
    "--folds",
    type=click.IntRange(2),
    help="Folds of whole speakers, or few-shot classes.  [default: one a speaker up to 10, else 5]",
)
@click.option(
    "--ways", type=click.IntRange(2), multiple=True, help="A few-shot test's classes. Repeatable.  [default: 5]"
)
@click.option("--shots", type=click.IntRange(1), multiple=True, help="Its examples of each. Repeatable.  [default: 1]")
@click.option("--test", type=_EXISTING, help="Train on all of DATA, and test on this second corpus.")
@click.option("--test-dataset", help="Its dataset.  [default: as for DATA]")
@options.rename
@click.option("--robustness", is_flag=True, help="Also test with room tone, knocks, noise, echo and a telephone.")
@click.option("--report", type=options.NEW_FILE, help="Write the results as one HTML page.")
@click.option("--predictions", type=options.NEW_FILE, help="Write each recording's out-of-fold prediction as CSV.")
@click.option("--json", "as_json", is_flag=True, help="Print the scores as JSON.")
def evaluate(**arguments: Any) -> None:
    """Score a recipe on speakers that it hasn't heard.

    DATA is a table of paths, labels and speakers, a folder with a subfolder for each class, or the folder of a corpus
    that --dataset names. For emotion over time, the table has a column of times or of rating files.
    """
    from sklaffect.cli._evaluate import evaluate

    evaluate(command=click.get_current_context().meta["command"], **arguments)


@main.command()
@click.argument("data", type=_EXISTING)
@click.option("-o", "--output", type=options.NEW_FILE, required=True, help="The model file to write.")
@options.loader
@options.recipe
def train(**arguments: Any) -> None:
    """Fit a recipe on all of DATA, and save it.

    DATA is as for evaluate.
    """
    _actions().train(**arguments)


@main.command()
@_model
@_recordings
@options.output_table
@click.option("--plot", type=options.NEW_FILE, help="Draw one recording's traces, or one photo's faces.")
@click.option("--window", type=click.FloatRange(0.1, 3600), help="Label windows of this many seconds.")
@click.option(
    "--step",
    type=click.FloatRange(0.01, 3600),
    help="Seconds between windows, or a video's frames.  [default: the window, or 0.2]",
)
@options.trust
@options.settings
@options.jobs
def predict(**arguments: Any) -> None:
    """Label recordings, photos or videos with a saved model, as CSV.

    RECORDINGS are files, folders or tables of paths. A recording without speech gets no label, and the note "silence"
    or "no speech". A model of emotion over time gives a row for each step, and a model of faces a row for each face.
    """
    from sklaffect.cli._predict import predict

    predict(**arguments)


@main.command()
@_model
@click.argument("data", nargs=-1, required=True, type=_EXISTING)
@click.option("-o", "--output", type=options.NEW_FILE, required=True, help="The new model file to write.")
@click.option("--label", help="The class of all the recordings.")
@click.option("--replace", is_flag=True, help="Forget the classes that the model knows.")
@options.loader
@options.trust
def enroll(**arguments: Any) -> None:
    """Teach a few-shot model new words, without training.

    DATA is tables or folders as for evaluate or, with --label, recordings of one word. One example of each is enough.
    """
    from sklaffect.cli._enroll import enroll

    enroll(**arguments)


@main.command()
@_recordings
@click.option("--features", default="is09", show_default=True, help="An extractor from `sklaffect list`.")
@options.output_table
@options.settings
@options.jobs
def extract(**arguments: Any) -> None:
    """Write the features of recordings as CSV.

    RECORDINGS are files, folders or tables of paths. An extractor of sequences gives a row for each frame.
    """
    _actions().extract(**arguments)


@main.command("list")
@click.argument("kind", required=False, type=click.Choice(plugins.KINDS))
def list_components(kind: str | None) -> None:
    """Show the extractors, models, datasets and recipes."""
    for one in [kind] if kind else plugins.KINDS:
        click.echo(one)
        for name, package, _ in plugins.providers(one):
            click.echo(f"  {name}" if package == "sklaffect" else f"  {name}  (from {package})")
