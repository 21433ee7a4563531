"""Numbering a classifier's labels."""

import numpy as np
from sklearn.utils.multiclass import check_classification_targets


def number_classes(y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The classes, of which there are at least two, and each row's place among them."""
    check_classification_targets(y)
    classes, labels = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise ValueError(f"Training needs at least two classes, and y has one class: {classes[0]}.")
    return classes, labels
