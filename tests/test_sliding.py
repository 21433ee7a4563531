import numpy as np
import pytest
import scipy
from hypothesis import given
from hypothesis import strategies as st

from sklaffect._dsp.windows import WIDTH, summarise_windows
from sklaffect.features import IS09Features, SlidingIS09Features
from sklaffect.preprocessing import SilenceTrimmer


def reference(values):
    time, varies = np.arange(len(values)), np.ptp(values) > 0
    line = np.polyfit(time, values, 1) if varies else [0, values[0]]
    shape = [scipy.stats.skew(values), scipy.stats.kurtosis(values, fisher=False)] if varies else [0, 0]
    extremes = [values.max(), values.min(), np.ptp(values), values.argmax(), values.argmin()]
    return [*extremes, values.mean(), *line, np.mean((np.polyval(line, time) - values) ** 2), values.std(), *shape]


@given(st.integers(1, 60), st.integers(1, 30), st.integers(1, 12), st.integers(0, 99))
def test_windows_agree_with_numpy_and_scipy(n, width, stride, seed):
    frames = np.random.default_rng(seed).integers(3, size=(n, WIDTH)).astype(np.float32)  # many ties and constants
    frames[: n // 3, 1] *= 1e6  # which must leave no trace once they are out of the window
    frames[:, 2] += 5e5
    starts = np.arange(-width // 2, n, stride)
    starts, stops = starts.clip(0, n - 1), (starts + width).clip(1, n)
    found = np.empty((len(starts), WIDTH, 12), np.float32)
    summarise_windows(frames, starts, stops, found)
    for window, start, stop in zip(found, starts, stops, strict=True):
        for contour in range(3):
            values = frames[start:stop, contour].astype(float)
            np.testing.assert_allclose(window[contour], reference(values), rtol=1e-5, atol=1e-6 + 1e-12 * values.var())


def test_a_window_has_the_features_of_that_stretch_alone(streams):
    waveform, names = streams.data[0], SlidingIS09Features().get_feature_names_out()
    means = np.char.endswith(names.astype(str), "]_amean") & (np.char.find(names.astype(str), "_de") < 0)
    row, alone = (
        SlidingIS09Features().transform([waveform])[0][250],
        IS09Features().transform([waveform[127840:192400]]),
    )
    np.testing.assert_allclose(row[means], alone[0, means], atol=0.15)


@pytest.mark.parametrize(("rate", "step"), [(16000, 0.04), (22050, 0.04), (44100, 1 / 30), (11025, 0.025)])
def test_rows_stay_on_the_clock(rate, step):
    waveform = np.zeros(300 * rate, np.float32)
    waveform[298 * rate : 299 * rate] = np.sin(np.arange(rate) * 2 * np.pi * 500 / rate)
    [rows] = SlidingIS09Features(0.2, step).transform([(waveform, rate)])
    energy = rows[:, 5]
    assert len(rows) == round(300 / step) + 1
    assert np.average(np.arange(len(rows)) * step, weights=energy) == pytest.approx(298.5, abs=0.006)


def test_trimming_is_refused(speech):
    with pytest.raises(ValueError, match="off the ratings' clock"):
        SlidingIS09Features(preprocessor=SilenceTrimmer()).transform([np.pad(speech, 16000)])
    with pytest.raises(ValueError, match="in seconds"):
        SlidingIS09Features(step=40).transform([speech])
