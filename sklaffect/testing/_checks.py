"""Conformance checks."""

import pickle
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.base import clone, is_regressor
from sklearn.exceptions import SkipTestWarning
from sklearn.pipeline import Pipeline
from sklearn.utils import Bunch, get_tags
from sklearn.utils.estimator_checks import check_estimator

from sklaffect._utils.clock import count_rows
from sklaffect._utils.estimators import last_step, media_of, parts, predicts_traces
from sklaffect.base import AudioPreprocessor
from sklaffect.exceptions import NoSpeechWarning
from sklaffect.io._clips import is_path
from sklaffect.persistence import load, save
from sklaffect.testing._cases import Case, audio_case, image_case, pixel_case, sequence_case, table_case, with_traces


def check_component(component: Any, *arguments: Any) -> None:
    """Raise AssertionError, with the name of the check, unless an estimator behaves as sklaffect's own do.

    An estimator of feature tables must pass scikit-learn's `check_estimator`. Every estimator must:

    - give the same result for any form of its input, and leave that input unchanged;
    - give the same result for a row alone and in a batch;
    - give the same result after clone, pickle, save and a fit in another process;
    - give finite output or a ValueError for degenerate input, and a ValueError for invalid input.

    A network must also leave no tensor on the CPU when it is on another device. A dataset's corpus must have absolute
    paths of files that exist, and as many labels, speakers and rows of metadata.

    Parameters
    ----------
    component : estimator, or a class or function that makes an estimator or a corpus
        An estimator takes audio, pictures, sequences or a 2-D table. So does a recipe's Pipeline.
        Every `random_state` is set to 0.
    *arguments
        What the class or function needs, such as a dataset's path.
    """
    made = component(*arguments) if isinstance(component, type) or not hasattr(component, "fit") else component
    if isinstance(made, Bunch):
        _check_corpus(made)
        return
    estimator = clone(made)
    members = parts(estimator)
    estimator.set_params(**{name: 0 for name in estimator.get_params() if name.split("__")[-1] == "random_state"})
    with TemporaryDirectory() as scratch:
        tags = get_tags(estimator[0] if isinstance(estimator, Pipeline) else estimator).input_tags
        has_audio_step = media_of(estimator) == "audio"
        if media_of(estimator) == "image":
            case = image_case(Path(scratch))
        elif getattr(last_step(estimator), "takes_pixels", False):
            case = pixel_case()
        elif not has_audio_step and not tags.two_d_array and tags.three_d_array:
            case = sequence_case()
        elif has_audio_step or not tags.two_d_array:
            with_speakers = any(getattr(part, "reads_speakers", False) for part in members.values())
            case = audio_case(Path(scratch), with_speakers=with_speakers)
        else:
            case = table_case(is_regression=is_regressor(estimator))
            if not isinstance(estimator, Pipeline):  # which fits its steps in place, and so fails by design
                with _check("scikit-learn's check_estimator"), warnings.catch_warnings():
                    warnings.simplefilter("ignore", SkipTestWarning)
                    check_estimator(estimator)
            if tags.three_d_array:
                _run_checks(estimator, sequence_case(), Path(scratch))
        if predicts_traces(estimator):
            step = last_step(estimator).step
            case = with_traces(
                case, (count_rows(len(row) / 16000, step) if has_audio_step else len(row) for row in case.X)
            )
        _run_checks(estimator, case, Path(scratch))
        if hasattr(estimator, "initialize_module"):
            from sklaffect.testing._networks import check_no_stray_tensors  # imports torch

            with _check("no tensor is left on the CPU"):
                check_no_stray_tensors(clone(estimator), case.X, case.y)


def _check_corpus(corpus: Bunch) -> None:
    with _check("a corpus has a label, a speaker and metadata for each recording"):
        columns = [corpus.target, corpus.frame, *([] if corpus.groups is None else [corpus.groups])]
        assert {len(column) for column in columns} == {len(corpus.data)}, "Their lengths differ."
    with _check("a corpus has absolute paths of files that exist"):
        for path in filter(is_path, corpus.data):
            assert Path(path).is_absolute() and Path(path).is_file(), f"{path} is not one."


@contextmanager
def _check(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise AssertionError(f"Failed check: {name}. {type(error).__name__}: {error}") from error


def _fitted(estimator: Any, X: Any, y: np.ndarray) -> Any:
    return clone(estimator).fit(X, y)


def _outputs(model: Any, X: Any) -> list[np.ndarray]:
    """The numbers that a model gives for each row. Those of an audio step are the waveform's."""
    method = next(getattr(model, name) for name in ("predict_proba", "predict", "transform") if hasattr(model, name))
    return [np.asarray(row[0] if isinstance(row, tuple) else row) for row in np.asarray(method(X))]


def _assert_same(found: list[np.ndarray], expected: list[np.ndarray]) -> None:
    for row, expected_row in zip(found, expected, strict=True):
        if row.dtype.kind == "f":
            np.testing.assert_allclose(row, expected_row, rtol=1e-4, atol=1e-5, equal_nan=False)
        else:
            np.testing.assert_array_equal(row, expected_row)


def _run_checks(estimator: Any, case: Case, folder: Path) -> None:
    X, y, before = case.X, case.y, joblib.hash(case.X)
    with _check("fit, with one row of output for each input"):
        model = _fitted(estimator, X, y)
        expected = _outputs(model, X)
        assert len(expected) == len(y), f"{len(y)} rows went in, and {len(expected)} came out."
    with _check("the input is left unchanged"):
        assert joblib.hash(X) == before, "X was changed in place."
    if not hasattr(model, "predict") and hasattr(model, "get_feature_names_out"):
        with _check("a name for each feature"):
            n_columns = 1 if isinstance(model, AudioPreprocessor) else expected[0].shape[-1]
            assert len(set(model.get_feature_names_out())) == n_columns, f"There are {n_columns} columns."
    for name, form in case.forms.items():
        with _check(f"the same result from {name}"):
            _assert_same(_outputs(model, form), expected)
    with _check("the same result alone as in a batch"):
        for row in (0, 1, len(y) - 1):
            alone = X.iloc[row : row + 1] if isinstance(X, pd.DataFrame) else X[row : row + 1]
            _assert_same(_outputs(model, alone), expected[row : row + 1])
    _check_copies(model, case, expected, folder)
    _check_odd_input(model, case)


def _check_copies(model: Any, case: Case, expected: list[np.ndarray], folder: Path) -> None:
    with _check("the same result after clone"):
        _assert_same(_outputs(_fitted(model, case.X, case.y), case.X), expected)
    with _check("the same result after pickle"):
        _assert_same(_outputs(pickle.loads(pickle.dumps(model)), case.X), expected)
    with _check("the same result after save and load"):
        save(model, folder / "model")
        # The component needn't be installed as a plugin yet.
        own_types = [type(part) for part in parts(model).values()]
        modules = [part.module for part in parts(model).values() if hasattr(part, "module")]
        own_types += [module if hasattr(module, "__name__") else type(module) for module in modules]
        _assert_same(_outputs(load(folder / "model", trusted=own_types), case.X), expected)
    with _check("the same result from a parallel fit"):
        for fitted in joblib.Parallel(2)(joblib.delayed(_fitted)(model, case.X, case.y) for _ in range(2)):
            _assert_same(_outputs(fitted, case.X), expected)


def _check_odd_input(model: Any, case: Case) -> None:
    for name, X in (case.degenerate | case.invalid).items():
        wanted = "a ValueError" if name in case.invalid else "finite output or a ValueError"
        with _check(f"{wanted} for {name}"), warnings.catch_warnings(action="ignore", category=NoSpeechWarning):
            try:
                rows = _outputs(model, X)
            except ValueError:
                continue
            assert name not in case.invalid, "It was accepted."
            assert all(row.dtype.kind != "f" or np.isfinite(row).all() for row in rows), "The output isn't finite."
