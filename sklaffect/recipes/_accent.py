"""Accent from MFCC, convolutions and a recurrent layer."""

from sklearn.pipeline import Pipeline, make_pipeline

from sklaffect.features import MFCC
from sklaffect.models import CNNRNNClassifier
from sklaffect.preprocessing import FeatureMasker
from sklaffect.recipes._parts import speech_alone, trained_in_rooms

_STEP = 0.02


def accent(paper: bool = False) -> Pipeline:
    """One label for each recording. `paper` gives its best variant, with the usual choices where it is silent."""
    if paper:
        return make_pipeline(
            MFCC(),
            CNNRNNClassifier(
                pooling="last", batch_norm=False, dropout=0.5, crop=None, optimizer__weight_decay=0, random_state=0
            ),
        )
    # A few coefficients of the telephone band keep the vowels, and little of the voice or the microphone.
    features = MFCC(
        8,
        n_mels=24,
        frame=0.032,
        step=_STEP,
        fmax=4000,
        normalize="standard",
        preprocessor=speech_alone(top_db=30, noise_db=40),
    )
    network = CNNRNNClassifier(
        crop=2,
        step=_STEP,
        augment=FeatureMasker(),
        class_weight="balanced",
        lr=3e-3,
        lr_schedule="cosine",
        max_epochs=30,
        early_stopping=False,
        random_state=0,
    )
    return trained_in_rooms(features, network, n_copies=1)
