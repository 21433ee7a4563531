"""Emotion from IS09 features and a support vector machine."""

from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from sklaffect.features import IS09Features
from sklaffect.models import SVMClassifier
from sklaffect.preprocessing import LevelNormalizer, SilenceTrimmer


def emotion_svm() -> Pipeline:
    """One label for each utterance, whatever its gain and the silence around it."""
    preprocessor = make_pipeline(SilenceTrimmer(), LevelNormalizer(noise_db=30))
    return make_pipeline(IS09Features(preprocessor=preprocessor), StandardScaler(), SVMClassifier(C=3.0))
