"""`sklaffect evaluate` against the usual script, as whole processes. Usage: evaluate_command.py EMODB_FOLDER"""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path

from harness import command, compare

if __name__ == "__main__":
    contenders = {
        "sklaffect evaluate": partial(command, "-m", "sklaffect", "evaluate", sys.argv[1], "--dataset", "emodb"),
        "openSMILE and SVC": partial(command, Path(__file__).with_name("plain_opensmile_svm.py"), sys.argv[1]),
    }
    with tempfile.TemporaryDirectory() as os.environ["NUMBA_CACHE_DIR"]:
        compare("The first run after installation, which compiles", contenders, 1)
        for output in compare("Later runs", contenders, 5):
            print("  UAR", output.split("UAR")[1].split()[0])
