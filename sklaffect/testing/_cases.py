"""Synthetic inputs for each kind of estimator: a usual one, its other forms, and degenerate ones."""

import wave
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from PIL import Image
from sklearn.datasets import make_blobs

from sklaffect.datasets import make_emotional_speech, make_faces
from sklaffect.io import object_array


class Case(NamedTuple):
    """`X` and `y` to fit on. Each of `forms` means the same as `X`, and each of `invalid` must be refused."""

    X: Any
    y: np.ndarray
    forms: dict[str, Any]
    degenerate: dict[str, Any]
    invalid: dict[str, Any]


def _write_wav(path: Path, samples: np.ndarray) -> Path:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes(samples.tobytes())
    return path


def audio_case(folder: Path, *, with_speakers: bool) -> Case:
    """Recordings of unequal lengths, some of which are written to `folder`."""
    corpus = make_emotional_speech(n_speakers=2, n_repeats=3, random_state=0)
    whole = [np.round(waveform * 2**15).astype(np.int16) for waveform in corpus.data]
    clips = [samples / np.float32(2**15) for samples in whole]
    paths = [_write_wav(folder / f"clip {number} é.wav", samples) for number, samples in enumerate(whole)]
    (folder / "text.wav").write_text("not audio")

    def as_input(items: list[Any]) -> Any:
        speakers = corpus.groups[: len(items)]
        return pd.DataFrame({"audio": object_array(items), "speaker": speakers}) if with_speakers else items

    items: dict[str, list[Any]] = {
        "Paths": paths,
        "names of files": [str(path) for path in paths],
        "int16": whole,
        "int32": [samples.astype(np.int32) << 16 for samples in whole],
        "float64": [clip.astype(np.float64) for clip in clips],
        "(waveform, rate)": [(clip, 16000) for clip in clips],
        "(samples, 2)": [np.column_stack([clip, clip]) for clip in clips],
        "(1, samples)": [clip[None] for clip in clips],
    }
    forms = {name: as_input(form) for name, form in items.items()}
    if not with_speakers:
        series = pd.Series(object_array(clips), index=np.arange(len(clips))[::-1])
        forms |= {"an object array": object_array(clips), "a Series": series, "a frame": series.to_frame("audio")}
    degenerate = {
        "digital silence": np.zeros(16000),
        "a constant": np.full(16000, 0.5),
        "clipping": np.clip(clips[0] * 1000, -1, 1),
        "a click": np.eye(1, 16000, 8000)[0],
        "ten samples": clips[0][4000:4010],
        "25 ms": clips[0][4000:4400],
    }
    invalid = {
        "no samples": np.zeros(0),
        "NaN samples": np.full(16000, np.nan),
        "a missing file": folder / "missing.wav",
        "a file that isn't audio": folder / "text.wav",
    }
    return Case(
        as_input(clips),
        corpus.target,
        forms,
        {name: as_input([clip]) for name, clip in degenerate.items()},
        {name: as_input([clip]) for name, clip in invalid.items()} | {"a bare path": str(paths[0])},
    )


def image_case(folder: Path) -> Case:
    """Small pictures of unequal sizes, some of which are written to `folder`."""
    corpus = make_faces(2, 2, random_state=0)
    X = [face[: 48 - number] for number, face in enumerate(corpus.data)]
    paths = [folder / f"face {number} é.png" for number in range(len(X))]
    for path, face in zip(paths, X, strict=True):
        Image.fromarray(face).save(path)
    (folder / "text.png").write_text("not a picture")
    forms = {
        "Paths": paths,
        "PIL images": [Image.fromarray(face).convert("RGBA") for face in X],
        "floats": [face / 255 for face in X],
        "RGB": [np.dstack([face] * 3) for face in X],
        "a frame": pd.DataFrame({"image": object_array(X), "label": corpus.target}),
    }
    invalid = {
        "NaN": [X[0] * np.nan],
        "a missing file": [folder / "missing.png"],
        "a file that isn't a picture": [folder / "text.png"],
        "a bare path": str(paths[0]),
    }
    return Case(X, corpus.target, forms, {"black": [X[0] * 0], "one pixel": [X[0][:1, :1]]}, invalid)


def pixel_case() -> Case:
    """What `ImagePixels` gives."""
    corpus = make_faces(2, 2, random_state=0)
    X = corpus.data[:, None, ::2, ::2] / np.float32(255)
    forms = {"float64": X.astype(np.float64), "lists": X.tolist(), "Fortran order": np.asfortranarray(X)}
    invalid = {"another size": X[..., 1:], "NaN": X * np.nan, "pixels up to 255": X * 255, "paths": ["a.png"]}
    return Case(X, corpus.target, forms, {"black": X * 0}, invalid)


def table_case(*, is_regression: bool) -> Case:
    """A small table of features, with labels as text or a continuous target."""
    X, clusters = make_blobs(60, 6, centers=3, random_state=0)
    X = ((X - X.mean(axis=0)) / X.std(axis=0)).astype(np.float32)
    y = X[:, 0] - 2 * X[:, 1] + 5.0 if is_regression else np.array(["calm", "sad", "tense"])[clusters]
    forms = {
        "float64": X.astype(np.float64),
        "lists": X.tolist(),
        "Fortran order": np.asfortranarray(X),
        "a frame": pd.DataFrame(X, index=np.arange(len(X))[::-1]),
    }
    return Case(X, y, forms, {"zeros": np.zeros_like(X), "huge values": 1e6 * X}, {"too few features": X[:, 1:]})


def sequence_case() -> Case:
    """Sequences of 1 to 300 frames, whose label is their features' mean."""
    random, classes = np.random.default_rng(0), np.arange(24) % 3
    lengths = [30, 1, *random.integers(5, 60, 21), 300]
    X = object_array(
        (random.normal(size=(n, 6)) + label).astype(np.float32) for n, label in zip(lengths, classes, strict=True)
    )
    forms = {
        "float64": [sequence.astype(np.float64) for sequence in X],
        "lists": [sequence.tolist() for sequence in X],
        "Fortran order": [np.asfortranarray(sequence) for sequence in X],
        "a Series": pd.Series(X, index=np.arange(len(X))[::-1]),
    }
    degenerate = {"a 3-D array of zeros": np.zeros((2, 9, 6)), "huge values": [1e6 * X[0]]}
    invalid = {
        "too few features": [X[0][:, 1:]],
        "no frames": [X[0][:0]],
        "NaN": [X[0] * np.nan],
        "one bare sequence": X[0],
        "paths": ["a.wav"],
    }
    return Case(X, np.array(["calm", "sad", "tense"])[classes], forms, degenerate, invalid)


def with_traces(case: Case, lengths: Iterable[int]) -> Case:
    """`case` with a trace of two dimensions for each row, which has a gap."""
    traces = object_array(np.sin(np.arange(length)[:, None] / [5, 11] + row) for row, length in enumerate(lengths))
    traces[0][2:4, 0] = np.nan
    return case._replace(y=traces)
