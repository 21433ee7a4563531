"""Steps that give the kind of data that they take: recordings, sequences or features."""

from sklaffect.preprocessing._augmenter import Augmenter
from sklaffect.preprocessing._framewise import FrameWise
from sklaffect.preprocessing._level import LevelNormalizer
from sklaffect.preprocessing._masks import FeatureMasker
from sklaffect.preprocessing._ratings import fuse_ratings
from sklaffect.preprocessing._silence import SilenceTrimmer
from sklaffect.preprocessing._speaker import SpeakerScaler
from sklaffect.preprocessing._warp import RandomWarp
from sklaffect.preprocessing._wavelets import WaveletDenoiser

__all__ = [
    "Augmenter",
    "FeatureMasker",
    "FrameWise",
    "LevelNormalizer",
    "RandomWarp",
    "SilenceTrimmer",
    "SpeakerScaler",
    "WaveletDenoiser",
    "fuse_ratings",
]
