"""Pictures and video as users save them, and the loaders of faces."""

import numpy as np
import pandas as pd
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from photos import write_video
from PIL import Image

from sklaffect.datasets import load_fer2013, load_folder, load_jaffe, load_table
from sklaffect.exceptions import ImageError
from sklaffect.features import ImagePixels
from sklaffect.io import load_image, read_frames

GREY = np.random.default_rng(0).integers(0, 256, (20, 30), np.uint8)


@given(arrays(np.uint8, st.tuples(st.integers(5, 12), st.integers(5, 12))))
def test_every_form_gives_the_same_pixels(tmp_path_factory, grey):
    folder, picture, deep = tmp_path_factory.mktemp("forms"), Image.fromarray(grey), grey.astype(np.uint16) * 257
    rgb = np.dstack([grey] * 3)
    forms = [picture.convert(mode) for mode in ("L", "LA", "RGB", "RGBA", "P", "CMYK")] + [Image.fromarray(deep)]
    for number, (form, kind) in enumerate([*((form, "TIFF") for form in forms), (forms[4], "PNG"), (forms[6], "PNG")]):
        form.save(path := folder / f"é {number}.JPG", kind)
        forms.append(path if number % 2 else str(path))
    forms += [
        grey,
        deep,
        grey / 255,
        grey.astype(int),
        grey[..., None],
        rgb,
        rgb.transpose(2, 0, 1),
        np.asarray(forms[3]),
    ]
    for form in forms:
        np.testing.assert_array_equal(load_image(form), rgb / np.float32(255))
    np.testing.assert_array_equal(ImagePixels(grey.shape).transform(forms), [grey[None] / np.float32(255)] * len(forms))


def test_colour_transparency_and_size():
    red, clear = np.full((9, 9, 3), (255, 0, 0), np.uint8), np.zeros((9, 9, 4), np.uint8)
    np.testing.assert_allclose(ImagePixels(4).transform([red, clear]).mean(axis=(1, 2, 3)), [0.299, 1], atol=2e-3)
    colour = ImagePixels((4, 6), grey=False).transform(pd.DataFrame({"image": [red], "label": ["a"]}))
    assert colour.shape == (1, 3, 4, 6) and colour.mean(axis=(0, 2, 3)).tolist() == [1, 0, 0]


@pytest.mark.parametrize(("orientation", "turns"), [(3, 2), (6, 1), (8, 3)])
@pytest.mark.parametrize("name", ["photo.png", "photo.tiff"])
def test_a_phone_photo_is_upright(orientation, turns, name, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(np.rot90(GREY, turns)).save(tmp_path / name, exif=exif)
    with Image.open(tmp_path / name) as opened:
        for form in (tmp_path / name, opened):
            np.testing.assert_array_equal(load_image(form), load_image(GREY))


def test_bad_pictures_are_reported_together(tmp_path, monkeypatch):
    Image.fromarray(GREY).save(tmp_path / "whole.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "whole.png").read_bytes()[:200])
    (tmp_path / "empty.jpg").touch()
    bad = [
        *(tmp_path / name for name in ("cut.png", "empty.jpg", "gone.jpg")),
        GREY * 1.0,
        GREY * np.nan,
        GREY[0],
        None,
    ]
    with pytest.raises(ImageError, match=r"(?s)7 pictures.*cut.png.*damaged.*gone.jpg.*X\[4\].*floats in 0..1"):
        ImagePixels().transform([GREY, *bad])
    for bare in (tmp_path / "whole.png", GREY, np.dstack([GREY] * 3), Image.fromarray(GREY)):
        with pytest.raises(ValueError, match=r"\[picture\]"):
            ImagePixels().transform(bare)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    with pytest.raises(ImageError, match="Shrink it"):
        load_image(tmp_path / "whole.png")


@pytest.mark.parametrize(("name", "turns"), [("a.mp4", 0), ("a.mkv", 0), ("a.mov", 1)])
def test_a_video_is_sampled_on_time_and_upright(name, turns, tmp_path):
    frames = [np.pad(np.full((16, 64, 3), 60 + 5 * k, np.uint8), [(0, 16), (0, 0), (0, 0)]) for k in range(30)]
    write_video(tmp_path / name, frames, 30, turns)
    times, found = zip(*read_frames(tmp_path / name, 0.2), strict=True)
    np.testing.assert_allclose(times, np.arange(5) * 0.2, atol=1e-3)
    assert np.abs(np.array(found, float) - frames[::6]).mean() < 3
    with pytest.raises(ImageError, match="limit"):
        next(read_frames(tmp_path / name, max_duration=0.5))


def test_folders_and_tables_of_pictures(faces, faces_folder, speech, tmp_path):
    for corpus in (load_folder(faces_folder, groups="^[^_]+"), load_table(faces_folder / "table.csv")):
        assert sorted(zip(corpus.target, corpus.groups, strict=True)) == sorted(
            zip(faces.target, faces.groups, strict=True)
        )
        assert corpus.frame["image"].tolist() == corpus.data.tolist()
    (tmp_path / "sad").mkdir()
    for name in ("a.png", "b.png"):
        Image.fromarray(GREY).save(tmp_path / "sad" / name)
    (tmp_path / "sad/live.mov").touch()
    assert len(load_folder(tmp_path).data) == 2
    soundfile.write(tmp_path / "sad/a.wav", speech, 16000)
    assert "audio" in load_folder(tmp_path).frame and "image" in load_folder(tmp_path, media="image").frame
    (table := tmp_path / "both.csv").write_text("still,sound,label\nsad/a.png,sad/a.wav,sad\n")
    assert [load_table(table, **how).data[0][-3:] for how in ({}, {"media": "image"}, {"image": "Still"})] == [
        "wav",
        "png",
        "png",
    ]


def test_each_copy_of_fer2013(tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (3, 48, 48), np.uint8)
    labels, splits = ["surprise", "neutral", "angry"], ["Training", "PublicTest", "PrivateTest"]
    rows = list(zip((5, 6, 0), (" ".join(map(str, face.ravel())) for face in pixels), splits, strict=True))
    text = "emotion,pixels,Usage\n" + "".join(f"{a},{b},{c}\n" for a, b, c in rows)
    (tmp_path / "fer2013.csv").write_text(text)
    (tmp_path / "icml.csv").write_text("emotion, Usage, pixels\r\n" + "".join(f'{a},{c},"{b}"\r\n' for a, b, c in rows))
    for face, label, split, part in zip(pixels, labels, splits, "abc", strict=True):
        (folder := tmp_path / "copy" / part / label).mkdir(parents=True)
        Image.fromarray(face).save(folder / f"{split}_1.png")
    for name in (".", "icml.csv", "copy"):
        corpus = load_fer2013(tmp_path / name)
        np.testing.assert_array_equal(ImagePixels().transform(corpus.data)[:, 0], pixels / np.float32(255))
        assert (corpus.target.tolist(), corpus.frame["split"].tolist()) == (labels, splits)
        assert np.ravel(corpus.cv).tolist() == [0, 2]
    first = rows[0][1]
    for old, new in (
        (first, f"{first} 1"),
        (first, first[:-4]),
        (first, f"9{first}0"),
        (first, f"-{first}"),
        ("\n5,", "\n7,"),
    ):
        (tmp_path / "fer2013.csv").write_text(text.replace(old, new))
        with pytest.raises(ValueError, match="rows 2"):
            load_fer2013(tmp_path)


def test_jaffe(tmp_path):
    for name in ("ZZ.HA2.301.tiff", "YY.SU1.7.tiff"):
        Image.fromarray(GREY).save(tmp_path / name)
    (tmp_path / "README").touch()
    corpus = load_jaffe(tmp_path)
    assert (corpus.target.tolist(), corpus.groups.tolist()) == (["surprise", "happy"], ["YY", "ZZ"])
