import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from sklaffect._dsp.prosody import _distributions
from sklaffect.features import IS09Features, ProsodyFeatures

TIME = np.arange(48000) / 16000


def voice(hertz, gain=1):
    phase = 2 * np.pi * np.cumsum(np.broadcast_to(hertz, TIME.shape)) / 16000
    return gain * sum(np.sin(k * phase) / k for k in range(1, 9))


def features(waveform):
    return ProsodyFeatures().set_output(transform="pandas").transform([waveform]).iloc[0]


def test_a_glide_has_its_known_pitch_slope_and_correlation():
    found = features(voice(110 * 2 ** (TIME / 3), 10 ** (TIME / 3 - 1)))  # up an octave, and 20 dB
    assert found[["pitch_p5", "pitch_p50", "pitch_p95"]].tolist() == pytest.approx([24.6, 30, 35.4], abs=0.15)
    assert found[["pitch_p20_to_p80", "pitch_stddev"]].tolist() == pytest.approx([7.2, 12**0.5], abs=0.1)
    assert found[["pitch_glide_p50", "level_glide_p50"]].tolist() == pytest.approx([0.2, 1 / 3], abs=0.05)
    assert found["voiced_share"] > 0.98 and found["mfcc[0]_with_pitch"] > 0.9


@pytest.mark.parametrize(("hertz", "band"), [(4, "3-4.5Hz"), (11, "9-13Hz")])
def test_a_tremolo_shows_at_its_rate(hertz, band):
    found = features(voice(150, np.exp(np.sin(2 * np.pi * hertz * TIME))))
    assert found.filter(like="level_rhythm").idxmax() == f"level_rhythm[{band}]"


def test_voiced_runs_are_counted():
    found = features(voice(150, TIME % 0.5 < 0.3))
    assert [found["voiced_runs_a_second"], np.exp(found["log_voiced_run"])] == pytest.approx([2, 30], rel=0.1)


def test_gain_changes_nothing_and_length_little(corpus):
    once, quiet, twice = (
        ProsodyFeatures().transform([change(clip) for clip in corpus.data[:32]])
        for change in (np.copy, lambda clip: clip / 50, lambda clip: np.tile(clip, 2))
    )
    np.testing.assert_allclose(quiet, once, atol=0.01)
    assert np.median(np.abs(twice - once) / once.std(axis=0)) < 0.15


@given(arrays(np.float64, (3, 12), elements=st.floats(-50, 50) | st.just(np.nan)))
def test_distributions_with_gaps_agree_with_pandas(contours):
    table = pd.DataFrame(contours.T)
    expected = np.vstack([table.quantile([0.05, 0.2, 0.5, 0.8, 0.95]), table.std(ddof=0)]).T
    np.testing.assert_allclose(_distributions(contours), np.nan_to_num(expected), atol=1e-6)


def test_some_of_is09s_statistics_keep_their_names_and_values(speech):
    some, whole = (
        IS09Features(**options).set_output(transform="pandas").transform([speech])
        for options in ({"functionals": ["stddev", "max"]}, {})
    )
    assert some.shape == (1, 64) and some.columns[0] == "pcm_RMSenergy_sma_stddev"
    pd.testing.assert_frame_equal(some, whole[some.columns])
