"""A Cholesky factor that gains and loses one variable at a time.

`lower[:m, :m]` is the factor of `gram[free[:m]][:, free[:m]] + shift`. Loops index whole arrays, since on rows this
short a slice would cost more than the arithmetic.
"""

import numpy as np

from sklaffect._utils.jit import compiled


@compiled
def append(lower: np.ndarray, free: np.ndarray, m: int, gram: np.ndarray, shift: float, new: int) -> None:
    """Make `new` the variable at place `m`."""
    free[m] = new
    pivot = gram[new, new] + shift
    for a in range(m):
        rest = gram[new, free[a]] + shift
        for k in range(a):
            rest -= lower[a, k] * lower[m, k]
        lower[m, a] = rest / lower[a, a]
        pivot -= lower[m, a] * lower[m, a]
    # Where the block is singular, the floor makes solutions point along its flat direction.
    lower[m, m] = np.sqrt(max(pivot, 1e-13 * (gram[new, new] + shift)))


@compiled
def remove(lower: np.ndarray, free: np.ndarray, m: int, gone: int) -> None:
    """Take out the variable at place `gone` of `m`, and make the factor triangular again with Givens rotations."""
    for a in range(gone, m - 1):
        free[a] = free[a + 1]
        for k in range(a + 2):
            lower[a, k] = lower[a + 1, k]
    for k in range(gone, m - 1):
        length = np.sqrt(lower[k, k] * lower[k, k] + lower[k, k + 1] * lower[k, k + 1])
        cos, sin = lower[k, k] / length, lower[k, k + 1] / length
        for a in range(k, m - 1):
            left, right = lower[a, k], lower[a, k + 1]
            lower[a, k], lower[a, k + 1] = cos * left + sin * right, cos * right - sin * left


@compiled
def solve_with_zero_sum(lower: np.ndarray, m: int, x: np.ndarray, ones: np.ndarray) -> None:
    """Replace `x[:m]` by the solution for `x` plus the constant that makes that solution sum to zero."""
    cross = norm = 0.0
    for a in range(m):
        rest, rest_of_one = x[a], 1.0
        for k in range(a):
            rest -= lower[a, k] * x[k]
            rest_of_one -= lower[a, k] * ones[k]
        x[a], ones[a] = rest / lower[a, a], rest_of_one / lower[a, a]
        cross += x[a] * ones[a]
        norm += ones[a] * ones[a]
    for a in range(m):
        x[a] -= cross / norm * ones[a]
    total = 0.0
    for a in range(m - 1, 0, -1):
        x[a] = value = x[a] / lower[a, a]
        total += value
        for k in range(a):
            x[k] -= value * lower[a, k]
    x[0] = -total
