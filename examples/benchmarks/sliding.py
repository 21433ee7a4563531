"""Sliding IS09 against whole-file IS09, and predicting long recordings. Usage: sliding.py FOLDER_AT_16_KHZ"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import soundfile
from harness import compare, inputs, use_one_core


def extract(name, folder, form):
    from sklaffect import plugins

    clips, extractor = inputs(folder, form), plugins.get("features", name)()
    extractor.transform([np.zeros(1000)])
    return lambda: len(extractor.transform(clips))


def predict(path):
    from sklaffect.datasets import make_continuous_emotion
    from sklaffect.recipes import make_recipe

    corpus, model = make_continuous_emotion(3, 10, random_state=0), make_recipe("emotion-continuous")
    model.fit(corpus.data, corpus.target)
    return lambda: len(model.predict([path])[0])


if __name__ == "__main__":
    use_one_core()
    for form in ("one hour in one array", "arrays", "files"):
        compare(f"From {form}", {name: partial(extract, name, sys.argv[1], form) for name in ("is09", "sliding-is09")})
    with tempfile.TemporaryDirectory() as folder:
        speech = soundfile.read(inputs(sys.argv[1], "files")[0], dtype="int16")[0]
        paths = {f"{minutes} minutes": (Path(folder, f"{minutes}.wav"), minutes) for minutes in (15, 30, 60)}
        for path, minutes in paths.values():
            soundfile.write(path, np.resize(speech, minutes * 60 * 16000), 16000)
        compare(
            "emotion-continuous, from one WAV file", {name: partial(predict, one) for name, (one, _) in paths.items()}
        )
