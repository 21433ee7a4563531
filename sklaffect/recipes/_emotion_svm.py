"""Emotion from IS09 features, spectral percentiles and a support vector machine."""

from sklearn.pipeline import Pipeline, make_pipeline

from sklaffect.features import MFCC, AudioUnion, Functionals, IS09Features, Spectrogram
from sklaffect.models import SVMClassifier
from sklaffect.preprocessing import BoundedScaler, LevelNormalizer, SilenceTrimmer


def emotion_svm() -> Pipeline:
    """One label for each utterance, whatever its gain and the silence around it."""
    mel = make_pipeline(Spectrogram(26, deltas=1), Functionals(["stddev"], percentiles=[10, 25, 50, 75, 90]))
    cepstra = make_pipeline(MFCC(20, deltas=2), Functionals(["stddev"], percentiles=[10, 50, 90]))
    features = AudioUnion(
        [("is09", IS09Features()), ("mel", mel), ("cepstra", cepstra)],
        preprocessor=make_pipeline(SilenceTrimmer(), LevelNormalizer(noise_db=30)),
    )
    # About half of what "scale" gives for the 936 features.
    return make_pipeline(features, BoundedScaler(), SVMClassifier(C=3.0, gamma=1.25e-3))
