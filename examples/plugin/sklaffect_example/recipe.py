"""A recipe is a function that returns an unfitted Pipeline."""

from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from sklaffect_example.features import SpectralShape
from sklaffect_example.network import GatedClassifier


def spectral_gated() -> Pipeline:
    """The plugin's extractor and its network."""
    return make_pipeline(SpectralShape(), StandardScaler(), GatedClassifier(class_weight="balanced", random_state=0))
