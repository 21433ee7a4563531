"""What is needed to repeat an evaluation."""

import platform
import sys
from typing import Any

from sklaffect._utils.estimators import parts

_LIBRARIES = ("sklaffect", "sklearn", "numpy", "scipy", "numba", "av", "soxr", "PIL", "torch", "skorch", "transformers")


def describe(model: Any, **arguments: Any) -> dict[str, Any]:
    """Every part's class and parameters, the arguments that were given, and the versions of the libraries in use."""
    members, params = parts(model), {"model": type(model).__name__}
    for name, value in model.get_params().items():
        if f"{name}__" in members:
            params[name] = type(value).__name__
        elif name.rpartition("__")[2] not in ("steps", "branches", "verbose"):
            params[name] = repr(value)
    for prefix, part in members.items():
        if hasattr(part, "_source"):
            params[f"{prefix}revision"] = repr(part._source().revision)
    versions = {name: str(sys.modules[name].__version__) for name in _LIBRARIES if name in sys.modules}
    return {
        "parameters": dict(sorted(params.items(), key=lambda item: (item[0] != "model", item[0]))),
        "arguments": {
            name: " ".join(f"{value!r:.500}".split()) for name, value in arguments.items() if value is not None
        },
        "versions": {"Python": platform.python_version(), **versions, "system": platform.platform()},
    }
