"""The INTERSPEECH 2009 Emotion Challenge set (Schuller, Steidl and Batliner, 2009), from a 16 kHz waveform."""

import numpy as np

from sklaffect._dsp.contours import DELTA, FUNCTIONALS, SMOOTHING, filter_contours, summarise
from sklaffect._dsp.fft import N_FFT, PLAN
from sklaffect._dsp.frames import FRAME, HOP, RATE, count_frames, measure_frames, whole_blocks
from sklaffect._dsp.mel import apply_matrix, cepstral_matrix, filterbank
from sklaffect._dsp.pitch import track_pitch
from sklaffect._dsp.windows import summarise_windows
from sklaffect._utils.clock import count_rows

_N_BANDS = 26
_ORDERS = range(1, 13)
_WEIGHTS, _EDGES = filterbank(_N_BANDS, N_FFT, RATE, 0, RATE / 2, "htk")
# Bands are counted in steps of 16-bit audio and floored at 1, so silence has a cepstrum of 0.
_FILTERS = _WEIGHTS * 2**15
_CEPSTRUM = cepstral_matrix(_ORDERS, _N_BANDS, lifter=22)

CONTOUR_NAMES = tuple(
    name
    for kind in ("sma", "sma_de")
    for name in (
        f"pcm_RMSenergy_{kind}",
        *(f"pcm_fftMag_mfcc_{kind}[{order}]" for order in _ORDERS),
        f"pcm_zcr_{kind}",
        f"voiceProb_{kind}",
        f"F0_{kind}",
    )
)
FEATURE_NAMES = tuple(f"{contour}_{functional}" for contour in CONTOUR_NAMES for functional in FUNCTIONALS)


def is09_contours(waveform: np.ndarray) -> np.ndarray:
    """The 16 smoothed contours and then their deltas, as float32 `(32, frames)`."""
    n = count_frames(len(waveform))
    measures = np.empty((3 + _N_BANDS, whole_blocks(n)), np.float32)
    measure_frames(waveform, PLAN, _FILTERS, _EDGES, measures)
    bands = measures[3:]
    np.log(np.maximum(bands, 1, out=bands), out=bands)
    raw = np.empty((16, n), np.float32)
    raw[0], raw[13:15] = measures[0, :n], measures[1:3, :n]
    apply_matrix(_CEPSTRUM, bands, raw[1:13])
    track_pitch(waveform, raw[15])
    contours = np.empty((2 * len(raw), n), np.float32)
    filter_contours(raw, SMOOTHING, contours[: len(raw)])
    filter_contours(contours[: len(raw)], DELTA, contours[len(raw) :])
    return contours


def is09_features(waveform: np.ndarray) -> np.ndarray:
    """The 384 features, in the order of `FEATURE_NAMES`."""
    contours = is09_contours(waveform)
    features = np.empty((len(contours), len(FUNCTIONALS)), np.float32)
    # As in openSMILE's output, the last two frames are left out: their deltas would reach past the end.
    summarise(contours, max(contours.shape[1] - 2, 1), features)
    return features.ravel()


def sliding_is09_features(waveform: np.ndarray, window: float, step: float) -> np.ndarray:
    """The 384 features of the frames whose centres are within half a `window` of each multiple of `step`."""
    frames = np.ascontiguousarray(is09_contours(waveform).T)
    times = np.arange(count_rows(len(waveform) / RATE, step)) * step
    starts = np.ceil(((times - window / 2) * RATE - FRAME / 2) / HOP - 1e-6).astype(np.int64)
    stops = (starts + round(window * RATE / HOP)).clip(1, len(frames))
    features = np.empty((len(times), frames.shape[1], len(FUNCTIONALS)), np.float32)
    summarise_windows(frames, starts.clip(0, len(frames) - 1), stops, features)
    return features.reshape(len(times), -1)
