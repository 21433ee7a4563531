"""Choosing the rows that early stopping watches."""

from typing import Any

import numpy as np
import pandas as pd

from sklaffect._utils.messages import listing


def hold_out(strata: np.ndarray, groups: Any, fraction: float, seed: int, fewest: int = 8) -> np.ndarray:
    """A mask of about `fraction` of the rows: whole groups where there are any, and else a share of each stratum.

    Training keeps at least half of every stratum. The mask is empty where under `fewest` rows could be spared.
    """
    n, random = len(strata), np.random.default_rng(seed)
    units = np.arange(n) if groups is None else _number(groups, n)
    sizes, counts = np.bincount(units), np.bincount(strata)
    if len(sizes) == n:
        shuffled = random.permutation(n)
        place = pd.Series(strata[shuffled]).groupby(strata[shuffled]).cumcount().to_numpy()
        is_held = np.empty(n, bool)
        is_held[shuffled] = place < np.minimum(np.round(fraction * counts), counts // 2)[strata[shuffled]]
    else:
        shares = np.bincount(units * len(counts) + strata, minlength=len(sizes) * len(counts)).reshape(len(sizes), -1)
        held = np.zeros_like(counts)
        chosen: list[int] = []
        for unit in random.permutation(len(sizes)):
            # A group is taken if that brings the strata closer to their shares, and the first whatever its size.
            closer = (
                np.square(held + shares[unit] - fraction * counts).sum() < np.square(held - fraction * counts).sum()
            )
            if (closer or not chosen) and (2 * (held + shares[unit]) <= counts).all():
                held += shares[unit]
                chosen.append(unit)
        is_held = np.isin(units, chosen)
    return is_held & (is_held.sum() >= fewest)


def _number(groups: Any, n: int) -> np.ndarray:
    if np.shape(groups) != (n,):
        raise ValueError(f"groups must hold one speaker for each of the {n} rows, and it is {groups!r:.100}.")
    units = pd.factorize(np.asarray(groups, object))[0]
    if (missing := np.flatnonzero(units < 0)).size:
        raise ValueError(f"groups has no speaker in rows {listing(missing)}. Give each row a speaker.")
    return units
