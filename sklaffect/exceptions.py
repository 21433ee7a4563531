"""The errors and warnings that sklaffect raises under names of its own."""

from collections.abc import Sequence

__all__ = [
    "AudioError",
    "DamagedFileWarning",
    "EncoderError",
    "ImageError",
    "MediaError",
    "MissingExtraError",
    "ModelFileError",
    "NoFaceWarning",
    "NoSpeechWarning",
    "PluginError",
    "RecordingWarning",
    "SpeakerLeakWarning",
    "StopTraining",
]


class MediaError(ValueError):
    """One or more recordings or pictures can't be used.

    Attributes
    ----------
    problems : list of str
        One line for each: its name, what was found and the remedy.
    """

    _items: str

    def __init__(self, problems: Sequence[str]) -> None:
        super().__init__(list(problems))
        self.problems = list(problems)

    def __str__(self) -> str:
        if len(self.problems) == 1:
            return self.problems[0]
        return "\n  ".join([f"{len(self.problems)} {self._items} can't be used:", *self.problems])


class AudioError(MediaError):
    """The `MediaError` of recordings."""

    _items = "recordings"


class ImageError(MediaError):
    """The `MediaError` of pictures and video."""

    _items = "pictures"


class EncoderError(OSError):
    """A pretrained encoder can't be found or loaded."""


class MissingExtraError(ImportError):
    """An optional part of sklaffect is not installed."""


class NoFaceWarning(UserWarning):
    """No face was found in some pictures, which are used whole."""


class RecordingWarning(UserWarning):
    """Some recordings could be used, but not as they should be. The message names the first of them.

    Attributes
    ----------
    rows : list of int
        The places of all of them in `X`.
    """

    template: str
    rows: list[int]


class NoSpeechWarning(RecordingWarning):
    """No speech was found in some recordings, whose other sound is used."""

    template = "No speech was found in {}. Other sound is used, and what a model says of it means nothing."


class DamagedFileWarning(RecordingWarning):
    """Part of the sound or picture in some files is lost. The rest is used."""

    template = "Something is damaged or missing in {}. The rest is used, as a player would play it."


class ModelFileError(ValueError):
    """A model file is damaged, foreign or too new, or holds types that are not trusted."""


class PluginError(ValueError):
    """A component that was asked for can't be imported, or two packages use its name."""


class SpeakerLeakWarning(UserWarning):
    """A score may be too high, because a speaker may be on both sides of a split."""


class StopTraining(Exception):
    """A callback raises this to end a network's training and keep the model. A KeyboardInterrupt reaches the caller."""
