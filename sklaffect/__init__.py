"""Speech and face affect recognition as scikit-learn estimators."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sklaffect.persistence import load, save

__version__ = "0.2.0"
__all__ = ["load", "save"]

_SUBMODULES = (
    "base",
    "callbacks",
    "datasets",
    "display",
    "exceptions",
    "feature_selection",
    "features",
    "io",
    "metrics",
    "model_selection",
    "models",
    "nn",
    "persistence",
    "plugins",
    "preprocessing",
    "recipes",
    "testing",
)


def __getattr__(name: str) -> Any:
    # Everything loads on first use, so that `sklaffect --help` answers at once.
    if name in __all__:
        return getattr(import_module("sklaffect.persistence"), name)
    if name in _SUBMODULES:
        return import_module(f"sklaffect.{name}")
    raise AttributeError(f"module 'sklaffect' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_SUBMODULES]
