"""Steps that give the kind of data that they take: recordings, pictures, sequences or features."""

from sklaffect.preprocessing._augmented import AugmentedPipeline
from sklaffect.preprocessing._augmenter import Augmenter
from sklaffect.preprocessing._bounded import BoundedScaler
from sklaffect.preprocessing._detector import HOGDetector
from sklaffect.preprocessing._faces import FaceCropper
from sklaffect.preprocessing._framewise import FrameWise
from sklaffect.preprocessing._jitter import ImageJitter
from sklaffect.preprocessing._level import LevelNormalizer
from sklaffect.preprocessing._masks import FeatureMasker
from sklaffect.preprocessing._ratings import fuse_ratings
from sklaffect.preprocessing._silence import SilenceTrimmer
from sklaffect.preprocessing._speaker import SpeakerScaler
from sklaffect.preprocessing._speech import SpeechDetector
from sklaffect.preprocessing._warp import RandomWarp
from sklaffect.preprocessing._wavelets import WaveletDenoiser
from sklaffect.preprocessing._whitening import WithinClassWhitener

__all__ = [
    "AugmentedPipeline",
    "Augmenter",
    "BoundedScaler",
    "FaceCropper",
    "FeatureMasker",
    "FrameWise",
    "HOGDetector",
    "ImageJitter",
    "LevelNormalizer",
    "RandomWarp",
    "SilenceTrimmer",
    "SpeakerScaler",
    "SpeechDetector",
    "WaveletDenoiser",
    "WithinClassWhitener",
    "fuse_ratings",
]
