"""F0 errors of sklaffect and openSMILE, against Praat and against synthetic voices. Usage: pitch.py EMODB_FOLDER

It needs `pip install praat-parselmouth`, which is under the GPL, and may have to be compiled.
Both smooth their contour over three frames, so frames next to a change in the reference's voicing aren't scored.
A gross error is a pitch more than 20% off, among the frames that both the tracker and the reference call voiced.
"""

import sys

import numpy as np
import opensmile
import parselmouth
from scipy.ndimage import binary_erosion
from scipy.signal import lfilter

from sklaffect._dsp.is09 import CONTOUR_NAMES, is09_contours
from sklaffect.datasets import load_emodb
from sklaffect.io import load_audio

RATE = 16000


def frame_times(waveform):
    return (np.arange((len(waveform) - 400) // 160 + 1) * 160 + 200) / RATE


def praat_cases(folder):
    for path in load_emodb(folder).data:
        waveform = load_audio(path)
        pitch = parselmouth.Sound(waveform.astype(float), RATE).to_pitch_ac(0.01, 60, pitch_ceiling=600)
        yield waveform, np.nan_to_num([pitch.get_value_at_time(time) for time in frame_times(waveform)])


def synthetic_cases(snr):
    """Vowels with a gliding, trembling pitch of 70 to 450 Hz, and white noise in and around them."""
    random, time = np.random.default_rng(0), np.arange(RATE) / RATE
    for _ in range(100):
        f0 = 2 ** (np.linspace(*np.log2(random.uniform(70, 450, 2)), RATE) + 0.02 * np.sin(2 * np.pi * 5 * time))
        phase = 2 * np.pi * np.cumsum(f0) / RATE
        voice = sum(np.cos(k * phase) * (k * f0 < 7500) / k for k in range(1, 100))
        for formant in random.uniform([300, 900, 2300], [800, 2200, 3200]):
            voice = lfilter([1], [1, -2 * 0.98 * np.cos(2 * np.pi * formant / RATE), 0.98**2], voice)
        waveform = 0.05 * (np.pad(voice / voice.std(), 4000) + random.normal(0, 10 ** (-snr / 20), RATE + 8000))
        yield waveform.astype(np.float32), np.pad(f0, 4000)[np.round(frame_times(waveform) * RATE).astype(int)]


def report(title, cases):
    smile = opensmile.Smile(opensmile.FeatureSet.IS09, opensmile.FeatureLevel.LowLevelDescriptors)
    trackers = {
        "sklaffect": lambda waveform: is09_contours(waveform)[CONTOUR_NAMES.index("F0_sma")],
        "opensmile": lambda waveform: smile.process_signal(waveform, RATE)["F0_sma"].to_numpy(),
    }
    cases = list(cases)
    truth = np.concatenate([f0 for _, f0 in cases])
    voiced, unvoiced = binary_erosion(truth > 0), binary_erosion(truth == 0)
    print(f"\n{title:<32}gross errors   missed   false voicing")
    for name, track in trackers.items():
        found = np.concatenate([track(waveform)[: len(f0)] for waveform, f0 in cases])
        both = voiced & (found > 0)
        gross = np.mean(np.abs(found[both] / truth[both] - 1) > 0.2)
        print(f"  {name:<30}{gross:12.1%}{np.mean(found[voiced] == 0):9.1%}{np.mean(found[unvoiced] > 0):16.1%}")


if __name__ == "__main__":
    report("EmoDB, against Praat", praat_cases(sys.argv[1]))
    for snr in (30, 10):
        report(f"Synthetic voices, SNR {snr} dB", synthetic_cases(snr))
