"""The mean signal-to-noise ratio after WaveletDenoiser, in white noise. Usage: denoiser.py FOLDER_AT_16_KHZ"""

import sys

import numpy as np
from harness import inputs

from sklaffect.preprocessing import WaveletDenoiser

clean, random = inputs(sys.argv[1], "arrays"), np.random.default_rng(0)
for before in (0, 5, 10, np.inf):
    noisy = [clip + random.normal(0, clip.std() * 10 ** (-before / 20), len(clip)) for clip in clean]
    cells = []
    for mode in ("compromise", "soft", "hard"):
        pairs = zip(clean, WaveletDenoiser(mode).transform(noisy), strict=True)
        cells.append(f"{mode} {np.mean([10 * np.log10(a.var() / (a - b).var()) for a, (b, _) in pairs]):.1f} dB")
    print(f"From {before} dB:", *cells, sep="  ")
