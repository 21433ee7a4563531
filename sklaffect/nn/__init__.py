"""Plain torch modules and losses, with no scikit-learn in them."""

from sklaffect.nn._cnnrnn import CNNRNN
from sklaffect.nn._context import FeatureContext, LabelContext
from sklaffect.nn._crnn import CRNN
from sklaffect.nn._dropout import Dropout
from sklaffect.nn._fewshot import ConvolutionalEmbedding, DenseEmbedding, FeatureWeights, FewShotNetwork
from sklaffect.nn._losses import CCCLoss, RMSELoss
from sklaffect.nn._mlp import MLP
from sklaffect.nn._multiscale import MultiscaleCNNBiLSTM
from sklaffect.nn._sequences import Attention, ConvolutionBlock, Recurrent, frame_mask, frame_mean
from sklaffect.nn._speaker import SpeakerCNN

__all__ = [
    "CNNRNN",
    "CRNN",
    "MLP",
    "Attention",
    "CCCLoss",
    "ConvolutionBlock",
    "ConvolutionalEmbedding",
    "DenseEmbedding",
    "Dropout",
    "FeatureContext",
    "FeatureWeights",
    "FewShotNetwork",
    "LabelContext",
    "MultiscaleCNNBiLSTM",
    "RMSELoss",
    "Recurrent",
    "SpeakerCNN",
    "frame_mask",
    "frame_mean",
]
