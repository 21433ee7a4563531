"""Emotion from IS09 features, spectral percentiles and a support vector machine."""

from sklearn.pipeline import Pipeline, make_pipeline

from sklaffect.features import MFCC, AudioUnion, Functionals, IS09Features, ProsodyFeatures, Spectrogram
from sklaffect.models import SVMClassifier
from sklaffect.preprocessing import BoundedScaler
from sklaffect.recipes._parts import speech_alone, trained_in_rooms


def emotion_svm() -> Pipeline:
    """One label for each utterance, whatever its gain and whatever lies around it."""
    mel = make_pipeline(Spectrogram(26, deltas=1), Functionals(["stddev"], percentiles=[10, 25, 50, 75, 90]))
    cepstra = make_pipeline(MFCC(20, deltas=2), Functionals(["stddev"], percentiles=[10, 50, 90]))
    # Extremes, their places and slopes would tell a recording's length.
    is09 = IS09Features(functionals=["amean", "linregc2", "linregerrQ", "stddev", "skewness", "kurtosis"])
    features = AudioUnion(
        [("is09", is09), ("mel", mel), ("cepstra", cepstra), ("prosody", ProsodyFeatures())],
        preprocessor=speech_alone(top_db=40, noise_db=35),
    )
    # About two thirds of what "scale" gives for the 943 features.
    machine = SVMClassifier(C=3.0, gamma=1.5e-3)
    return trained_in_rooms(features, BoundedScaler(), machine, n_copies=3, telephone=1 / 3, max_copied=1500)
