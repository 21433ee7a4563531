"""Steps that prepare recordings, and scaling by speaker."""

from sklaffect.preprocessing._level import LevelNormalizer
from sklaffect.preprocessing._silence import SilenceTrimmer
from sklaffect.preprocessing._speaker import SpeakerScaler

__all__ = ["LevelNormalizer", "SilenceTrimmer", "SpeakerScaler"]
