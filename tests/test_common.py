"""The checks of `check_component`, on every public estimator and recipe, and on estimators that should fail them."""

import inspect

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.base import BaseEstimator
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import sklaffect
from sklaffect import plugins
from sklaffect.base import AudioExtractor
from sklaffect.datasets import make_corpus
from sklaffect.feature_selection import SVMRFE
from sklaffect.features import MFCC, Functionals, IS09Features
from sklaffect.models import CRNNClassifier, NeuralClassifier, SpeakerCNNClassifier
from sklaffect.preprocessing import Augmenter, FeatureMasker, ImageJitter, RandomWarp
from sklaffect.recipes import make_recipe
from sklaffect.testing import check_component
from sklaffect.testing._networks import check_no_stray_tensors

# Arguments that an estimator requires, and variants with code of their own.
CASES = {
    "AudioUnion": [{"branches": [("is09", IS09Features()), ("mfcc", make_pipeline(MFCC(), Functionals()))]}],
    "AugmentedPipeline": [
        {"steps": [("is09", IS09Features()), ("scaler", StandardScaler())], "augmenter": Augmenter()}
    ],
    "SpeechDetector": [{}, {"keep_time": True}],
    "LevelNormalizer": [{}, {"window": 1, "noise_db": 40}],
    "SpeakerScaler": [{"extractor": IS09Features()}],
    "FrameWise": [{"transformer": StandardScaler()}, {"transformer": SVMRFE(2)}],
    "Functionals": [{}, {"percentiles": [10, 50]}],
    "MFCC": [{}, {"deltas": 2, "rasta": True, "normalize": "standard"}],
    "Spectrogram": [{}, {"n_mels": None, "size": (20, 10), "deltas": 1}],
    "CNNRNNClassifier": [
        {"rnn": rnn, "pooling": pooling, "max_epochs": 3, "crop": 0.2, "augment": FeatureMasker()}
        for rnn, pooling in (("lstm", "last"), ("bilstm", "last"), ("bigru", "mean"), ("bilstm-attention", "mean"))
    ],
    "HierarchicalContextRegressor": [
        {"max_epochs": 2},
        {"max_epochs": 2, "join": "concatenate", "label_context": "paper", "criterion": "rmse", "early_stopping": True},
    ],
    "FewShotClassifier": [
        {"max_epochs": 2, "episodes_per_epoch": 3},
        {"head": "relation", "max_epochs": 2, "lr": 0.02, "episodes_per_epoch": 10},
    ],
    "CRNNClassifier": [
        {"channels": (4, 4, 4, 4), "max_epochs": 2, "crop": 0.2, "augment": [RandomWarp(), FeatureMasker()]},
        {"channels": (4,), "dense_sizes": (8,), "rnn": "lstm", "colour": True, "max_epochs": 1},
    ],
    "SpeakerCNNClassifier": [{"max_epochs": 2}],
    "PersonalizedClassifier": [
        {
            "classifier": CRNNClassifier(channels=(4,), max_epochs=1),
            "speaker_model": SpeakerCNNClassifier(max_epochs=1),
            "class_epochs": 1,
            "min_clips": 5,
        }
    ],
    "MultiscaleCNNBiLSTMClassifier": [{"max_epochs": 2, "augment": ImageJitter(erase=0.5)}],
    "SpeechEmbedding": [{"mixed_precision": False}, {"step": 0.04, "layers": 1, "mixed_precision": False}],
    "SVMRFE": [{}, {"kernel": "rbf"}],
}


def all_estimators():
    for module in (getattr(sklaffect, name) for name in sklaffect._SUBMODULES):
        for kind in (getattr(module, name) for name in module.__all__):
            if (
                isinstance(kind, type)
                and issubclass(kind, BaseEstimator)
                and hasattr(kind, "fit")
                and (hasattr(kind, "predict") or hasattr(kind, "transform"))
                and not inspect.isabstract(kind)
                and not kind.__name__.startswith("Base")
            ):
                yield from (kind(**arguments) for arguments in CASES.get(kind.__name__, [{}]))


def test_the_search_finds_the_estimators():
    assert {type(estimator).__name__ for estimator in all_estimators()} > {*CASES, "IS09Features", "SVMClassifier"}


@pytest.mark.parametrize("estimator", list(all_estimators()), ids=repr)
def test_estimator(estimator, encoder):
    check_component(estimator.set_params(model=encoder) if hasattr(estimator, "model") else estimator)


@pytest.mark.parametrize("name", [one.name for one in plugins.providers("recipes") if one.package == "sklaffect"])
def test_recipe(name, encoder):
    tiny = {"model": encoder, "speechembedding__mixed_precision": False}
    recipe = make_recipe(name, **tiny if name.endswith("pretrained") else {})
    check_component(
        recipe.set_params(**{name: 2 for name in recipe.get_params() if name.endswith(("max_epochs", "per_epoch"))})
    )


class Peak(AudioExtractor):
    feature_names = ("peak",)

    def _transform_clip(self, waveform, sample_rate):
        return [waveform.max()]


class Centred(Peak):
    def transform(self, X):
        return super().transform(X) - super().transform(X).mean()


class Overwriting(Peak):
    def _transform_clip(self, waveform, sample_rate):
        return [np.abs(waveform, out=waveform).max()]


class Misnamed(Peak):
    feature_names = ("peak", "other")


class Unseeded(Peak):
    def fit(self, X, y=None):
        self.gain_ = np.random.default_rng().uniform(1, 1e6)
        return self

    def _transform_clip(self, waveform, sample_rate):
        return [waveform.max() * self.gain_]


class Fragile(Peak):
    def _transform_clip(self, waveform, sample_rate):
        return [waveform[1000]]


@pytest.mark.parametrize(
    ("faulty", "check"),
    [
        (Centred, "alone"),
        (Overwriting, "unchanged"),
        (Misnamed, "a name for each"),
        (Unseeded, "clone"),
        (Fragile, "ten samples"),
    ],
)
def test_the_checks_catch_faults(faulty, check):
    with pytest.raises(AssertionError, match=check):
        check_component(faulty)


class Stray(torch.nn.Linear):
    def __init__(self, n_features, n_outputs):
        super().__init__(n_features, n_outputs)

    def forward(self, x):
        return super().forward(x @ torch.eye(x.shape[1]))


def test_a_tensor_left_on_the_cpu_is_caught():
    with pytest.raises(AssertionError, match="CPU tensor"):
        check_no_stray_tensors(NeuralClassifier(Stray), np.eye(4), [0, 1, 0, 1])


def test_a_corpus_with_relative_paths_is_caught():
    with pytest.raises(AssertionError, match="absolute paths"):
        check_component(make_corpus, pd.DataFrame({"audio": ["a.wav"], "label": ["sad"], "speaker": ["01"]}))
