import time

import numpy as np
import pytest
import soundfile
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sklaffect.base import AudioExtractor
from sklaffect.exceptions import AudioError
from sklaffect.features import IS09Features
from sklaffect.preprocessing import LevelNormalizer, SilenceTrimmer
from sklaffect.recipes import make_recipe

calls = []


class Length(AudioExtractor):
    feature_names = ("samples",)

    def _transform_clip(self, waveform, sample_rate):
        calls.append(len(waveform))
        return [len(waveform)]


def test_all_bad_recordings_are_reported_together(tmp_path, speech):
    with pytest.raises(AudioError) as caught:
        IS09Features().transform([speech, tmp_path / "missing.wav", speech[:399], speech * np.nan])
    missing, short, nan = caught.value.problems
    assert "missing.wav" in missing
    assert short.startswith("X[2]") and "0.025 s" in short
    assert nan.startswith("X[3]")


def test_the_cache_follows_content_and_parameters(tmp_path):
    path, extractor = tmp_path / "a.wav", Length(memory=tmp_path / "cache")
    soundfile.write(path, np.zeros(1000), 16000)
    calls.clear()
    assert [extractor.transform([path]).item() for _ in range(2)] == [1000, 1000]
    assert calls == [1000]
    soundfile.write(path, np.zeros(2000), 16000)
    assert extractor.transform([path]).item() == 2000
    assert extractor.set_params(sample_rate=8000).transform([path]).item() == 1000
    assert extractor.set_params(verbose=True).transform([path]).item() == 1000
    assert calls == [1000, 2000, 1000]


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_search_stores_each_recording_and_copy_once(corpus, tmp_path, n_jobs):
    model = make_recipe("emotion-svm", audiounion__memory=tmp_path)
    GridSearchCV(model, {"svmclassifier__C": [1, 10]}, cv=2, n_jobs=n_jobs).fit(corpus.data[:16], corpus.target[:16])
    assert len(list(tmp_path.rglob("*.npy"))) == 16 * (1 + model.n_copies)


def test_a_damaged_cache_entry_is_made_again(tmp_path):
    extractor = Length(memory=tmp_path)
    extractor.transform([np.zeros(50)])
    [entry] = tmp_path.rglob("*.npy")
    entry.write_bytes(entry.read_bytes()[:-2])
    assert extractor.transform([np.zeros(50)]).item() == 50


def test_workers_follow_the_working_directory(corpus_folder, monkeypatch):
    for label in ("sad", "angry"):
        monkeypatch.chdir(corpus_folder / label)
        names = [path.name for path in (corpus_folder / label).iterdir()]
        np.testing.assert_array_equal(IS09Features(n_jobs=2).transform(names), IS09Features().transform(names))


def test_a_preprocessor_equals_the_same_steps_in_front(corpus):
    steps, clips = [SilenceTrimmer(), LevelNormalizer()], corpus.data[:3]
    inside = IS09Features(preprocessor=make_pipeline(*steps)).transform(clips)
    np.testing.assert_array_equal(inside, make_pipeline(*steps, IS09Features()).fit_transform(clips))
    with pytest.raises(ValueError, match="audio-to-audio"):
        IS09Features(preprocessor=StandardScaler()).fit(clips)


def test_long_work_shows_progress(capsys):
    class Slow(Length):
        def _transform_clip(self, waveform, sample_rate):
            time.sleep(0.75)
            return [0]

    Slow(verbose=True).transform(np.zeros((3, 100)))
    assert "/3" in capsys.readouterr().err
