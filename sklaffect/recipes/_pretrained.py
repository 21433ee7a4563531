"""A frozen speech encoder with a small model on top. Layers are shares of the depth, so any `model` will do."""

import numpy as np
from sklearn.pipeline import Pipeline, make_pipeline

from sklaffect._utils.messages import check_choice
from sklaffect.features import SpeechEmbedding
from sklaffect.features._pretrained.embedding import DEFAULT_MODEL
from sklaffect.preprocessing import WithinClassWhitener
from sklaffect.recipes._parts import speech_alone, speech_in_time, trained_in_rooms


def speech_pretrained(model: str = DEFAULT_MODEL, task: str = "classification") -> Pipeline:
    """One label, or with `task="regression"` one rating or several, for each utterance."""
    check_choice("task", task, ("classification", "regression"))
    # The encoder hears sentences apart: joined, they give features unlike those of either.
    speech = speech_alone(top_db=55, noise_db=55, keep_pause=0.8)
    features = SpeechEmbedding(model, layers=(0.34, 0.42, 0.5, 0.58, 0.66), split_pause=0.7, preprocessor=speech)
    if task == "classification":
        from sklaffect.models import DiscriminantClassifier

        # With less shrinkage, copies cost much accuracy on other corpora.
        discriminant = DiscriminantClassifier(alpha=1.5)
        return trained_in_rooms(features, discriminant, n_copies=1, telephone=0.25, max_copied=2000)
    from sklearn.linear_model import RidgeCV
    from sklearn.preprocessing import StandardScaler

    # Leaving one row out leaves its speaker in, which favours too little ridge. So none of these is small.
    return make_pipeline(features, StandardScaler(), RidgeCV(np.geomspace(3e3, 1e5, 4)))


def continuous_pretrained(model: str = DEFAULT_MODEL, step: float = 0.04) -> Pipeline:
    """A trace for each recording. `step` is the seconds between the ratings' rows, which every part is told."""
    from sklaffect.models import HierarchicalContextRegressor

    network = HierarchicalContextRegressor(
        context=max(round(0.4 / step), 1), attention=False, label_context=False, step=step, random_state=0
    )
    return make_pipeline(
        SpeechEmbedding(model, layers=0.5, step=step, preprocessor=speech_in_time(noise_db=55)), network
    )


def few_shot_pretrained(model: str = DEFAULT_MODEL) -> Pipeline:
    """One word for each recording."""
    from sklaffect.models import FewShotClassifier
    from sklaffect.nn import FeatureWeights

    # Whisper has never heard a word without silence around it.
    features = SpeechEmbedding(
        model,
        layers=(0.58, 0.66, 0.75, 0.83),
        pooling="weighted",
        padding=(0.3, 1.2),
        preprocessor=speech_alone(top_db=50, noise_db=55),
    )
    network = FewShotClassifier(FeatureWeights, lr=1e-2, max_epochs=20, mixed_precision=False, random_state=0)
    return make_pipeline(features, WithinClassWhitener(), network)
