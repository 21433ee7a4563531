import matplotlib
import numpy as np
import pandas as pd
import pytest
import soundfile
from hypothesis import HealthCheck, settings
from PIL import Image

from sklaffect.datasets import make_continuous_emotion, make_emotional_speech, make_faces, make_spoken_words

matplotlib.use("agg")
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


@pytest.fixture(scope="session")
def streams():
    """Synthetic recordings of about 30 s, with arousal and valence a second late."""
    return make_continuous_emotion(n_speakers=6, duration=30, random_state=0)


@pytest.fixture(scope="session")
def streams_folder(streams, tmp_path_factory):
    """Four of `streams`, listed in `traces.csv`, each with a table of its own in `ratings/`."""
    root, speakers = tmp_path_factory.mktemp("streams"), streams.groups[:4]
    for folder in ("audio", "ratings"):
        (root / folder).mkdir()
    for speaker, waveform, trace in zip(speakers, streams.data, streams.target, strict=False):
        soundfile.write(root / f"audio/{speaker}.wav", waveform, 16000)
        times = pd.Index((np.arange(len(trace)) * 0.04).round(2), name="time")
        pd.DataFrame(trace, times, streams.target_names).to_csv(root / f"ratings/{speaker}.csv")
    rows = "".join(f"audio/{speaker}.wav,ratings/{speaker}.csv,{speaker}\n" for speaker in speakers)
    (root / "traces.csv").write_text(f"path,ratings,speaker\n{rows}")
    return root


@pytest.fixture(scope="session")
def words():
    """Synthetic words: 24, each said once by 4 speakers."""
    return make_spoken_words(n_words=24, random_state=0)


@pytest.fixture(scope="session")
def words_folder(words, tmp_path_factory):
    """`words` as Speech Commands has its own: `<word>/<speaker>_nohash_0.wav`."""
    root = tmp_path_factory.mktemp("words")
    for waveform, word, speaker in words.frame.itertuples(index=False):
        (root / word).mkdir(exist_ok=True)
        soundfile.write(root / word / f"{speaker}_nohash_0.wav", waveform, 16000)
    return root


@pytest.fixture(scope="session")
def faces():
    """Drawn faces: 8 people, 4 expressions and 4 takes."""
    return make_faces(random_state=0)


@pytest.fixture(scope="session")
def faces_folder(faces, tmp_path_factory):
    """`faces` as `<label>/<person>_<number>.png`, with `table.csv` beside the class folders."""
    root = tmp_path_factory.mktemp("faces")
    names = [f"{row.label}/{row.speaker}_{row.Index:03}.png" for row in faces.frame.itertuples()]
    for name, pixels in zip(names, faces.data, strict=True):
        (root / name).parent.mkdir(exist_ok=True)
        Image.fromarray(pixels).save(root / name)
    faces.frame.assign(photo=names).to_csv(root / "table.csv", index=False)
    return root


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """The folder of a tiny Whisper with random weights."""
    from encoders import save_encoder

    save_encoder(folder := tmp_path_factory.mktemp("encoder"))
    return folder
