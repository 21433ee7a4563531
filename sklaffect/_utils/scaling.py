"""Standardising features."""

import numpy as np


def safe_scale(mean: np.ndarray | float, deviation: np.ndarray) -> np.ndarray:
    """What to divide by: the deviation, or 1 for a feature that is constant but for rounding."""
    return np.where(deviation > 1e-6 * np.abs(mean), deviation, 1)
