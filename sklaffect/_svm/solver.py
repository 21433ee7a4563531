"""The dual problem of a support vector machine, on a dense Gram matrix.

Minimise `coef @ gram @ coef / 2 - target @ coef`, with `coef.sum() == 0` and `low <= coef <= high`. The solvers keep
`residual = target - gram @ coef` up to date, so either can go on from any feasible point.

Steps on one pair of coefficients (SMO) are quick on a well-conditioned matrix, such as an RBF kernel's, and crawl on
a linear kernel's. An active-set method doesn't mind the conditioning, and needs only a few steps from a near solution.
"""

import numpy as np

from sklaffect._svm.cholesky import append, remove, solve_with_zero_sum
from sklaffect._utils.jit import compiled

_MAGNITUDE = (1 << 63) - 1  # all the bits of a float but its sign


@compiled
def _extremes(residual: np.ndarray, coef: np.ndarray, low: np.ndarray, high: np.ndarray) -> tuple[int, int, float]:
    """The coefficients that most want to rise and to fall, and the gap between them: libsvm's measure of error."""
    i, j, top, bottom = 0, 0, -np.inf, np.inf
    for k in range(len(coef)):
        if residual[k] > top and coef[k] < high[k]:
            i, top = k, residual[k]
        if residual[k] < bottom and coef[k] > low[k]:
            j, bottom = k, residual[k]
    return i, j, top - bottom


@compiled
def _argmax(values: np.ndarray) -> int:
    """`values.argmax()`, on integers that sort as the floats do, since only a search of those is vectorised."""
    bits, top = values.view(np.int64), -_MAGNITUDE - 1
    for k in range(len(bits)):
        top = max(top, bits[k] ^ (bits[k] >> 63 & _MAGNITUDE))
    wanted, first = top ^ (top >> 63 & _MAGNITUDE), len(bits)
    for k in range(len(bits)):
        first = min(first, k if bits[k] == wanted else len(bits))
    return first


@compiled
def pair_steps(
    gram: np.ndarray, residual: np.ndarray, coef: np.ndarray, low: np.ndarray, high: np.ndarray, tol: float
) -> bool:
    """SMO in place for a limited time, with the pairs of Fan, Chen and Lin (2005). Returns whether it met `tol`."""
    n = len(coef)
    diagonal, scores = np.empty(n), np.empty(n)
    for k in range(n):
        diagonal[k] = gram[k, k]
    for _ in range(10 * n):
        for k in range(n):
            scores[k] = residual[k] if coef[k] < high[k] else -np.inf
        i, n_settled = _argmax(scores), 0
        top, own, row_i = scores[i], diagonal[i], gram[i]
        for k in range(n):
            gap = max(top - residual[k], 0.0) * (coef[k] > low[k])
            n_settled += gap < tol
            scores[k] = gap * gap / max(own + diagonal[k] - 2 * row_i[k], 1e-12)
        if n_settled == n:
            return True
        j = _argmax(scores)
        curvature, row_j = max(own + diagonal[j] - 2 * row_i[j], 1e-12), gram[j]
        room_i, room_j = high[i] - coef[i], coef[j] - low[j]
        step = min((residual[i] - residual[j]) / curvature, min(room_i, room_j))
        coef[i] = high[i] if step == room_i else coef[i] + step
        coef[j] = low[j] if step == room_j else coef[j] - step
        for k in range(n):
            residual[k] -= step * (row_i[k] - row_j[k])
    return False


@compiled
def _multiply(gram: np.ndarray, free: np.ndarray, m: int, direction: np.ndarray, out: np.ndarray) -> None:
    """`out = direction[:m] @ gram[free[:m]]`, four rows to a pass."""
    for k in range(len(out)):
        out[k] = 0.0
    for a in range(0, m - 3, 4):
        p, q, r, s = free[a], free[a + 1], free[a + 2], free[a + 3]
        dp, dq, dr, ds = direction[a], direction[a + 1], direction[a + 2], direction[a + 3]
        for k in range(len(out)):
            out[k] += dp * gram[p, k] + dq * gram[q, k] + dr * gram[r, k] + ds * gram[s, k]
    for a in range(m - m % 4, m):
        p, dp = free[a], direction[a]
        for k in range(len(out)):
            out[k] += dp * gram[p, k]


@compiled
def active_set_steps(
    gram: np.ndarray, residual: np.ndarray, coef: np.ndarray, low: np.ndarray, high: np.ndarray, tol: float
) -> bool:
    """Newton steps in place on the free coefficients, fixing or freeing one at a time. Returns whether it met `tol`.

    It gives up where rounding leaves it no way down.
    """
    n = len(coef)
    if _extremes(residual, coef, low, high)[2] < tol:
        return True
    lower, free = np.empty((n, n)), np.empty(n, np.intp)
    direction, scratch, change = np.empty(n), np.empty(n), np.empty(n)
    # A constant in every entry means nothing to steps that sum to zero, and makes the block definite where it can be.
    shift, m = 1e-100, np.intp(0)
    for k in range(n):
        shift += gram[k, k] / n
    for k in range(n):
        if low[k] < coef[k] < high[k]:
            append(lower, free, m, gram, shift, k)
            m += 1

    stalls = 0
    for _ in range(20 * n):
        if m > 1:
            for a in range(m):
                direction[a] = residual[free[a]] - residual[free[0]]
            solve_with_zero_sum(lower, m, direction, scratch)
            _multiply(gram, free, m, direction, change)
            # An exact line search makes the step safe however poor the factor is.
            slope = curvature = 0.0
            for a in range(m):
                slope += direction[a] * (residual[free[a]] - residual[free[0]])
                curvature += direction[a] * change[free[a]]
            if not slope < np.inf:
                return False
            step, blocked = max(slope, 0.0) / max(curvature, 1e-100), -1
            for a in range(m):
                room = high[free[a]] - coef[free[a]] if direction[a] > 0 else coef[free[a]] - low[free[a]]
                if room < step * abs(direction[a]):
                    step, blocked = room / abs(direction[a]), a
            for a in range(m):
                k = free[a]
                bound = high[k] if direction[a] > 0 else low[k]
                coef[k] = bound if a == blocked else min(max(coef[k] + step * direction[a], low[k]), high[k])
            for k in range(n):
                residual[k] -= step * change[k]
            stalls = 0 if step > 0 else stalls + 1
            if blocked >= 0:
                remove(lower, free, m, blocked)
                m -= 1
                continue

        i, j, gap = _extremes(residual, coef, low, high)
        if gap < tol or stalls > 3:
            return gap < tol
        worst = i if m == 0 or residual[i] + residual[j] > 2 * residual[free[0]] else j
        is_new = True
        for a in range(m):
            is_new &= free[a] != worst
        if is_new:
            append(lower, free, m, gram, shift, worst)
            m += 1
    return False
