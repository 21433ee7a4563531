"""The predict command's work, for photos and video."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import numpy as np

from sklaffect._utils.estimators import parts
from sklaffect._utils.files import atomic_write
from sklaffect._utils.messages import check_choice
from sklaffect._utils.progress import progress
from sklaffect.cli._labels import Row, label_rows
from sklaffect.cli._outputs import check_output, write_table
from sklaffect.display import annotate_faces
from sklaffect.io import is_video, read_frames
from sklaffect.io._images import read_picture
from sklaffect.io._video import FRAME_STEP
from sklaffect.preprocessing import FaceCropper

_EDGES = ("left", "top", "right", "bottom")
_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}
_UNREADABLE = "unreadable"


def _faces(cropper: FaceCropper | None, image: Any) -> list[tuple[Any, Any]]:
    """A model that crops no faces gets the whole picture."""
    if cropper is not None:
        return cropper.find_faces(image)
    picture = read_picture(image)
    return [((0, 0, *picture.size), picture)]


def _rows(path: str, cropper: FaceCropper | None, step: float) -> Iterator[Row]:
    blank = {"path": path, "time": "", "face": "", **dict.fromkeys(_EDGES, "")}
    try:
        moves = is_video(path)
        frames: Any = read_frames(path, step) if moves else [("", path)]
        for time, image in progress(frames, total=None, label=Path(path).name, unit="frame", show=moves):
            faces = _faces(cropper, image)
            for number, (box, crop) in enumerate(faces):
                yield Row(blank | {"time": time, "face": number, **dict(zip(_EDGES, box, strict=True))}, crop)
            if not faces:
                yield Row(blank | {"time": time}, None, "no face")
    except ValueError as error:
        click.echo(f"Warning: {path}: {str(error).removeprefix(f'{path}: ')}", err=True)
        yield Row(blank, None, _UNREADABLE)


def predict_faces(
    model: Any, paths: list[str], step: float | None, output: Path | None, plot: Path | None, inputs: list[Path]
) -> None:
    """Write a row for each face. A file that can't be read gets a row that says so, and stops nothing."""
    if plot is not None:
        if len(paths) != 1 or is_video(paths[0]):
            raise ValueError("--plot draws on one photo. Give one, or leave it out.")
        check_choice("kind of picture", plot.suffix.lower(), _FORMATS)
        check_output(plot, [*inputs, *paths], is_table=False)
    cropper = next((part for part in parts(model).values() if isinstance(part, FaceCropper)), None)
    if cropper is not None:
        cropper._check_params()
    files = progress(paths, total=len(paths), label="Files", unit="file", show=len(paths) > 1)
    rows = (row for path in files for row in _rows(path, cropper, step or FRAME_STEP))
    table, numbers = label_rows(model, rows, 1 if cropper is None else 256)
    if (table["note"] == _UNREADABLE).all():
        raise ValueError("None of the files is a picture or a video that can be read.")
    write_table(table, numbers, output)
    if plot is not None:
        is_face = (table["note"] == "").to_numpy()
        labels = table["predicted"][is_face].tolist()
        if numbers is not None:
            labels = [f"{one} {p:.0%}" for one, p in zip(labels, np.max(numbers[is_face], axis=1), strict=True)]
        with atomic_write(plot) as file:
            boxes = table.loc[is_face, list(_EDGES)].to_numpy().tolist()
            annotate_faces(paths[0], boxes, labels).save(file, _FORMATS[plot.suffix.lower()])
