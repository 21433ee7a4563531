"""What the machines of SVM-RFE learn, and how their outputs on held-out rows are scored."""

from itertools import combinations

import numpy as np

from sklaffect._svm.machine import Machine


class Classification:
    """One machine for each pair of classes, as in `SVC`. `y` holds class numbers."""

    def __init__(self, y: np.ndarray, C: float) -> None:
        members = {label: np.flatnonzero(y == label) for label in np.unique(y)}
        if len(members) < 2:
            raise ValueError("SVMRFE needs at least two classes in the training data, and found one class.")
        self._pairs = np.array(list(combinations(members, 2)))
        self.machines = []
        for first, second in self._pairs:
            rows = np.concatenate([members[first], members[second]])
            self.machines.append(Machine.classifier(rows, y[rows] == first, C))

    def losses(self, decisions: np.ndarray, y: np.ndarray) -> np.ndarray:
        """1 for each row that the machines' vote gets wrong, and 0 for the others."""
        winners = np.where(decisions > 0, *self._pairs.T)
        n_classes = self._pairs.max() + 1
        votes = np.bincount((winners + n_classes * np.arange(len(y))[:, None]).ravel(), minlength=len(y) * n_classes)
        return (votes.reshape(len(y), -1).argmax(axis=1) != y).astype(float)


class Regression:
    """One machine for each column of `y`, which is standardised so that its units don't matter."""

    def __init__(self, y: np.ndarray, C: float, epsilon: float) -> None:
        self._mean, self._scale = y.mean(axis=0), np.where(np.ptp(y, axis=0) > 0, y.std(axis=0), 1)
        self.machines = [Machine.regressor(column, C, epsilon) for column in ((y - self._mean) / self._scale).T]

    def losses(self, decisions: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Each row's squared error, in units of the training variance and averaged over the columns."""
        return np.square(decisions - (y - self._mean) / self._scale).mean(axis=1)
