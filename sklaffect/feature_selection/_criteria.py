"""Machines that stay solved while features are taken away, and what each feature is worth to them."""

from abc import ABC, abstractmethod

import numpy as np

from sklaffect._svm.kernels import LinearKernel, RBFKernel, rbf_times, scaled_gamma
from sklaffect._svm.machine import WORKING_SIZE, Machine
from sklaffect._utils.jit import compiled

_GRAM_VALUES = 1 << 26  # 512 MB over all the machines


class Criterion(ABC):
    """`machines` on the columns of `X` that are still `active`."""

    kernel: LinearKernel | RBFKernel

    def __init__(self, X: np.ndarray, machines: list[Machine], tol: float) -> None:
        # Neither kernel's machines notice a shift, and centred sums lose less to rounding.
        self.mean = X.mean(axis=0)
        self.X = np.ascontiguousarray(X - self.mean)
        self.machines, self.tol = machines, tol
        self.active = np.arange(X.shape[1])
        self.working_size = int(np.clip(np.sqrt(_GRAM_VALUES / len(machines)), 64, WORKING_SIZE))
        self._renew_kernel()

    def solve(self) -> None:
        """Bring the machines to their optimum on the active features."""
        for machine in self.machines:
            machine.solve(self.kernel, self.tol, self.working_size)

    def _renew_kernel(self) -> None:
        self.kernel = self._make_kernel()
        for machine in self.machines:
            machine.change_kernel(self.kernel)

    @abstractmethod
    def _make_kernel(self) -> LinearKernel | RBFKernel: ...

    @abstractmethod
    def keep(self, is_kept: np.ndarray) -> None:
        """Drop the active features where `is_kept` is false."""

    @abstractmethod
    def importances(self) -> np.ndarray:
        """What each active feature is worth, summed over the machines."""

    @abstractmethod
    def decisions(self, X: np.ndarray) -> np.ndarray:
        """Each machine's output for new rows with all the features, as `(rows, machines)`."""


class LinearCriterion(Criterion):
    """The squared weight. A dropped feature's column is zeroed, and its share is taken out of the Gram matrices."""

    def __init__(self, X: np.ndarray, machines: list[Machine], tol: float) -> None:
        self._variances = X.var(axis=0)
        super().__init__(X, machines, tol)

    def _make_kernel(self) -> LinearKernel:
        self._variance_at_renewal = self._variances[self.active].sum()
        return LinearKernel(self.X)

    def keep(self, is_kept: np.ndarray) -> None:
        dropped, self.active = self.active[~is_kept], self.active[is_kept]
        columns = self.X.T[dropped]
        self.X[:, dropped] = 0
        # Subtraction is the slower way for many features, and inexact once most of the sum has gone.
        if len(dropped) > 16 or self._variances[self.active].sum() < 1e-4 * self._variance_at_renewal:
            self._renew_kernel()
        else:
            for m in self.machines:
                _subtract_columns(columns, m.rows, m.coef, m.residual, m.working, m.gram)

    def _weights(self) -> np.ndarray:
        weights = np.zeros((len(self.machines), self.X.shape[1]))
        for machine, out in zip(self.machines, weights, strict=True):
            _add_weights(self.X, machine.rows, machine.coef, out)
        return weights

    def importances(self) -> np.ndarray:
        return np.square(self._weights()).sum(axis=0)[self.active]

    def decisions(self, X: np.ndarray) -> np.ndarray:
        return (X - self.mean) @ self._weights().T + [machine.intercept() for machine in self.machines]


class RBFCriterion(Criterion):
    """How much the squared norm of the weights changes without the feature, at fixed coefficients."""

    def __init__(self, X: np.ndarray, machines: list[Machine], tol: float, gamma: float | None) -> None:
        self._fixed_gamma = gamma
        super().__init__(X, machines, tol)

    def _make_kernel(self) -> RBFKernel:
        X = self.X.take(self.active, axis=1)
        self._gamma = self._fixed_gamma or scaled_gamma(X)
        return RBFKernel(X, self._gamma)

    def keep(self, is_kept: np.ndarray) -> None:
        self.active = self.active[is_kept]
        self._renew_kernel()

    def importances(self) -> np.ndarray:
        changes = np.zeros(len(self.active))
        for machine in self.machines:
            rows, coef = machine.support()
            _add_norm_changes(self.kernel.X[rows] * np.sqrt(self._gamma), coef, changes)
        return changes

    def decisions(self, X: np.ndarray) -> np.ndarray:
        X = (X - self.mean)[:, self.active]
        supports = [machine.support() for machine in self.machines]
        outputs = [rbf_times(X, self.kernel.X[rows], coef, self._gamma) for rows, coef in supports]
        return np.column_stack(outputs) + [machine.intercept() for machine in self.machines]


@compiled
def _subtract_columns(
    columns: np.ndarray, rows: np.ndarray, coef: np.ndarray, residual: np.ndarray, working: np.ndarray, gram: np.ndarray
) -> None:
    values = np.empty(len(working))
    for column in columns:
        weight = 0.0
        for k in range(len(rows)):
            weight += coef[k] * column[rows[k]]
        for k in range(len(rows)):
            residual[k] += weight * column[rows[k]]
        for a in range(len(values)):
            values[a] = column[rows[working[a]]]
        for a in range(len(values)):
            row, value = gram[a], values[a]
            for b in range(len(values)):
                row[b] -= value * values[b]


@compiled
def _add_weights(X: np.ndarray, rows: np.ndarray, coef: np.ndarray, out: np.ndarray) -> None:
    for k in range(len(rows)):
        row, scale = X[rows[k]], coef[k]
        if scale != 0:
            for feature in range(len(out)):
                out[feature] += scale * row[feature]


@compiled
def _add_norm_changes(vectors: np.ndarray, coef: np.ndarray, out: np.ndarray) -> None:
    """Add `coef @ (K - K without the feature) @ coef / 2` for each feature, where `K = exp(-squared distance)`."""
    shares = np.empty(len(out))
    for i in range(len(vectors)):
        for j in range(i):
            distance, n_large = 0.0, 0
            for f in range(len(out)):
                shares[f] = (vectors[i, f] - vectors[j, f]) * (vectors[i, f] - vectors[j, f])
                distance += shares[f]
                n_large += shares[f] > 0.25
            pair, kernel = coef[i] * coef[j], np.exp(-distance)
            if n_large:
                for f in range(len(out)):
                    if shares[f] > 0.25:
                        out[f] -= pair * (np.exp(shares[f] - distance) - kernel)
                        shares[f] = 0.0
            # Small shares are nearly all of them. This is exp(x) - 1 to 8 digits, in a form that LLVM vectorises.
            for f in range(len(out)):
                x = shares[f]
                tail = 1 / 24 + x * (1 / 120 + x * (1 / 720 + x * (1 / 5040)))
                out[f] -= pair * kernel * x * (1 + x * (1 / 2 + x * (1 / 6 + x * tail)))
