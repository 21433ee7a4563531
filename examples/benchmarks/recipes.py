"""Each recipe's time and memory, through Python and through the commands. Usage: recipes.py [RECIPE ...]

The corpora are synthetic files: a small one, and ten times as many different recordings or faces. Networks train for 2
epochs, so the times show overheads and growth, and not what training to the end takes. No cache is on.
"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from harness import command, measure

_PYTHON = """
import sys, time, sklaffect
from sklaffect.recipes import make_recipe
recipe, table, settings = sys.argv[1], sys.argv[2], eval(sys.argv[3])
corpus = getattr(sklaffect.datasets, "load_traces" if "continuous" in recipe else "load_table")(table)
model = make_recipe(recipe, **settings).fit(corpus.data, corpus.target)
for X in (corpus.data[:1], corpus.data):
    start = time.perf_counter()
    model.predict(X)
    print(time.perf_counter() - start)
"""


def write_corpus(recipe, folder, scale):
    import numpy as np
    import pandas as pd
    import soundfile
    from PIL import Image

    from sklaffect import datasets

    if recipe == "face":
        corpus = datasets.make_faces(8 * scale, random_state=0)
    elif "continuous" in recipe:
        corpus = datasets.make_continuous_emotion(n_speakers=2 * scale, duration=30, random_state=0)
    elif "few-shot" in recipe:
        corpus = datasets.make_spoken_words(n_words=10 * scale, random_state=0)
    else:
        corpus = datasets.make_emotional_speech(n_speakers=3 * scale, n_repeats=4, random_state=0)
    folder.mkdir()
    table = pd.DataFrame({"speaker": corpus.groups})
    table["path"] = [f"{row}.{'png' if recipe == 'face' else 'wav'}" for row in table.index]
    for name, item in zip(table["path"], corpus.data, strict=True):
        Image.fromarray(item).save(folder / name) if recipe == "face" else soundfile.write(folder / name, item, 16000)
    if "continuous" in recipe:
        table["ratings"] = table["path"] + ".csv"
        for name, trace in zip(table["ratings"], corpus.target, strict=True):
            pd.DataFrame(trace, pd.Index(np.arange(len(trace)) / 25, name="time"), corpus.target_names).to_csv(
                folder / name
            )
    else:
        table["label"] = corpus.target
    table.to_csv(folder / "table.csv", index=False)
    return len(table), folder / "table.csv", folder / table["path"][0]


def short_settings(recipe):
    from sklaffect.recipes import make_recipe

    values = {"max_epochs": 2, "cache_size": 0}
    return {name: values[key] for name in make_recipe(recipe).get_params() if (key := name.split("__")[-1]) in values}


def run(recipe, scratch):
    settings = measure(partial(partial, short_settings, recipe), 1)[2]  # a child's peak starts from its parent's
    options = ["--recipe", recipe, *(f"--set={name}={value}" for name, value in settings.items())]
    for scale in (1, 10):
        n, table, one = measure(partial(partial, write_corpus, recipe, scratch / f"{recipe}-{scale}", scale), 1)[2]
        lines = {
            "train": ["train", table, "-o", scratch / "model", *options],
            "predict": ["predict", scratch / "model", table],
        }
        lines |= {"predict one": ["predict", scratch / "model", one]} if scale == 1 else {}
        cells = []
        for name, line in lines.items():
            seconds, peak, _ = measure(partial(command, "-m", "sklaffect", *line), 1)
            cells.append(f"{name} {seconds:.1f} s, {peak:.0f} MB")
        line = [sys.executable, "-c", _PYTHON, recipe, table, repr(settings)]
        alone, together = map(float, subprocess.run(line, capture_output=True, check=True).stdout.split())
        print(
            f"{recipe:<22}{n:5} files",
            *cells,
            f"Python: one {1000 * alone:.0f} ms, all {together:.2f} s",
            sep=" | ",
            flush=True,
        )


if __name__ == "__main__":
    from sklaffect import plugins

    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or plugins.available("recipes"):
            run(name, Path(folder))
