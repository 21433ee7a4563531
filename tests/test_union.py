import numpy as np
import pytest
from sklearn.base import clone
from sklearn.pipeline import FeatureUnion, make_pipeline
from sklearn.preprocessing import StandardScaler

from sklaffect.features import MFCC, AudioUnion, Functionals, IS09Features, Spectrogram
from sklaffect.preprocessing import SilenceTrimmer


def branches():
    return [("is09", IS09Features()), ("mel", make_pipeline(Spectrogram(8, deltas=1), Functionals(percentiles=[50])))]


def test_it_equals_a_feature_union_behind_the_preprocessor(corpus):
    clips, plain = corpus.data[:5], FeatureUnion(branches())
    union = AudioUnion(branches(), preprocessor=SilenceTrimmer())
    np.testing.assert_array_equal(union.transform(clips), make_pipeline(SilenceTrimmer(), plain).fit_transform(clips))
    assert union.get_feature_names_out().tolist() == plain.get_feature_names_out().tolist()


def test_parameters_reach_the_branches_and_the_cache_sees_them(corpus, tmp_path):
    union, clips = AudioUnion(branches(), memory=tmp_path), corpus.data[:1]
    changed = clone(union).set_params(is09="drop", mel__spectrogram__n_mels=4)
    assert union.transform(clips).shape == (1, 384 + 16 * 13)
    assert changed.transform(clips).shape == (1, 8 * 13)
    assert changed.set_params(mel__functionals__percentiles=[]).transform(clips).shape == (1, 8 * 12)


def test_its_own_rate_and_limit_stand_for_those_of_the_branches(corpus):
    union = AudioUnion([("is09", IS09Features(max_duration=0.1))], sample_rate=8000)
    np.testing.assert_array_equal(union.transform(corpus.data[:1]), IS09Features().transform([(corpus.data[0], 8000)]))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([IS09Features()], r"list of \(name, extractor\)"),
        ([("a", IS09Features()), ("a", IS09Features())], "Names must differ"),
        ([("memory", IS09Features())], "Names must differ"),
        ([("a", "drop")], "at least one"),
        ([("a", MFCC())], "extractor of rows"),
        ([("a", make_pipeline(IS09Features(), StandardScaler()))], "extractor of rows"),
        ([("a", IS09Features(preprocessor=SilenceTrimmer()))], "no preprocessor"),
        ([*branches(), ("a", make_pipeline(MFCC(sample_rate=8000), Functionals()))], "16000 Hz"),
        ([("a", make_pipeline(MFCC(deltas=3), Functionals()))], "deltas"),
    ],
)
def test_bad_branches_are_refused(given, message):
    with pytest.raises(ValueError, match=message):
        AudioUnion(given).fit([np.zeros(1000)])
