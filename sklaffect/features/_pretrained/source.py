"""Finding an encoder's files, and the revision that they are at. Nothing here imports torch."""

import hashlib
import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from sklaffect._utils.files import StrPath
from sklaffect.exceptions import EncoderError, MissingExtraError

FAMILIES = ("whisper", "wav2vec2", "hubert", "wavlm")


class Source(NamedTuple):
    """A name on Hugging Face and its commit, or an absolute folder and a digest of its files."""

    name: str
    revision: str
    family: str
    n_layers: int
    size: int


def locate(model: StrPath, revision: str | None) -> Source:
    """Where `model` is. A name is looked up once in a process, so that all of a search's fits get one revision."""
    if find_spec("transformers") is None:
        raise MissingExtraError("SpeechEmbedding needs transformers. Run: pip install 'sklaffect[pretrained]'")
    folder = Path(model).expanduser()
    if not folder.is_dir():
        if not isinstance(model, str) or model.startswith((".", "~")) or folder.is_absolute():
            raise EncoderError(f"There is no folder {folder}. Put the encoder there, or set model to where it is.")
        return _on_hub(model, revision)
    files = sorted(file for file in folder.absolute().iterdir() if file.suffix in (".json", ".safetensors", ".bin"))
    found = _digest(tuple((file, file.stat().st_size, file.stat().st_mtime_ns) for file in files))
    record = folder / ".cache/huggingface/download/config.json.metadata"  # where `hf download` notes the commit
    if revision not in (None, found, *(record.read_text().split()[:1] if record.is_file() else ())):
        raise EncoderError(
            f"The encoder in {folder} is at revision {found}, and {revision} is needed. Restore its files, or fit the "
            "model again."
        )
    return _describe(str(folder.absolute()), found, folder / "config.json")


@cache
def _digest(files: tuple[tuple[Path, int, int], ...]) -> str:
    digest = hashlib.sha256()
    for path, *_ in files:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:40]


@cache
def _on_hub(name: str, revision: str | None) -> Source:
    import huggingface_hub

    try:
        config = Path(huggingface_hub.hf_hub_download(name, "config.json", revision=revision))
    except (OSError, ValueError) as error:
        raise unreachable(name, error) from error
    return _describe(name, config.parent.name, config)  # the hub's cache names each snapshot after its commit


def unreachable(name: str, error: Exception) -> EncoderError:
    """The error for an encoder whose files can't be had."""
    return EncoderError(
        f"The encoder {name!r} can't be loaded. Check its name and the network or, on a machine that reaches Hugging "
        "Face, run `hf download NAME --local-dir FOLDER` and set model to a copy of that folder. The cause: "
        f"{' '.join(str(error).split()):.300}"
    )


def _describe(name: str, revision: str, config_file: Path) -> Source:
    try:
        config = json.loads(config_file.read_text("utf-8"))
    except (OSError, ValueError) as error:
        raise unreachable(name, error) from error
    if (family := config.get("model_type")) not in FAMILIES:
        raise EncoderError(f"{name} is a model of type {family!r}. Give a Whisper, wav2vec 2.0, HuBERT or WavLM model.")
    keys = ("encoder_layers", "d_model") if family == "whisper" else ("num_hidden_layers", "hidden_size")
    return Source(name, revision, family, *(config[key] for key in keys))
