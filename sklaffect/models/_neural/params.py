"""Parameters that behave as scikit-learn's do, and still take skorch's `module__x` keywords."""

from collections.abc import Iterable
from typing import Any, Self

from sklearn.base import BaseEstimator

from sklaffect._utils.messages import unknown
from sklaffect._utils.params import InheritedParams, defaults

_PREFIXES = ("module__", "criterion__", "optimizer__", "callbacks__")


class Params(InheritedParams):
    """Takes the place of skorch's handling, which starts training machinery in `__init__` and `set_params`."""

    _keywords: list[str]

    def __init__(self, **kwargs: Any) -> None:
        self.__dict__.update(kwargs, _keywords=list(kwargs))

    def _check_names(self, names: Iterable[str]) -> None:
        known = defaults(type(self))
        for name in names:
            if name not in known and not name.startswith(_PREFIXES):
                raise ValueError(unknown(f"parameter of {type(self).__name__}:", name, sorted(known)))

    def _check_params(self) -> None:
        """Raise if a parameter is mistyped or out of range. Subclasses extend this."""
        self._check_names(self._keywords)

    def _get_param_names(self) -> list[str]:
        return sorted({*defaults(type(self)), *self._keywords})

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters, with any `module__x`, `criterion__x`, `optimizer__x` and `callbacks__x` that were set."""
        return BaseEstimator.get_params(self, deep)

    def set_params(self, **params: Any) -> Self:
        """Store parameters. They take effect at the next fit."""
        keywords = {
            name: params.pop(name) for name in list(params) if name.startswith(_PREFIXES) or name in self._keywords
        }
        self._check_names(name.partition("__")[0] for name in params)
        self.__dict__.update(keywords, _keywords=sorted({*self._keywords, *keywords}))
        return BaseEstimator.set_params(self, **params)

    # skorch's versions register torch objects as they are assigned. Ours are always the same three.
    __setattr__ = object.__setattr__
    __delattr__ = object.__delattr__
