import numpy as np
import pandas as pd
import pytest
import soundfile
from hypothesis import HealthCheck, settings

from sklaffect.datasets import make_emotional_speech

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpus():
    """Synthetic speech: 6 speakers, 4 emotions and 4 takes."""
    return make_emotional_speech(n_speakers=6, n_repeats=4, random_state=0)


@pytest.fixture(scope="session")
def speech(corpus):
    """One synthetic clip that 16 bits hold exactly."""
    return np.round(corpus.data[0] * 2**15) / np.float32(2**15)


@pytest.fixture(scope="session")
def corpus_folder(corpus, tmp_path_factory):
    """`corpus` as `<label>/<speaker>_<number>.wav`, with `table.csv` beside the class folders."""
    root, names = tmp_path_factory.mktemp("corpus"), []
    for number, (waveform, label, speaker) in enumerate(corpus.frame.itertuples(index=False)):
        names.append(f"{label}/{speaker}_{number:03}.wav")
        (root / label).mkdir(exist_ok=True)
        soundfile.write(root / names[-1], waveform, 16000)
    pd.DataFrame({"path": names, "label": corpus.target, "speaker": corpus.groups}).to_csv(
        root / "table.csv", index=False
    )
    return root
