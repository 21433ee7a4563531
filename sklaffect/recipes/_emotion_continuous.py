"""Emotion over time from sliding IS09 features and hierarchical context."""

import torch
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from sklaffect.feature_selection import SVMRFE
from sklaffect.features import SlidingIS09Features
from sklaffect.models import HierarchicalContextRegressor
from sklaffect.preprocessing import FrameWise
from sklaffect.recipes._parts import speech_in_time, trained_in_rooms


def emotion_continuous(paper: bool = False, step: float = 0.04) -> Pipeline:
    """A trace for each recording. `step` is the seconds between the ratings' rows, which every part is told."""
    context = max(round(0.4 / step), 1)
    if not paper:
        features = SlidingIS09Features(1.5, step, preprocessor=speech_in_time(noise_db=40))
        network = HierarchicalContextRegressor(context=context, step=step, max_epochs=20, random_state=0)
        return trained_in_rooms(features, network)
    network = HierarchicalContextRegressor(
        context=context,
        join="concatenate",
        dense_size=None,
        hidden_size=64,
        n_layers=3,
        dropout=0.0,
        label_context="paper",
        criterion="rmse",
        crop=30 * context * step,
        step=step,
        optimizer=torch.optim.Adadelta,
        lr=1.0,
        lr_schedule="constant",
        max_epochs=200,
        early_stopping="training",
        random_state=0,
    )
    selector = make_pipeline(StandardScaler(), SVMRFE(72, task="regression", C=0.01))
    return make_pipeline(SlidingIS09Features(step=step), FrameWise(selector, step=step), network)
