"""What the speech recipes share: they hear the speech alone, and they also train in other rooms."""

from typing import Any

from sklearn.pipeline import Pipeline, make_pipeline

from sklaffect.preprocessing import AugmentedPipeline, Augmenter, LevelNormalizer, SpeechDetector

_LEVEL_WINDOW = 2.0  # seconds


def speech_alone(*first: Any, top_db: float, noise_db: float, keep_pause: float | None = None) -> Pipeline:
    """A preprocessor that cuts out all but the speech, and brings that to one level."""
    detector = SpeechDetector(keep_pause=keep_pause, top_db=top_db, background_db=30)
    return make_pipeline(*first, detector, LevelNormalizer(noise_db=noise_db))


def speech_in_time(noise_db: float) -> Pipeline:
    """A preprocessor that silences all but the speech, and levels each moment whatever the rest of the recording is."""
    return make_pipeline(SpeechDetector(keep_time=True), LevelNormalizer(noise_db=noise_db, window=_LEVEL_WINDOW))


def trained_in_rooms(
    *steps: Any, n_copies: int = 2, telephone: float = 0.5, max_copied: int | None = None
) -> AugmentedPipeline:
    """`make_pipeline`, where training also has altered copies. By default one is in a room, and one is a call."""
    augmenter = Augmenter(
        speed=None,
        gain_db=None,
        snr_db=(8, 30),
        noise="room",
        echo=(0.2, 0.9),
        probability=0.9,
        telephone=telephone,
        random_state=0,
    )
    return AugmentedPipeline(make_pipeline(*steps).steps, augmenter=augmenter, n_copies=n_copies, max_copied=max_copied)
