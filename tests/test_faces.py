import io
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from photos import portrait, two_portraits, write_video
from PIL import Image

import sklaffect
from sklaffect.callbacks import DecayingPenalty
from sklaffect.cli import main
from sklaffect.exceptions import ImageError, MissingExtraError, NoFaceWarning
from sklaffect.features import ImagePixels
from sklaffect.models import MLPClassifier, MultiscaleCNNBiLSTMClassifier
from sklaffect.nn import MultiscaleCNNBiLSTM
from sklaffect.preprocessing import FaceCropper, ImageJitter, _detector
from sklaffect.recipes import make_recipe

BLANK = np.full((120, 150), 128, np.uint8)


@pytest.fixture(scope="module")
def model_file(faces, tmp_path_factory):
    model = make_recipe("face", multiscalecnnbilstmclassifier__max_epochs=3).fit(faces.data[:32], faces.target[:32])
    sklaffect.save(model, path := tmp_path_factory.mktemp("face") / "face.skops")
    return path


@pytest.mark.parametrize("params", [{}, {"bilstm": False, "penalty": False}, {"cnn": False, "max_epochs": 25}])
def test_each_branch_learns(faces, params):
    X, train = ImagePixels(24).transform(faces.data), faces.groups < "p06"
    model = MultiscaleCNNBiLSTMClassifier(max_epochs=8, batch_size=16, augment=ImageJitter(), random_state=0)
    assert model.set_params(**params).fit(X[train], faces.target[train]).score(X[~train], faces.target[~train]) > 0.6
    assert ("penalty" in model.history[0]) == params.get("penalty", True)
    np.testing.assert_allclose(model.predict_proba(X[:4]), model.predict_proba(X[:4, ..., ::-1]), atol=1e-5)


def test_the_papers_shapes():
    network = make_recipe("face", paper=True)[-1]
    names = ("width", "kernel_sizes", "depths", "pool_first")
    with torch.device("meta"):
        module = MultiscaleCNNBiLSTM((1, 48, 48), 7, **{name: getattr(network, name) for name in names})
        assert module.cnn(x := torch.zeros(2, 1, 48, 48)).shape == (2, 896, 6, 6)
        assert module.join(x).shape == (2, 6, 6, 916)
    assert (module.bilstm.hidden_size, module.head[1].out_features, network.penalty) == (360, 625, True)


def test_a_stage_is_the_papers_in_another_order():
    stage = MultiscaleCNNBiLSTM((3, 8, 8), 2, width=0.25).cnn[0]
    stage.norm.weight.data.uniform_(-1, 1)
    x = torch.randn(4, 3, 8, 8)
    new = stage.norm(torch.cat([convolution(x) for convolution in stage.convolutions], 1)).relu()
    torch.testing.assert_close(stage(x), torch.max_pool2d(torch.cat([new, x], 1), 2), atol=1e-5, rtol=1e-5)


def test_the_penalty_follows_the_formula_and_shrinks_the_weights():
    X, y = np.random.default_rng(0).normal(size=(40, 5)), np.arange(40) % 2
    shared = {"dropout": 0, "early_stopping": False, "batch_size": -1, "random_state": 0}
    step = {"optimizer": torch.optim.SGD, "max_epochs": 1, **shared}
    start, plain, penalised = (
        list(MLPClassifier(8, lr=lr, callbacks=callbacks, **step).fit(X, y).module_.parameters())
        for lr, callbacks in ((1e-30, None), (1, None), (1, [DecayingPenalty()]))
    )
    (sum(one.abs().sum() + one.square().sum() for one in start if one.ndim > 1) / 40).backward()
    for first, without, found in zip(start, plain, penalised, strict=True):
        torch.testing.assert_close(found, without - (0 if first.grad is None else first.grad))
    models = [MLPClassifier(callbacks=one, max_epochs=70, **shared).fit(X, y) for one in (None, [DecayingPenalty()])]
    assert models[1].history[27, "penalty"] == pytest.approx(0.022, abs=2e-4)
    sizes = [next(model.module_.parameters()).abs().mean() for model in models]
    assert sizes[1] < 0.9 * sizes[0]


def test_the_face_networks_own_penalty_shrinks_it(faces):
    X = ImagePixels(16).transform(faces.data[:32])
    models = (MultiscaleCNNBiLSTMClassifier(penalty=one, max_epochs=6, random_state=0) for one in (False, True))
    sizes = [model.fit(X, faces.target[:32]).module_.head[1].weight.abs().mean() for model in models]
    assert sizes[1] < 0.8 * sizes[0]


def test_jitter_moves_each_picture_within_its_bounds():
    torch.manual_seed(0)
    x, still = torch.zeros(200, 1, 40, 60), {"rotation": 0, "zoom": 0, "shift": 0, "mirror": False}
    x[..., 19:21, 44:46] = 1  # 15 pixels right of the middle

    def places(**changes):
        moved = ImageJitter(**still | changes)(x)[:, 0]
        return [
            ((moved.sum(axis) * (torch.arange(n) + 0.5 - n / 2)).sum(1) / moved.sum((1, 2)))
            for axis, n in ((2, 40), (1, 60))
        ]

    torch.testing.assert_close(ImageJitter(**still)(x), x, atol=1e-4, rtol=0)
    assert 70 < (places(mirror=True)[1] < -14.9).sum() < 130
    assert 5.5 < (places(shift=0.1)[1] - 15).abs().max() <= 6.01
    down, across = places(rotation=30)
    assert 7 < down.abs().max() < 7.6 and (down.hypot(across) - 15).abs().max() < 0.2
    assert 70 < (ImageJitter(**still, erase=0.5)(torch.ones_like(x)) == 0).flatten(1).any(1).sum() < 130


def test_the_largest_face_is_cropped_and_rows_stay_aligned():
    cropper = FaceCropper()
    (large, crop), (small, _) = cropper.find_faces(two_portraits())
    for box, (x, y, side) in ((large, (312, 132, 172)), (small, (92, 141, 115))):  # from hairline to chin
        np.testing.assert_allclose(
            [np.mean(box[::2]), np.mean(box[1::2]), box[2] - box[0]], [x, y, side], atol=side / 10
        )
    with pytest.warns(NoFaceWarning, match="1 of 3 pictures, in rows 1"):
        crops = cropper.set_params(n_jobs=2).transform([two_portraits(), BLANK, BLANK[:48, :48]])
    assert (crops[0] == crop).all() and [one.shape for one in crops] == [(96, 96, 3), (96, 96, 3), (48, 48, 3)]
    with pytest.raises(ImageError, match=r"X\[1\]: no face"):
        FaceCropper(missing="error").transform([portrait(), BLANK])


@given(st.integers(-90, 140), st.integers(-90, 110))
def test_a_box_past_the_edge_repeats_it(left, top):
    pixels = np.random.default_rng(0).integers(0, 256, BLANK.shape, np.uint8)
    [crop] = FaceCropper(lambda _: [(left, top, left + 96, top + 96)]).transform([pixels])
    np.testing.assert_array_equal(crop[..., 0], np.pad(pixels, 100, "edge")[top + 100 :, left + 100 :][:96, :96])


def test_only_photos_need_the_extra(faces, monkeypatch):
    monkeypatch.setitem(sys.modules, "dlib", None)
    monkeypatch.delattr(_detector._local, "detector", raising=False)
    assert len(FaceCropper().transform(faces.data)) == len(faces.data)
    with pytest.raises(MissingExtraError, match=r"sklaffect\[face\]"):
        FaceCropper().transform([BLANK])


def predict(*arguments):
    result = CliRunner().invoke(main, ["predict", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return pd.read_csv(io.StringIO(result.stdout), dtype={"note": object}).fillna({"note": ""}), result.stderr


def test_predict_gives_a_row_for_each_face(model_file, tmp_path):
    two_portraits().save(tmp_path / "a.png")
    Image.fromarray(BLANK).save(tmp_path / "b.jpg")
    (tmp_path / "c.heic").write_bytes(b"not read")
    write_video(tmp_path / "d.mp4", [np.asarray(portrait())] * 10 + [np.zeros((160, 160, 3), np.uint8)] * 5, 10, 1)
    table, messages = predict(model_file, tmp_path, "--step", 0.5)
    assert table["note"].tolist() == ["", "", "no face", "unreadable", "", "", "no face"] and "c.heic" in messages
    assert table["time"].tolist()[4:] == [0, 0.5, 1] and table["face"].tolist()[:2] == [0, 1]
    assert (table["predicted"].isna() == (table["note"] != "")).all()
    expected = sklaffect.load(model_file).predict_proba([tmp_path / "a.png"])
    np.testing.assert_allclose(table.filter(like="p_")[:1], expected, atol=1e-5)

    [row, _] = predict(model_file, tmp_path / "a.png", "--plot", tmp_path / "drawn.png")[0].itertuples()
    with Image.open(tmp_path / "drawn.png") as drawn:
        assert (
            drawn.getpixel((row.left, row.bottom - 5))
            == (255, 212, 0)
            != drawn.getpixel((row.left + 9, row.bottom - 9))
        )
    for arguments in (["a.png", "--plot", "a.png"], ["a.png", "-o", "b.jpg"], ["c.heic"]):
        line = [one if one[0] == "-" else str(tmp_path / one) for one in arguments]
        assert CliRunner().invoke(main, ["predict", str(model_file), *line], catch_exceptions=False).exit_code == 1
