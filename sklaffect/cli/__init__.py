"""The `sklaffect` command. Its modules import the library inside functions, so that `--help` answers at once."""

from sklaffect.cli._commands import main

__all__ = ["main"]
