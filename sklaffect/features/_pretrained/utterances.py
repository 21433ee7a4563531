"""Parting a recording at its long silences, so that an encoder hears one utterance at a time."""

import numpy as np

from sklaffect._dsp.stretches import true_runs

_FRAME, _LEAST_SOUND, _SHORTEST = 0.01, 0.1, 1.2  # seconds
_SILENCE_DB = 45  # below the recording's RMS


def split_utterances(waveform: np.ndarray, rate: int, pause: float) -> list[np.ndarray]:
    """The sound between silences of `pause` seconds or more. What is too short for an utterance joins a neighbour."""
    frame = round(_FRAME * rate)
    levels = waveform[: len(waveform) // frame * frame].reshape(-1, frame).std(axis=1)
    silences = true_runs(levels < waveform.std() * 10 ** (-_SILENCE_DB / 20)) * frame
    silences = silences[silences[:, 1] - silences[:, 0] >= pause * rate]
    first, *others = np.split(waveform, silences.ravel())[::2]
    utterances, length = [[first]], len(first)
    left = sum(map(len, others))
    for sound in others:
        if min(length, left) >= _SHORTEST * rate:
            utterances.append([])
            length = 0
        utterances[-1].append(sound)
        length, left = length + len(sound), left - len(sound)
    joined = [np.concatenate(sounds) for sounds in utterances]
    return joined if len(joined[0]) >= _LEAST_SOUND * rate else [waveform]
