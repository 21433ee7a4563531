"""The share of recordings in which `SpeechDetector` finds speech. Usage: speech_detector.py FOLDER ...

With `--pieces`, each recording is cut into pieces of 3 s, of which at most ten are tried.
"""

import argparse
import time
from pathlib import Path

from sklaffect.io import AUDIO_EXTENSIONS, load_audio
from sklaffect.preprocessing import SpeechDetector

RATE, PIECE = 16000, 48000

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--pieces", action="store_true")
    options, detector = parser.parse_args(), SpeechDetector()
    for folder in options.folders:
        clips = [load_audio(path) for path in sorted(folder.rglob("*")) if path.suffix in AUDIO_EXTENSIONS]
        if options.pieces:
            starts = ((clip, range(0, max(len(clip) - PIECE, 0) + 1, PIECE)[:10]) for clip in clips)
            clips = [clip[start : start + PIECE] for clip, some in starts for start in some]
        detector.find_speech(clips[0])
        start = time.perf_counter()
        n_found = sum(bool(detector.find_speech(clip)) for clip in clips)
        speed = sum(map(len, clips)) / RATE / (time.perf_counter() - start)
        print(f"{folder.name:<20}{n_found} of {len(clips)}, {n_found / len(clips):.1%}, at {speed:.0f} x real time")
