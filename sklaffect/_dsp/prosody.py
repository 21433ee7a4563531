"""Melody, loudness and rhythm, from a 16 kHz waveform, in statistics that don't grow with its length."""

from itertools import combinations, pairwise

import numpy as np
from scipy import fft

from sklaffect._dsp.frames import FRAME, HOP, RATE, count_frames
from sklaffect._dsp.mel import cepstral_matrix, filterbank
from sklaffect._dsp.pitch import track_pitch
from sklaffect._dsp.spectra import band_levels, fft_size

_N_BANDS, _N_CEPSTRA = 26, 10
_BANDS = filterbank(_N_BANDS, fft_size(FRAME), RATE, 0, RATE / 2, "slaney")
_CEPSTRUM = cepstral_matrix(range(_N_CEPSTRA), _N_BANDS, lifter=0)
_WIDE_BANDS = (0, 3, 6, 10, 14, 18, 22)  # the first mel band of each
_RHYTHMS = (1, 2, 3, 4.5, 6.5, 9, 13, 19, 30, 50)  # the edges, in hertz
_PERCENTILES = np.array([5, 20, 50, 80, 95])
_SPANS = ((0, 4), (1, 3), (2, 4), (0, 2))  # between those of the pitch
_LOWEST_NOTE = 27.5  # hertz

_CONTOURS = (
    *("pitch", "pitch_step", "pitch_step_size", "pitch_glide", "pitch_glide_size"),
    *("level", "voiced_level", "level_step", "level_glide"),
)
_ENVELOPES = (*(f"band[{k}]" for k in range(len(_WIDE_BANDS))), "level")
_CORRELATED = (*(f"mfcc[{k}]" for k in range(_N_CEPSTRA)), "pitch", "voicing")
_PAIRS = np.triu_indices(len(_CORRELATED), 1)

FEATURE_NAMES = (
    *(f"{contour}_{name}" for contour in _CONTOURS for name in (*(f"p{one}" for one in _PERCENTILES), "stddev")),
    *(f"pitch_p{_PERCENTILES[low]}_to_p{_PERCENTILES[high]}" for low, high in _SPANS),
    *("voiced_share", "voiced_runs_a_second", "log_voiced_run"),
    *(f"{envelope}_rhythm[{low}-{high}Hz]" for envelope in _ENVELOPES for low, high in pairwise(_RHYTHMS)),
    *(f"{first}_with_{second}" for first, second in combinations(_CORRELATED, 2)),
)


def _change(contour: np.ndarray, n_frames: int) -> np.ndarray:
    change = np.full_like(contour, np.nan)
    change[n_frames:] = contour[n_frames:] - contour[:-n_frames]
    return change


def _distributions(contours: np.ndarray) -> np.ndarray:
    """Each contour's percentiles and deviation, with its NaN left out. They are 0 where it has nothing else."""
    contours = np.sort(contours)  # which puts NaN last
    is_known = contours == contours
    counts = np.maximum(is_known.sum(axis=1, keepdims=True), 1)
    contours[~is_known] = 0
    rows, places = np.arange(len(contours))[:, None], (counts - 1) * (_PERCENTILES / 100)
    below, above = contours[rows, places.astype(int)], contours[rows, np.ceil(places).astype(int)]
    deviations = (contours - contours.sum(axis=1, keepdims=True) / counts) * is_known
    spread = np.sqrt(np.square(deviations).sum(axis=1, keepdims=True) / counts)
    return np.concatenate([below + (above - below) * (places % 1), spread], axis=1)


def _rhythm(envelopes: np.ndarray) -> np.ndarray:
    """The log of each envelope's mean power between each two of `_RHYTHMS`."""
    n_frames = envelopes.shape[1]
    size = fft_size(max(n_frames, 256))
    spectra = fft.rfft(envelopes - envelopes.mean(axis=1, keepdims=True), size)
    edges = np.ceil(np.array(_RHYTHMS) * (size * HOP / RATE)).astype(int)
    totals = np.add.reduceat(np.square(np.abs(spectra)), edges, axis=1)[:, :-1]
    return np.log(totals / ((edges[1:] - edges[:-1]) * n_frames) + 1e-3)


def _correlations(contours: np.ndarray) -> np.ndarray:
    """Between each two contours. One that barely moves has none."""
    centred = contours - contours.mean(axis=1, keepdims=True)
    covariance = centred @ centred.T / centred.shape[1]
    deviations = np.maximum(np.sqrt(covariance.diagonal()), 1e-2)
    return (covariance / deviations / deviations[:, None])[_PAIRS]


def prosody_features(waveform: np.ndarray) -> np.ndarray:
    """The features, in the order of `FEATURE_NAMES`."""
    track_pitch(waveform, f0 := np.empty(count_frames(len(waveform)), np.float32))
    is_voiced = f0 > 0
    pitch = 12 * np.log2(np.where(is_voiced, f0 / _LOWEST_NOTE, np.nan))
    full_scale = waveform / max(waveform.max(), -waveform.min(), 1e-30)  # or a quiet one would meet the levels' floor
    bands = band_levels(full_scale, FRAME, float(HOP), *_BANDS, 80)[:, 1 : len(f0) + 1]  # the nearest to the pitch's
    powers = np.add.reduceat(np.exp(bands * np.float32(np.log(10) / 10)), _WIDE_BANDS)
    powers = np.concatenate([powers, powers.sum(axis=0, keepdims=True)])
    envelopes = 10 * np.log10(powers / powers[-1].mean())

    level, step, glide = envelopes[-1], _change(pitch, 1), _change(pitch, 5)
    of_pitch = pitch, step, np.abs(step), glide, np.abs(glide)
    of_level = level, np.where(is_voiced, level, np.nan), _change(level, 1), _change(level, 5)
    distributions = _distributions(np.array([*of_pitch, *of_level]))
    spans = [distributions[0, high] - distributions[0, low] for low, high in _SPANS]

    n_voiced = int(is_voiced.sum())
    n_runs = int((is_voiced[1:] > is_voiced[:-1]).sum() + is_voiced[0])
    voicing = [n_voiced / len(f0), n_runs / len(f0) * RATE / HOP, np.log(max(n_voiced, 1) / max(n_runs, 1))]

    unbroken_pitch = np.where(is_voiced, pitch, distributions[0, 2])
    correlations = _correlations(np.concatenate([_CEPSTRUM @ bands, [unbroken_pitch, is_voiced]], dtype=np.float64))
    return np.concatenate([distributions.ravel(), spans, voicing, _rhythm(envelopes).ravel(), correlations])
