"""Components by name: our own, those of installed packages, and any that a program registers.

A package adds components through the entry-point groups `sklaffect.features`, `sklaffect.models`,
`sklaffect.datasets` and `sklaffect.recipes`. Each entry is a plain callable.
"""

from collections.abc import Callable
from importlib.metadata import EntryPoint, entry_points
from typing import Any, NamedTuple

from sklaffect._utils.messages import check_choice, listing, unknown
from sklaffect.exceptions import PluginError

__all__ = ["KINDS", "Provider", "available", "get", "installed_entry_points", "providers", "register"]

_BUILT_IN = {
    "features": {
        "image-pixels": "sklaffect.features:ImagePixels",
        "is09": "sklaffect.features:IS09Features",
        "median-pitch": "sklaffect.features:MedianPitch",
        "mfcc": "sklaffect.features:MFCC",
        "prosody": "sklaffect.features:ProsodyFeatures",
        "sliding-is09": "sklaffect.features:SlidingIS09Features",
        "spectrogram": "sklaffect.features:Spectrogram",
        "speech-embedding": "sklaffect.features:SpeechEmbedding",
    },
    "models": {
        "cnn-rnn": "sklaffect.models:CNNRNNClassifier",
        "crnn": "sklaffect.models:CRNNClassifier",
        "discriminant": "sklaffect.models:DiscriminantClassifier",
        "few-shot": "sklaffect.models:FewShotClassifier",
        "hierarchical-context": "sklaffect.models:HierarchicalContextRegressor",
        "mlp": "sklaffect.models:MLPClassifier",
        "multiscale-cnn-bilstm": "sklaffect.models:MultiscaleCNNBiLSTMClassifier",
        "neural-classifier": "sklaffect.models:NeuralClassifier",
        "neural-regressor": "sklaffect.models:NeuralRegressor",
        "personalized": "sklaffect.models:PersonalizedClassifier",
        "speaker-cnn": "sklaffect.models:SpeakerCNNClassifier",
        "svm": "sklaffect.models:SVMClassifier",
    },
    "datasets": {
        "emodb": "sklaffect.datasets:load_emodb",
        "fer2013": "sklaffect.datasets:load_fer2013",
        "folder": "sklaffect.datasets:load_folder",
        "iemocap": "sklaffect.datasets:load_iemocap",
        "jaffe": "sklaffect.datasets:load_jaffe",
        "ravdess": "sklaffect.datasets:load_ravdess",
        "recola": "sklaffect.datasets:load_recola",
        "semaine": "sklaffect.datasets:load_semaine",
        "speech-commands": "sklaffect.datasets:load_speech_commands",
        "table": "sklaffect.datasets:load_table",
        "traces": "sklaffect.datasets:load_traces",
        "voxforge": "sklaffect.datasets:load_voxforge",
    },
    "recipes": {
        "accent": "sklaffect.recipes._accent:accent",
        "continuous-pretrained": "sklaffect.recipes._pretrained:continuous_pretrained",
        "emotion-continuous": "sklaffect.recipes._emotion_continuous:emotion_continuous",
        "emotion-personalized": "sklaffect.recipes._emotion_personalized:emotion_personalized",
        "emotion-svm": "sklaffect.recipes._emotion_svm:emotion_svm",
        "face": "sklaffect.recipes._face:face",
        "few-shot": "sklaffect.recipes._few_shot:few_shot",
        "few-shot-pretrained": "sklaffect.recipes._pretrained:few_shot_pretrained",
        "speech-pretrained": "sklaffect.recipes._pretrained:speech_pretrained",
    },
}
KINDS = tuple(_BUILT_IN)


class Provider(NamedTuple):
    """A component that `package` offers. `load()` imports and returns it."""

    name: str
    package: str
    load: Callable[[], Any]


_registered: dict[str, dict[str, Provider]] = {kind: {} for kind in KINDS}


def installed_entry_points() -> list[EntryPoint]:
    """The entries of all kinds that installed packages declare."""
    return [entry for kind in KINDS for entry in entry_points(group=f"sklaffect.{kind}")]


def providers(kind: str) -> list[Provider]:
    """Every component of one kind, with its package. Nothing is imported."""
    check_choice("kind of component", kind, KINDS)
    group = f"sklaffect.{kind}"
    built_in = [Provider(name, "sklaffect", EntryPoint(name, to, group).load) for name, to in _BUILT_IN[kind].items()]
    installed = [Provider(one.name, one.dist.name if one.dist else "", one.load) for one in entry_points(group=group)]
    return sorted([*built_in, *installed, *_registered[kind].values()], key=lambda provider: provider[:2])


def available(kind: str) -> list[str]:
    """The names of one kind of component: "features", "models", "datasets" or "recipes". Nothing is imported.

    Examples
    --------
    >>> "emotion-svm" in available("recipes")
    True
    """
    return sorted({provider.name for provider in providers(kind)})


def get(kind: str, name: str) -> Callable[..., Any]:
    """Import one component. Where two packages use a name, ask for `package:name`.

    Examples
    --------
    >>> get("features", "is09")()
    IS09Features()
    """
    found = [one for one in providers(kind) if name in (one.name, f"{one.package}:{one.name}")]
    if not found:
        raise ValueError(unknown(f"name among the {kind}:", name, available(kind)))
    if len(found) > 1:
        choices = listing(repr(f"{provider.package}:{name}") for provider in found)
        raise PluginError(f"Several packages have {name!r} among their {kind}. Ask for one of {choices}.")
    try:
        component = found[0].load()
        if not callable(component):
            raise TypeError(f"{component!r} is not callable")
    except (Exception, SystemExit) as error:
        raise PluginError(
            f"{name!r} of the package {found[0].package} failed to load ({type(error).__name__}: {error}). Repair or "
            "reinstall that package."
        ) from error
    return component


def register(kind: str, name: str, component: Callable[..., Any]) -> None:
    """Add a component for this process. Registering a name again, as a notebook does, replaces it."""
    if not callable(component):
        raise ValueError(f"A component is a class or a function, and {component!r:.100} is neither. Pass its class.")
    if name not in _registered.get(kind, {}) and name in available(kind):
        raise ValueError(f"{name!r} is already among the {kind}. Choose another name.")
    _registered[kind][name] = Provider(name, "(registered)", lambda: component)
