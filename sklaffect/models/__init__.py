"""Classifiers and regressors. torch is imported when a neural one is first asked for."""

lazy from sklaffect.models._cnnrnn import CNNRNNClassifier
lazy from sklaffect.models._context import HierarchicalContextRegressor
lazy from sklaffect.models._crnn import CRNNClassifier
lazy from sklaffect.models._discriminant import DiscriminantClassifier
lazy from sklaffect.models._fewshot import FewShotClassifier
lazy from sklaffect.models._mlp import MLPClassifier
lazy from sklaffect.models._multiscale import MultiscaleCNNBiLSTMClassifier
lazy from sklaffect.models._neural.classifier import BaseNeuralClassifier
lazy from sklaffect.models._neural.estimator import NeuralEstimator
lazy from sklaffect.models._neural.images import BaseImageClassifier
lazy from sklaffect.models._neural.regressor import BaseNeuralRegressor
lazy from sklaffect.models._neural.sequences import BaseSequenceClassifier, SequenceNetwork
lazy from sklaffect.models._neural.traces import BaseSequenceRegressor
lazy from sklaffect.models._own_module import NeuralClassifier, NeuralRegressor
lazy from sklaffect.models._personalized import PersonalizedClassifier
lazy from sklaffect.models._speaker_classes import SpeakerClasses
lazy from sklaffect.models._speaker_cnn import SpeakerCNNClassifier
lazy from sklaffect.models._svm import SVMClassifier

__all__ = [
    "BaseImageClassifier",
    "BaseNeuralClassifier",
    "BaseNeuralRegressor",
    "BaseSequenceClassifier",
    "BaseSequenceRegressor",
    "CNNRNNClassifier",
    "CRNNClassifier",
    "DiscriminantClassifier",
    "FewShotClassifier",
    "HierarchicalContextRegressor",
    "MLPClassifier",
    "MultiscaleCNNBiLSTMClassifier",
    "NeuralClassifier",
    "NeuralEstimator",
    "NeuralRegressor",
    "PersonalizedClassifier",
    "SVMClassifier",
    "SequenceNetwork",
    "SpeakerCNNClassifier",
    "SpeakerClasses",
]


def __dir__() -> list[str]:
    return __all__
