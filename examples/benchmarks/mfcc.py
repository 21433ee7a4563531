"""MFCC against librosa and kaldi-native-fbank on one core. Usage: mfcc.py FOLDER_OF_16_KHZ_RECORDINGS

All give 13 coefficients of 40 bands, from 25 ms every 10 ms. The peers read files with soundfile.
"""

import sys
from functools import partial

import numpy as np
from harness import compare, inputs, use_one_core


def ours(folder, form):
    from sklaffect.features import MFCC

    clips, extractor = inputs(folder, form), MFCC()
    extractor.transform([np.zeros(1000)])
    return lambda: extractor.transform(clips)


def each(extract, folder, form):
    import soundfile

    clips = inputs(folder, form)
    extract(np.zeros(1000, np.float32))
    return lambda: [extract(soundfile.read(clip, dtype="float32")[0] if form == "files" else clip) for clip in clips]


def with_librosa(folder, form):
    from librosa.feature import mfcc

    settings = {"sr": 16000, "n_mfcc": 13, "n_mels": 40, "n_fft": 512, "win_length": 400, "hop_length": 160}
    return each(lambda waveform: mfcc(y=waveform, **settings).T, folder, form)


def with_kaldi(folder, form):
    import kaldi_native_fbank as kaldi

    options = kaldi.MfccOptions()
    options.frame_opts.dither, options.mel_opts.num_bins = 0, 40

    def extract(waveform):
        online = kaldi.OnlineMfcc(options)
        online.accept_waveform(16000, waveform.data)  # read faster than an array or a list
        online.input_finished()
        return np.array([online.get_frame(k) for k in range(online.num_frames_ready)])

    return each(extract, folder, form)


if __name__ == "__main__":
    use_one_core()
    makers = {"sklaffect": ours, "librosa": with_librosa, "kaldi-native-fbank": with_kaldi}
    for form in ("one hour in one array", "arrays", "files"):
        contenders = {name: partial(maker, sys.argv[1], form) for name, maker in makers.items()}
        found, expected, _ = compare(f"From {form}", contenders, 3 if "hour" in form else 5)
        print(
            f"  largest difference from librosa: {np.abs(np.concatenate(found) - np.concatenate(expected)).max():.1g}"
        )
