"""Classifiers and regressors. torch is imported when a neural one is first asked for."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sklaffect.models._cnnrnn import CNNRNNClassifier as CNNRNNClassifier
    from sklaffect.models._context import HierarchicalContextRegressor as HierarchicalContextRegressor
    from sklaffect.models._crnn import CRNNClassifier as CRNNClassifier
    from sklaffect.models._discriminant import DiscriminantClassifier as DiscriminantClassifier
    from sklaffect.models._fewshot import FewShotClassifier as FewShotClassifier
    from sklaffect.models._mlp import MLPClassifier as MLPClassifier
    from sklaffect.models._multiscale import MultiscaleCNNBiLSTMClassifier as MultiscaleCNNBiLSTMClassifier
    from sklaffect.models._neural.classifier import BaseNeuralClassifier as BaseNeuralClassifier
    from sklaffect.models._neural.estimator import NeuralEstimator as NeuralEstimator
    from sklaffect.models._neural.images import BaseImageClassifier as BaseImageClassifier
    from sklaffect.models._neural.regressor import BaseNeuralRegressor as BaseNeuralRegressor
    from sklaffect.models._neural.sequences import BaseSequenceClassifier as BaseSequenceClassifier
    from sklaffect.models._neural.sequences import SequenceNetwork as SequenceNetwork
    from sklaffect.models._neural.traces import BaseSequenceRegressor as BaseSequenceRegressor
    from sklaffect.models._own_module import NeuralClassifier as NeuralClassifier
    from sklaffect.models._own_module import NeuralRegressor as NeuralRegressor
    from sklaffect.models._personalized import PersonalizedClassifier as PersonalizedClassifier
    from sklaffect.models._speaker_classes import SpeakerClasses as SpeakerClasses
    from sklaffect.models._speaker_cnn import SpeakerCNNClassifier as SpeakerCNNClassifier
    from sklaffect.models._svm import SVMClassifier as SVMClassifier

_HOMES = {
    "BaseImageClassifier": "_neural.images",
    "BaseNeuralClassifier": "_neural.classifier",
    "BaseNeuralRegressor": "_neural.regressor",
    "BaseSequenceClassifier": "_neural.sequences",
    "BaseSequenceRegressor": "_neural.traces",
    "CNNRNNClassifier": "_cnnrnn",
    "CRNNClassifier": "_crnn",
    "DiscriminantClassifier": "_discriminant",
    "FewShotClassifier": "_fewshot",
    "HierarchicalContextRegressor": "_context",
    "MLPClassifier": "_mlp",
    "MultiscaleCNNBiLSTMClassifier": "_multiscale",
    "NeuralClassifier": "_own_module",
    "NeuralEstimator": "_neural.estimator",
    "NeuralRegressor": "_own_module",
    "PersonalizedClassifier": "_personalized",
    "SVMClassifier": "_svm",
    "SequenceNetwork": "_neural.sequences",
    "SpeakerCNNClassifier": "_speaker_cnn",
    "SpeakerClasses": "_speaker_classes",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
