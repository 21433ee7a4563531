import numpy as np
import pytest
import scipy
import sklearn.metrics
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression

from sklaffect.io import object_array
from sklaffect.metrics import ccc_scorer, concordance_correlation, rmse_scorer, root_mean_squared_error
from sklaffect.nn import CCCLoss, RMSELoss
from sklaffect.preprocessing import fuse_ratings


def lin(a, b):
    """Lin's own form: Pearson's r times a factor for the shifts in scale and location."""
    a, b = a[~np.isnan(a)], b[~np.isnan(a)]
    scale, shift = a.std() / b.std(), (a.mean() - b.mean()) / np.sqrt(a.std() * b.std())
    return scipy.stats.pearsonr(a, b).statistic * 2 / (scale + 1 / scale + shift**2)


@given(st.lists(st.integers(5, 9), min_size=1, max_size=4), st.sampled_from([0, 50, 1e7]), st.integers(0, 99))
def test_scores_agree_with_their_definitions(lengths, offset, seed):
    random = np.random.default_rng(seed)
    true = [offset + random.normal(size=(n, 2)) for n in lengths]
    predicted = [trace + random.normal(0.5, size=trace.shape) for trace in true]
    true[0][1, 0] = np.nan
    a, b = np.concatenate(true).T, np.concatenate(predicted).T
    joined = concordance_correlation(true, predicted, multioutput="raw_values")
    np.testing.assert_allclose(joined, list(map(lin, a, b, strict=True)), atol=1e-7)
    each = [lin(*pair) for one, other in zip(true, predicted, strict=True) for pair in zip(one.T, other.T, strict=True)]
    assert concordance_correlation(true, predicted, recordings="averaged") == pytest.approx(np.mean(each), abs=1e-7)
    errors = [sklearn.metrics.root_mean_squared_error(x[x == x], y[x == x]) for x, y in zip(a, b, strict=True)]
    assert root_mean_squared_error(true, predicted) == pytest.approx(np.mean(errors))
    tensors = [torch.tensor(values.T[None] - offset) for values in (b, a)]
    assert [CCCLoss()(*tensors), RMSELoss()(*tensors)] == pytest.approx([1 - joined.mean(), np.mean(errors)], abs=1e-4)


def test_equal_lengths_mean_the_same_in_every_form():
    true, predicted = np.random.default_rng(0).normal(size=(2, 3, 20))
    forms = [true, true.tolist(), list(true), object_array(true), true[..., None]]
    found = [concordance_correlation(form, object_array(predicted)) for form in forms]
    assert found == pytest.approx([lin(true.ravel(), predicted.ravel())] * len(forms))


def test_edges():
    assert [concordance_correlation([2, 2], other) for other in ([2, 2], [3, 3], [1, 3])] == [1, 0, 0]
    for true, predicted, message in [
        ([np.zeros(100)], [np.zeros(50)], "100 rows for 50 frames"),
        ([1, 2, 3], [1, 2], "3 values"),
        ([1, 2], [1, np.nan], "y_pred has NaN"),
        ([np.nan], [1], "no ratings"),
    ]:
        with pytest.raises(ValueError, match=message):
            concordance_correlation(true, predicted)


def test_scorers_work_bare_and_with_options():
    X, y = np.random.default_rng(0).normal(size=(2, 30, 2))
    model = LinearRegression().fit(X, y)
    assert ccc_scorer(dimension=1)(model, X, y) == pytest.approx(lin(y[:, 1], model.predict(X)[:, 1]))
    assert rmse_scorer(model, X, y) == rmse_scorer()(model, X, y) == -root_mean_squared_error(y, model.predict(X))
    with pytest.raises(ValueError, match="Did you mean 'averaged'"):
        ccc_scorer(recordings="average")


@given(st.integers(2, 6), st.sampled_from([1, 3, 10]), st.sampled_from([0, 0.3]), st.integers(0, 99))
def test_a_random_rater_gets_the_least_weight_and_fusion_beats_the_mean(n_good, spread, missing, seed):
    random = np.random.default_rng(seed)
    truth = random.normal(size=600)
    ratings = np.column_stack([truth[:, None] + random.normal(0, 0.4, (600, n_good)), random.normal(0, spread, 600)])
    ratings[:, 1:][random.random((600, n_good)) < missing] = np.nan
    (fused, confidence), mean = fuse_ratings(ratings), fuse_ratings(ratings, "mean").consensus
    np.testing.assert_allclose(mean, np.nanmean(ratings, axis=1))
    assert confidence[-1] < confidence[:-1].min() / 4 and confidence.sum() == pytest.approx(1)
    assert concordance_correlation(truth, fused) > concordance_correlation(truth, mean)


def test_the_papers_confidence_is_the_correlation_with_the_consensus():
    random = np.random.default_rng(0)
    grades = (
        (random.integers(1, 5, (50, 1, 4)) + random.normal(0, [[0.3], [0.6], [1.5]], (50, 3, 4))).round().clip(1, 4)
    )
    consensus, confidence = fuse_ratings(grades, "paper")
    r = np.array([np.corrcoef(grades[:, rater].ravel(), consensus.ravel())[0, 1] for rater in range(3)])
    np.testing.assert_allclose(confidence, r / r.sum())
    np.testing.assert_allclose(consensus, np.einsum("irk,r->ik", grades, confidence))


def test_fusion_of_several_recordings_gaps_and_odd_raters():
    ratings = np.array(
        [[1, 1, 3, np.nan], [2, 3, 3, np.nan], [4, 4, 3, np.nan], [np.nan, np.nan, 3, np.nan], [np.nan] * 4]
    )
    (first, second), confidence = fuse_ratings([ratings[:2], ratings[2:]])
    np.testing.assert_allclose([*first, *second], [1, 2.5, 4, 3, np.nan])
    np.testing.assert_allclose(confidence, [0.5, 0.5, 0, 0])
    assert fuse_ratings([[1], [2]]).consensus.tolist() == [1, 2]
    with pytest.raises(ValueError, match="a column for each rater"):
        fuse_ratings([1, 2, 3])
