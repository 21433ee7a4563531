"""Parameters that a subclass inherits through `**kwargs`, so that it doesn't repeat them."""

from inspect import Parameter, signature
from typing import Any


def keywords(function: Any) -> dict[str, Any]:
    """The named parameters of a class or function, with their defaults."""
    named = (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)
    return {name: one.default for name, one in signature(function).parameters.items() if one.kind in named}


def takes_any_keyword(function: Any) -> bool:
    """Whether a class or function has `**kwargs`."""
    return any(one.kind == Parameter.VAR_KEYWORD for one in signature(function).parameters.values())


def defaults(kind: type) -> dict[str, Any]:
    """The parameters of a constructor, and of those that it passes `**kwargs` up to. A subclass's default wins."""
    found: dict[str, Any] = {}
    for parent in kind.__mro__:
        if issubclass(parent, InheritedParams) and (constructor := vars(parent).get("__init__")):
            found = keywords(constructor) | found
            if not takes_any_keyword(constructor):
                break
    return {name: default for name, default in found.items() if name != "self"}


class InheritedParams:
    """A mixin for estimators. scikit-learn alone would see only the last constructor's parameters."""

    def _get_param_names(self) -> list[str]:
        return sorted(defaults(type(self)))

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        usual, shown = defaults(type(self)), {name: repr(getattr(self, name)) for name in self._get_param_names()}
        changed = [f"{name}={text}" for name, text in shown.items() if name not in usual or text != repr(usual[name])]
        return f"{type(self).__name__}({', '.join(changed)})"
