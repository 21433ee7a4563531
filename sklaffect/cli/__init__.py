"""The `sklaffect` command. Its modules import the library inside functions, so that `--help` answers at once."""

import atexit
import gc

from sklaffect.cli._commands import main

__all__ = ["main", "run"]


def run() -> None:
    """`main` as a whole process. Scanning the libraries' objects for garbage would take a fifth of a short run."""
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)
    main()
