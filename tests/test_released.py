"""Model files and feature values from released versions, which every later one must reproduce."""

import json

import numpy as np
import pytest
from released.make_format_1 import FOLDER, extractors, outputs, pinned_values

import sklaffect
from sklaffect.datasets import make_emotional_speech

EXPECTED = json.loads((FOLDER / "expected.json").read_text())
INPUTS = dict(np.load(FOLDER / "inputs.npz"))

# The files stay as they are when scikit-learn moves on.
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def load(name):
    model = sklaffect.load(FOLDER / f"{name}.skops")
    return model.set_params(speechembedding__model=FOLDER / "encoder") if name.endswith("pretrained") else model


@pytest.mark.parametrize("name", EXPECTED["models"])
def test_a_released_model_predicts_the_same(name, tmp_path):
    model, expected = load(name), EXPECTED["models"][name]
    sklaffect.save(model, tmp_path / "again.skops")
    for one in (model, sklaffect.load(tmp_path / "again.skops")):
        found = outputs(one, INPUTS)
        assert found.get("labels") == expected.get("labels")
        np.testing.assert_allclose(found["numbers"], expected["numbers"], rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("name", ["emotion-svm", "augmented"])
def test_a_released_model_trains_as_it_did(name):
    corpus = make_emotional_speech(n_speakers=2, n_repeats=2, random_state=0)
    found = outputs(load(name).fit(corpus.data, corpus.target), INPUTS)
    np.testing.assert_allclose(found["numbers"], EXPECTED["models"][name]["numbers"], atol=0.01)


@pytest.mark.parametrize("name", EXPECTED["features"])
def test_an_extractor_gives_its_released_values(name):
    found, expected = pinned_values(extractors(FOLDER / "encoder")[name], INPUTS), EXPECTED["features"][name]
    assert found["shape"] == expected["shape"]
    np.testing.assert_allclose(found["values"], expected["values"], rtol=1e-3, atol=1e-4)
