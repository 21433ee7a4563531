"""Kernels over the rows of one table, which the machines that train on it share."""

import numpy as np
from sklearn.utils import gen_batches

_BATCH_VALUES = 1 << 21
KEPT_ROWS = 24000  # the whole matrix then takes 2.3 GB


class LinearKernel:
    """`X @ X.T`, never formed whole."""

    def __init__(self, X: np.ndarray) -> None:
        self.X = X

    def gram(self, rows: np.ndarray) -> np.ndarray:
        """The kernel between all pairs of `rows`."""
        chosen = self.X[rows]
        return chosen @ chosen.T

    def times(self, rows: np.ndarray, support: np.ndarray, coef: np.ndarray) -> np.ndarray:
        """For each of `rows`, the sum of its kernel values with `support`, weighted by `coef`."""
        weights = coef @ self.X[support]
        return (self.X @ weights)[rows] if 4 * len(rows) > len(self.X) else self.X[rows] @ weights


class RBFKernel:
    """`exp(-gamma * squared distance)`, with the methods of `LinearKernel`.

    Up to `KEPT_ROWS` rows, it is kept `whole`. Gram matrices are float32, as in libsvm.
    """

    def __init__(self, X: np.ndarray, gamma: float) -> None:
        self.X, self.gamma = X, gamma
        self.whole = _rbf_gram(X, gamma) if len(X) <= KEPT_ROWS else None

    def gram(self, rows: np.ndarray) -> np.ndarray:
        if self.whole is None:
            return _rbf_gram(self.X[rows], self.gamma)
        return self.whole[rows].take(rows, axis=1)

    def times(self, rows: np.ndarray, support: np.ndarray, coef: np.ndarray) -> np.ndarray:
        if self.whole is None:
            return rbf_times(self.X[rows], self.X[support], coef, self.gamma)
        total = np.zeros((len(self.X), *coef.shape[1:]))
        for batch in _batches(len(support), len(self.X)):
            total += self.whole[support[batch]].T @ coef[batch]
        return total[rows]


def _batches(n_rows: int, row_length: int) -> list[slice]:
    return list(gen_batches(n_rows, _BATCH_VALUES // max(row_length, 1) + 1)) if n_rows else []


def scaled_gamma(X: np.ndarray) -> float:
    """One over the total variance. On standardised features this is scikit-learn's `gamma="scale"`."""
    return 1 / (float(X.var(axis=0).sum()) or 1)


def _rbf_factors(A: np.ndarray, B: np.ndarray, gamma: float) -> tuple[np.ndarray, np.ndarray]:
    """Two tables whose rows' inner products are `-gamma` times the squared distances between those of `A` and `B`."""
    left = np.column_stack([A, np.einsum("ij,ij->i", A, A), np.ones(len(A))])
    right = np.column_stack([2 * gamma * B, np.full(len(B), -gamma), -gamma * np.einsum("ij,ij->i", B, B)])
    return left, right


def _exp(exponents: np.ndarray) -> np.ndarray:
    # The floor keeps float32 clear of denormal numbers, which are slow.
    return np.exp(np.clip(exponents, -60, 0, out=exponents), out=exponents)


def _rbf_gram(X: np.ndarray, gamma: float) -> np.ndarray:
    left, right = _rbf_factors(X, X, gamma)
    gram = np.empty((len(X), len(X)), np.float32)
    for batch in _batches(len(X), len(X)):
        block = _exp((left[batch] @ right[: batch.stop].T).astype(np.float32))
        gram[batch, : batch.stop], gram[: batch.stop, batch] = block, block.T
    return gram


def rbf_times(A: np.ndarray, B: np.ndarray, coef: np.ndarray, gamma: float) -> np.ndarray:
    """The RBF kernel between the rows of `A` and of `B`, times `coef`, in bounded memory."""
    left, right = _rbf_factors(A, B, gamma)
    return np.concatenate([_exp(left[batch] @ right.T) @ coef for batch in _batches(len(A), len(B))])
