"""Emotion from spectrograms and a CRNN that can be tuned to a class of voices, or to one person."""

from typing import Any

from sklearn.pipeline import Pipeline, make_pipeline
from torch import nn

from sklaffect.features import MFCC, MedianPitch, Spectrogram
from sklaffect.models import CRNNClassifier, PersonalizedClassifier, SpeakerCNNClassifier
from sklaffect.preprocessing import FeatureMasker, RandomWarp, SpeechDetector, WaveletDenoiser
from sklaffect.recipes._parts import speech_alone, trained_in_rooms

_STEP = 0.02


def _as_published() -> PersonalizedClassifier:
    training: dict[str, Any] = {
        "lr": 1e-3,
        "lr_schedule": "constant",
        "batch_size": 100,
        "optimizer__weight_decay": 0,
        "crop": None,
    }
    network = CRNNClassifier(
        channels=(64, 64, 64),
        dense_sizes=(1024, 1024),
        hidden_size=512,
        n_layers=3,
        batch_norm=False,
        dropout=0.5,
        colour=True,
        criterion=nn.MSELoss,
        random_state=0,
        **training,
    )
    voices = SpeakerCNNClassifier(channels=(320, 1000, 1000, 1000), embedding_size=1024, random_state=0, **training)
    pictures = Spectrogram(None, size=(310, 310), preprocessor=WaveletDenoiser())
    return PersonalizedClassifier(pictures, network, speaker_model=voices)


def emotion_personalized(paper: bool = False, denoise: bool = False) -> Pipeline:
    """One label for each utterance. `denoise` adds the wavelet denoiser, which the paper's mode always has."""
    if paper:
        return make_pipeline(_as_published())

    def prepare(*first: WaveletDenoiser) -> Pipeline:
        # Breath and creak that are 45 dB down still tell the emotion.
        return speech_alone(*first, top_db=45, noise_db=55)

    features = Spectrogram(
        48, frame=0.032, step=_STEP, normalize="mean", preprocessor=prepare(*[WaveletDenoiser()] * denoise)
    )
    network = CRNNClassifier(
        crop=1.6,
        step=_STEP,
        augment=[RandomWarp(), FeatureMasker(time_share=0.1, feature_share=0.1)],
        class_weight="balanced",
        max_epochs=20,
        optimizer__weight_decay=0.3,
        random_state=0,
    )
    model = PersonalizedClassifier(
        features,
        network,
        pitch=MedianPitch(preprocessor=SpeechDetector()),
        speaker_features=MFCC(rasta=True, deltas=2, preprocessor=prepare()),
        speaker_model=SpeakerCNNClassifier(random_state=0),
        embedding=False,
        class_epochs=0,
    )
    return trained_in_rooms(model)
