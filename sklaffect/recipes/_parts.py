"""What the speech recipes share: they hear the speech alone, and those from scratch also train in other rooms."""

from typing import Any

from sklearn.pipeline import Pipeline, make_pipeline

from sklaffect.preprocessing import AugmentedPipeline, Augmenter, LevelNormalizer, SpeechDetector

_LEVEL_WINDOW = 2.0  # seconds


def speech_alone(*first: Any, top_db: float, noise_db: float) -> Pipeline:
    """A preprocessor that cuts out all but the speech, and brings that to one level."""
    return make_pipeline(*first, SpeechDetector(top_db=top_db), LevelNormalizer(noise_db=noise_db))


def speech_in_time(noise_db: float) -> Pipeline:
    """A preprocessor that silences all but the speech, and levels each moment whatever the rest of the recording is."""
    return make_pipeline(SpeechDetector(keep_time=True), LevelNormalizer(noise_db=noise_db, window=_LEVEL_WINDOW))


def trained_in_rooms(*steps: Any) -> AugmentedPipeline:
    """`make_pipeline`, where training also has two copies of each recording: in a room, and over a telephone."""
    augmenter = Augmenter(
        speed=None,
        gain_db=None,
        snr_db=(8, 30),
        noise="room",
        echo=(0.2, 0.9),
        probability=0.8,
        telephone=0.5,
        random_state=0,
    )
    return AugmentedPipeline(make_pipeline(*steps).steps, augmenter=augmenter, n_copies=2)
