"""The clock of sequences and ratings: row k is at `k * step` seconds, up to the duration inclusive."""


def count_rows(duration: float, step: float) -> int:
    """How many rows a recording has. A duration that is a whole number of steps but for rounding has its last one."""
    return int(duration / step + 1e-6) + 1
