import hashlib
import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest
import soundfile

from sklaffect import datasets
from sklaffect.features import IS09Features


def create(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return root


def test_a_folder_gives_absolute_paths_and_ignores_clutter(tmp_path, monkeypatch):
    create(tmp_path, "sad/01_a.WAV", "sad/more/02_b.flac", "nan/01_c.mp3", "README", "README.md", "sad/Thumbs.db")
    create(tmp_path, "sad/._01_a.WAV", "__MACOSX/sad/x.wav", ".git/x.wav", "docs/notes.txt")
    soundfile.write(tmp_path / "nan/03_blob", np.zeros(500), 16000, format="WAV")
    (tmp_path / "sad/loop").symlink_to(tmp_path)
    monkeypatch.chdir(tmp_path)
    corpus = datasets.load_folder(".", groups=r"(\d+)_")
    names = ["nan/01_c.mp3", "nan/03_blob", "sad/01_a.WAV", "sad/more/02_b.flac"]
    assert corpus.data.tolist() == [str(tmp_path / name) for name in names]
    assert corpus.target.tolist() == ["nan", "nan", "sad", "sad"]
    assert corpus.groups.tolist() == ["01", "03", "01", "02"]
    assert datasets.load_folder(".").groups is None


@pytest.mark.parametrize(
    ("names", "groups", "message"),
    [
        (["sad/a.wav", "Sad/b.wav"], None, "only by case"),
        (["sad/a.wav", "b.wav"], None, "no class folder: b.wav"),
        (["notes.txt"], None, "no recordings"),
        (["sad/1_a.wav", "sad/b.wav"], r"\d+", "no speaker in b.wav"),
        (["sad/a.wav"], "(", "regular expression"),
    ],
)
def test_an_unclear_folder_is_refused(tmp_path, names, groups, message):
    with pytest.raises(ValueError, match=message):
        datasets.load_folder(create(tmp_path, *names), groups=groups)


def test_emodb_names_are_decoded(tmp_path):
    corpus = datasets.load_emodb(create(tmp_path, "wav/03a01Aa.wav", "wav/08b10Wc.flac", "copy/03a01Aa.mp3"))
    assert corpus.frame[["speaker", "label", "sex"]].to_numpy().tolist() == [
        ["03", "fear", "male"],
        ["08", "anger", "female"],
    ]
    with pytest.raises(ValueError, match=r"holiday\.wav"):
        datasets.load_emodb(create(tmp_path, "holiday.wav"))


def test_ravdess_names_are_decoded(tmp_path):
    create(tmp_path, "Actor_01/03-01-05-02-01-02-01.wav", "mirror/Actor_01/03-01-05-02-01-02-01.wav")
    create(
        tmp_path, "Actor_02/03-01-08-01-02-01-02.opus", "Actor_02/03-02-01-01-01-01-02.wav", "02-01-01-01-01-01-02.mp4"
    )
    assert datasets.load_ravdess(tmp_path).frame.drop(columns="audio").to_numpy().tolist() == [
        ["angry", "strong", 1, 2, "01", "male"],
        ["surprised", "normal", 2, 1, "02", "female"],
    ]
    assert datasets.load_ravdess(tmp_path, channel="song").target.tolist() == ["neutral"]


@pytest.fixture
def server(monkeypatch):
    """Serves its `body` on loopback, and notes each request's User-Agent."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            httpd.agents.append(self.headers["User-Agent"])
            self.send_response(200)
            self.end_headers()
            self.wfile.write(httpd.body)

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.agents = []
        threading.Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
        yield httpd
        httpd.shutdown()


@pytest.mark.parametrize(
    ("name", "member", "label"),
    [("emodb", "emodb/wav/03a01Fa.wav", "happiness"), ("ravdess", "Actor_01/03-01-04-01-01-01-01.wav", "sad")],
)
def test_a_download_is_checked_and_made_once(tmp_path, monkeypatch, server, name, member, label):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(member, b"sound")
    monkeypatch.setattr(f"sklaffect.datasets._{name}._URL", f"http://127.0.0.1:{server.server_port}/a.zip?download=1")
    monkeypatch.setattr(f"sklaffect.datasets._{name}._MD5", hashlib.md5(buffer.getvalue()).hexdigest())
    monkeypatch.setenv("SKLAFFECT_DATA", str(tmp_path))
    fetch = getattr(datasets, f"fetch_{name}")

    server.body = buffer.getvalue()[:-5]
    with pytest.raises(OSError, match="could not be downloaded whole"):
        fetch()
    assert not list(tmp_path.iterdir())

    server.body = buffer.getvalue()
    for corpus in (fetch(), fetch(tmp_path)):
        assert corpus.target.tolist() == [label]
        assert Path(corpus.data[0]).read_bytes() == b"sound"
    assert [agent.split("/")[0] for agent in server.agents] == ["sklaffect"] * 2


def test_synthetic_speech_is_seeded_and_differs_by_emotion_and_speaker(corpus):
    again = datasets.make_emotional_speech(n_speakers=1, n_repeats=1, random_state=0)
    np.testing.assert_array_equal(again.data[0], corpus.data[0])
    features = IS09Features().set_output(transform="pandas").transform(corpus.data)
    features["length"] = [len(clip) for clip in corpus.data]
    emotions, speakers = features.groupby(corpus.target).median(), features.groupby(corpus.groups).median()
    assert emotions["F0_sma_max"].idxmax() == "happy"
    assert emotions["pcm_RMSenergy_sma_amean"].idxmax() == "angry"
    assert emotions["length"].idxmax() == emotions["voiceProb_sma_max"].idxmin() == "sad"
    assert speakers["F0_sma_max"].iloc[::2].max() < speakers["F0_sma_max"].iloc[1::2].min()


def test_voxforge_forms_are_read_as_people_filled_them_in(tmp_path):
    forms = {
        "one-20110314-qzt": b"User Name:One\r\nGender: Female\r\nPronunciation dialect: Canadian English\r\n",
        "renamed-20120101-abc": b"user name: one\nPronunciation Dialect: [canadian english];\nMicrophone: caf\xe9",
        "two-part-20090101-xyz": b"Gender: Male.\nPronunciation dialect: South African English.",
        "anonymous-20080101-aaa": b"User Name:anonymous\nPronunciation dialect: Indian English",
        "three-20080101-bbb": b"User Name:three\nPronunciation dialect: Please Select",
        "four-20080101-ccc": None,
    }
    for name, form in forms.items():
        create(tmp_path, f"{name}/wav/a1.wav", f"{name}/flac/a1.flac", f"{name}/etc/PROMPTS")
        if form:
            (tmp_path / name / "etc/README").write_bytes(form)
    with pytest.warns(UserWarning, match="2 submission.* and [01] more"):
        corpus, everyone = (
            datasets.load_voxforge(tmp_path),
            datasets.load_voxforge(tmp_path, accents=["Indian English"], anonymous=True),
        )
    assert corpus.target.tolist() == ["canadian", "canadian", "south african"]
    assert corpus.groups.tolist() == ["one", "one", "two-part"]
    assert corpus.frame["sex"].fillna("").tolist() == ["female", "", "male"]
    assert everyone.groups.tolist() == ["anonymous-20080101-aaa"]
    with pytest.raises(ValueError, match="not where VoxForge has them"):
        datasets.load_voxforge(create(tmp_path, "loose.wav"))
