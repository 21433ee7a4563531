"""Timing contenders in the same run, each in a process of its own so that its peak memory is its own."""

import multiprocessing
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_MAXRSS_PER_MB = 2**20 if sys.platform == "darwin" else 2**10


def use_one_core() -> None:
    """Hold the contenders that start from now on to one thread."""
    os.environ.update(dict.fromkeys(THREAD_SETTINGS, "1"))


def _measure(prepare: Callable, repeats: int) -> tuple[float, float, object]:
    work, times = prepare(), []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    if "joblib" in sys.modules:  # or this process would wait for its idle workers
        sys.modules["joblib"].externals.loky.get_reusable_executor(reuse=True).shutdown()
    peak = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return min(times), peak / _MAXRSS_PER_MB, result


def measure(prepare: Callable, repeats: int) -> tuple[float, float, object]:
    """The best time, the peak memory in MB and the result of the work that `prepare` returns."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measure, prepare, repeats).result()


def compare(title: str, contenders: dict[str, Callable], repeats: int = 3) -> list:
    """Print each contender's best time, peak memory and time over the first one's, and return their results.

    A contender prepares its inputs, and returns the work to be timed.
    """
    print(f"\n{title}")
    rows = []
    for name, prepare in contenders.items():
        rows.append(measure(prepare, repeats))
        seconds, peak, _ = rows[-1]
        print(f"  {name:<34}{seconds:9.3f} s{peak:8.0f} MB{seconds / rows[0][0]:8.1f} x", flush=True)
    return [result for *_, result in rows]


def inputs(folder: str, form: str) -> list:
    """A folder's 16 kHz recordings as "files", as "arrays", or else repeated into one array of an hour."""
    import numpy as np
    import soundfile

    paths = [str(path) for path in sorted(Path(folder).rglob("*.*")) if path.suffix in (".wav", ".flac", ".opus")]
    if form == "files":
        return paths
    waveforms = [soundfile.read(path, dtype="float32")[0] for path in paths]
    return waveforms if form == "arrays" else [np.resize(np.concatenate(waveforms), 3600 * 16000)]


def command(*arguments: object) -> Callable[[], str]:
    """The work of running Python with `arguments`, as a whole process."""
    line = [sys.executable, *map(str, arguments)]
    return lambda: subprocess.run(line, capture_output=True, text=True, check=True).stdout
