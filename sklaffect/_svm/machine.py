"""One binary or regression machine, of any size."""

import warnings
from typing import Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from sklaffect._svm.kernels import LinearKernel, RBFKernel
from sklaffect._svm.solver import active_set_steps, pair_steps

WORKING_SIZE = 768
_MAX_ROUNDS = 10_000


def _solve_dense(kernel: LinearKernel | RBFKernel, *problem: object) -> bool:
    """Start with the method that suits the kernel, and hand over to the other whenever one gives up."""
    if isinstance(kernel, LinearKernel) and active_set_steps(*problem):
        return True
    return any(pair_steps(*problem) or active_set_steps(*problem) for _ in range(20))


class Machine:
    """The dual problem of `sklaffect._svm.solver` over some `rows` of a kernel's table, and its current solution.

    Only a working set of coefficients has its Gram matrix formed. A small problem is its own working set.
    """

    def __init__(self, rows: np.ndarray, target: np.ndarray, bound: np.ndarray) -> None:
        self.rows, self.target = rows, target
        self.low, self.high = np.minimum(bound, 0), np.maximum(bound, 0)
        self.coef, self.residual = np.zeros(len(rows)), target.copy()
        self.working = np.arange(len(rows))
        self.gram: np.ndarray | None = None

    @classmethod
    def classifier(cls, rows: np.ndarray, is_positive: np.ndarray, C: float | np.ndarray) -> Self:
        """A soft-margin classifier, with one `C` or one for each row."""
        sign = np.where(is_positive, 1.0, -1.0)
        return cls(rows, sign, sign * C)

    @classmethod
    def regressor(cls, y: np.ndarray, C: float, epsilon: float) -> Self:
        """An epsilon-insensitive regressor on all rows. Each has a coefficient for either side of the tube."""
        sign = np.repeat([1.0, -1.0], len(y))
        return cls(np.tile(np.arange(len(y)), 2), np.tile(y, 2) - sign * epsilon, sign * C)

    def support(self) -> tuple[np.ndarray, np.ndarray]:
        """The support vectors' rows, and their coefficients."""
        used = np.flatnonzero(self.coef)
        return self.rows[used], self.coef[used]

    def intercept(self) -> float:
        """The residual that the free coefficients share, or else the middle of the range that the others allow."""
        slack = 1e-9 * (self.high - self.low)  # rounding can leave a coefficient just short of its bound
        can_rise, can_fall = self.coef < self.high - slack, self.coef > self.low + slack
        if (is_free := can_rise & can_fall).any():
            return float(self.residual[is_free].mean())
        return float(self.residual[can_rise].max() + self.residual[can_fall].min()) / 2

    def change_kernel(self, kernel: LinearKernel | RBFKernel) -> None:
        """Keep the coefficients, as the start for another kernel."""
        self.residual, self.gram = self.target - kernel.times(self.rows, *self.support()), None

    def solve(self, kernel: LinearKernel | RBFKernel, tol: float, working_size: int = WORKING_SIZE) -> None:
        """Go on from the current coefficients to the optimum."""
        if len(self.rows) <= working_size:
            if self.gram is None:
                self.gram = kernel.gram(self.rows)
            converged = _solve_dense(kernel, self.gram, self.residual, self.coef, self.low, self.high, tol)
        else:
            converged = self._solve_in_parts(kernel, tol, working_size)
        if not converged:
            message = "The SVM did not converge. Standardise the features, lower C or raise tol."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)

    def _solve_in_parts(self, kernel: LinearKernel | RBFKernel, tol: float, working_size: int) -> bool:
        gap = self._gap()
        for _ in range(_MAX_ROUNDS):
            if self.gram is None:
                self.working = self._choose_working_set(working_size)
                self.gram = kernel.gram(self.rows[self.working])
            part = self.working
            coef = self.coef[part]
            # Precision within a part is wasted while the rest is far off.
            part_tol = max(tol / 2, gap / 10)
            if not _solve_dense(
                kernel, self.gram, self.residual[part], coef, self.low[part], self.high[part], part_tol
            ):
                return False
            moved = np.flatnonzero(change := coef - self.coef[part])
            self.coef[part] = coef
            self.residual -= kernel.times(self.rows, self.rows[part[moved]], change[moved])
            before, gap = gap, self._gap()
            if gap < tol:
                return True
            if gap > before / 10:
                self.gram = None
        return False

    def _pressures(self) -> tuple[np.ndarray, np.ndarray]:
        """How much each coefficient wants to rise and to fall, and minus infinity where it can't."""
        return (
            np.where(self.coef < self.high, self.residual, -np.inf),
            np.where(self.coef > self.low, -self.residual, -np.inf),
        )

    def _gap(self) -> float:
        rise, fall = self._pressures()
        return float(rise.max() + fall.max())

    def _choose_working_set(self, size: int) -> np.ndarray:
        """The worst offenders in both directions, then the free coefficients, then those nearest to offending."""
        rank = np.full(len(self.rows), float(size))
        for pressure in self._pressures():
            worst = np.argpartition(-pressure, size)[:size]
            worst = worst[np.argsort(-pressure[worst])]
            rank[worst] = np.minimum(rank[worst], np.arange(size))
        is_free = (self.low < self.coef) & (self.coef < self.high)
        rank[is_free] = np.minimum(rank[is_free], size // 8 + rank[is_free] / (2 * size))
        return np.sort(np.argpartition(rank, size)[:size])
