"""Arrays that lie on disk, for sequences that would not fit in memory."""

import os
from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from sklaffect._utils.files import StrPath

MOST_IN_MEMORY = 1 << 30  # bytes

# Each folder's live maps. Their files have no names, and go when the maps do.
_maps: WeakValueDictionary[tuple[str, int], np.memmap] = WeakValueDictionary()


def spilled(results: Iterable[Any], folder: StrPath) -> Iterator[Any]:
    """`results` in order. Once they pass `MOST_IN_MEMORY`, float32 sequences become views of one file in `folder`."""
    kept: list[Any] = []
    places, n_bytes = {}, 0
    with TemporaryFile(dir=folder) as file:
        for result in results:
            is_sequence = isinstance(result, np.ndarray) and result.ndim == 2 and result.dtype == np.float32
            if is_sequence and (n_bytes := n_bytes + result.nbytes) > MOST_IN_MEMORY:
                places[len(kept)] = file.tell() // 4, result.shape
                file.write(np.ascontiguousarray(result).data)
                result = None
            kept.append(result)
        if places:
            file.flush()
            values = np.memmap(file, np.float32, "r+")
            _maps[os.fspath(folder), id(values)] = values
            for row, (start, shape) in places.items():
                kept[row] = np.asarray(values)[start : start + shape[0] * shape[1]].reshape(shape)
    yield from kept


def empty_beside(sequences: Iterable[np.ndarray], shape: tuple[int, int]) -> np.ndarray:
    """A float32 array. It lies on disk if it is large and any of `sequences` does."""
    if 4 * shape[0] * shape[1] > MOST_IN_MEMORY:
        for (folder, _), values in list(_maps.items()):
            if any(np.may_share_memory(values, sequence) for sequence in sequences):
                with TemporaryFile(dir=folder) as file:
                    return np.asarray(np.memmap(file, np.float32, "w+", shape=shape))
    return np.empty(shape, np.float32)
