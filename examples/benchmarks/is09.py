"""IS09 against openSMILE on one core: speed, memory and agreement. Usage: is09.py FOLDER_OF_16_KHZ_RECORDINGS"""

import sys
from functools import partial

import numpy as np
from harness import compare, inputs, use_one_core


def ours(folder, form):
    from sklaffect.features import IS09Features

    clips, extractor = inputs(folder, form), IS09Features().set_output(transform="pandas")
    extractor.transform([np.zeros(1000)])
    return lambda: extractor.transform(clips)


def theirs(folder, form):
    import opensmile

    clips, smile = inputs(folder, form), opensmile.Smile(opensmile.FeatureSet.IS09)
    if form == "files":
        return lambda: smile.process_files(clips)
    return lambda: [smile(waveform, 16000).ravel() for waveform in clips]  # its fastest call


if __name__ == "__main__":
    use_one_core()
    for form in ("one hour in one array", "arrays", "files"):
        contenders = {"sklaffect": partial(ours, sys.argv[1], form), "opensmile": partial(theirs, sys.argv[1], form)}
        found, expected = compare(f"From {form}", contenders, 1 if "hour" in form else 5)
    assert list(found) == list(expected), "The names differ."
    r = found.corrwith(expected.reset_index(drop=True)).filter(regex="^(?!F0)")
    print(f"\n{(r >= 0.99).sum()} of the {len(r)} features outside F0 correlate at 0.99 or more. The others:")
    print(r[~(r >= 0.99)].round(3).to_string())
