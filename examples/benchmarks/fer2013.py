"""Reading FER2013's table, against pandas and str.split. Usage: fer2013.py FER2013_CSV"""

import sys
import zlib
from functools import partial

from harness import compare


def ours(path):
    from sklaffect.datasets import load_fer2013

    return lambda: zlib.crc32(load_fer2013(path).data)


def usual(path):
    import numpy as np
    import pandas as pd

    return lambda: zlib.crc32(np.array([np.array(row.split(), np.uint8) for row in pd.read_csv(path)["pixels"]]))


if __name__ == "__main__":
    contenders = {"sklaffect": partial(ours, sys.argv[1]), "pandas and str.split": partial(usual, sys.argv[1])}
    found, expected = compare("FER2013", contenders, repeats=2)
    assert found == expected
