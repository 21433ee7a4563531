"""Plain torch modules, with no scikit-learn in them."""

from sklaffect.nn._dropout import Dropout
from sklaffect.nn._mlp import MLP

__all__ = ["MLP", "Dropout"]
