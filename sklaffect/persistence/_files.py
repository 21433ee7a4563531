"""Writing and reading model files: skops archives with a manifest of our own."""

import io
import json
import sys
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType
from typing import Any

from sklaffect import __version__
from sklaffect._utils.files import StrPath, atomic_write
from sklaffect.exceptions import ModelFileError
from sklaffect.persistence._trust import is_trusted

FORMAT = 1
_MANIFEST = "sklaffect.json"
_MAX_BYTES = 16 << 30
_TORCH_ADAPTER = "sklearn.externals.array_api_compat.torch"


def _skops() -> ModuleType:
    """skops imports every package of scikit-learn to list its estimators. One of them would import torch."""
    is_hidden = sys.modules.setdefault(_TORCH_ADAPTER, None) is None  # type: ignore[arg-type]
    try:
        import skops.io
    finally:
        if is_hidden:
            sys.modules.pop(_TORCH_ADAPTER, None)
    return skops.io


def save(model: Any, path: StrPath) -> None:
    """Write an estimator or a Pipeline to a file. An earlier file stays intact unless the new one is complete.

    Raises
    ------
    ModelFileError
        If the model holds something that could not be read back, such as a lambda.
    """
    if not hasattr(model, "get_params"):
        raise ValueError(f"save takes an estimator and then a path, and the first is {model!r:.100}.")
    skops = _skops()
    try:
        content = skops.dumps(model)
        skops.loads(content, trusted=skops.get_untrusted_types(data=content))
    except Exception as error:
        raise ModelFileError(
            f"The model can't be saved in a form that opens again ({type(error).__name__}: {error}). Define its "
            "functions and classes at the top level of a module, with no lambdas."
        ) from error
    buffer = io.BytesIO(content)
    with zipfile.ZipFile(buffer, "a") as archive:
        archive.writestr(_MANIFEST, json.dumps({"format": FORMAT, "sklaffect": __version__}))
    with atomic_write(path) as file:
        file.write(buffer.getbuffer())


def _check_archive(path: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MAX_BYTES:
                raise ModelFileError(f"{path} unpacks to more than the limit for a model, 16 GB.")
            manifest = json.loads(archive.read(_MANIFEST))
            is_newer, writer = manifest["format"] > FORMAT, manifest.get("sklaffect")
    except ModelFileError:
        raise
    except (zipfile.BadZipFile, zlib.error, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise ModelFileError(
            f"{path} is not a sklaffect model, or is cut short ({error}). Give a whole file that sklaffect.save or "
            "`sklaffect train` wrote. Pickles are never opened, since they can run code."
        ) from None
    if is_newer:
        raise ModelFileError(
            f"{path} has format {manifest['format']}, from sklaffect {writer}, which is newer than this sklaffect "
            f"{__version__} reads (format {FORMAT}). Upgrade sklaffect."
        )


def load(path: StrPath, trusted: Iterable[str | type] = ()) -> Any:
    """Open a file that `save` wrote. Nothing is unpickled, and only known types are built.

    Parameters
    ----------
    path : path
    trusted : list of classes, functions or their full names, default=()
        What the file may hold beyond sklaffect's estimators, the usual types of scikit-learn, and the estimators of
        installed plugins. Their code runs when the model is opened or used.

    Raises
    ------
    ModelFileError
        If the file is damaged, foreign or from a newer format, or holds other types, which the message lists.
    """
    if isinstance(trusted, str | bool | type):
        raise ValueError(f"trusted is a list of the types that you trust, and {trusted!r} is not a list.")
    allowed = {one if isinstance(one, str) else f"{one.__module__}.{one.__name__}" for one in trusted}
    source = Path(path).expanduser()
    _check_archive(source)
    skops, content = _skops(), source.read_bytes()
    try:
        types = skops.get_untrusted_types(data=content)
        if not (refused := [name for name in types if name not in allowed and not is_trusted(name)]):
            return skops.loads(content, trusted=types)
    except Exception as error:
        raise ModelFileError(
            f"{source} is damaged, or needs code that is not here ({type(error).__name__}: {error}). Copy it again, or "
            "install what it was made with."
        ) from error
    raise ModelFileError(
        f"{source} holds types that are not trusted: {', '.join(refused)}. Install the plugin that has them or, if you "
        f"know them to be safe, pass trusted={refused!r} (--trust on the command line)."
    )
