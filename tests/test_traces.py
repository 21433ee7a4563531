import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from sklaffect.datasets import load_recola, load_semaine, load_traces
from sklaffect.testing import check_component

CLOCK = np.arange(51) * 0.04
LONG = "path,speaker,time,valence,arousal\n" + "".join(f"a.wav,03,{t},{-t},{2 * t}\n" for t in (0, 0.5, 1, 1.5, 2))


def write(path, content=None):
    """Text, or else two seconds of sound."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if content is None:
        soundfile.write(path, np.zeros(44100), 22050)
    else:
        path.write_text(content)
    return path


def table(header, row, times=CLOCK):
    return "\n".join([header, *(row(round(float(t), 2)) for t in times)]) + "\n"


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path / "a.wav").parent


@pytest.mark.parametrize(
    "content",
    [
        LONG,
        "Study 1\n\n" + LONG.replace(",", " ; ").replace(".5", ",5").replace(".0", ",0").replace("time", "Time (s)"),
        "\n".join([LONG.splitlines()[0], *LONG.splitlines()[:0:-1]]),
    ],
)
def test_one_table_is_put_on_the_clock(folder, content):
    corpus = load_traces(write(folder / "t.csv", content))
    assert (corpus.target_names, corpus.groups.tolist(), corpus.step) == (["arousal", "valence"], ["03"], 0.04)
    np.testing.assert_allclose(corpus.target[0], np.c_[2 * CLOCK, -CLOCK])
    check_component(load_traces, folder / "t.csv")


@given(st.sampled_from([0.02, 0.04, 0.1, 0.25, 2]), st.sampled_from([0.01, 0.04, 1 / 30, 0.5]))
def test_any_rate_of_rating_meets_any_step(tmp_path_factory, spacing, step):
    folder = write(tmp_path_factory.mktemp("rates") / "a.wav").parent
    write(folder / "r.csv", table("time,stress", lambda t: f"{t},{t}", np.arange(0, 2.001, spacing)))
    [trace] = load_traces(write(folder / "t.csv", "path,ratings\na.wav,r.csv"), step=step).target
    np.testing.assert_allclose(trace, np.arange(round(2 / step) + 1) * step, atol=1e-6)


def test_gaps_and_raters(folder):
    write(folder / "one.csv", "time,arousal\n0,1\n0.2,1\n0.4,NA\n0.6,1\n1.8,1\n2,1")
    write(folder / "two.csv", "time,arousal\n0,3\n0.2,3")
    [trace] = load_traces(
        write(folder / "t.csv", "path,rater,ratings\na.wav,x,one.csv\na.wav,y,two.csv"), step=0.2
    ).target
    np.testing.assert_array_equal(trace, [2, 2, np.nan, 1, *[np.nan] * 5, 1, 1])
    both = "path,rater,time,arousal\na.wav,x,0,1\na.wav,y,0,3\na.wav,x,2,1\na.wav,y,2,5"
    assert load_traces(write(folder / "t.csv", both), step=1).target[0].tolist() == [2, 2.5, 3]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("path,time,arousal\na.wav,0,1\na.wav,2000,1", r"ends at 2000 s, and a.wav lasts 2 s"),
        ("path,time,arousal\na.wav,0,1\na.wav,0.1,1", r"ends at 0.1 s, and a.wav lasts 2 s"),
        (LONG.replace("-1.5", "high"), "'high', which is not a number, in rows 5"),
        (LONG + "a.wav,03,2,0,0", "more than once, in rows 6, 7"),
        (LONG.replace("03,2", "04,2"), "several speakers"),
        (LONG.replace("a.wav", "b.wav"), "don't exist"),
        ("path,time,x,y\na.wav,2,1,1", "Name them with target"),
        ("path,label\na.wav,sad", "load_table"),
        ("path,ratings\na.wav,lost.csv", r"table\(s\) don't exist"),
    ],
)
def test_faults_are_named(folder, content, message):
    with pytest.raises(ValueError, match=message):
        load_traces(write(folder / "t.csv", content))


def test_recola_as_first_released(tmp_path):
    for speaker in ("P16", "P19", "P20"):
        write(tmp_path / f"RECOLA-Audio-recordings/{speaker}.wav")
    for name, sign in (("valence", "-"), ("arousal", "")):
        for speaker in ("P16", "P19"):
            text = table("time;FM1 ;FM2 ;FF1 ", lambda t, sign=sign: f"{t:.2f};{sign}{t};{sign}{2 * t};0.00")
            write(tmp_path / f"RECOLA-Annotation/emotional_behaviour/{name}/{speaker}.csv", text)
    with pytest.warns(UserWarning, match="left out: P20"):
        corpus, fused = load_recola(tmp_path), load_recola(tmp_path, "valence", fusion="confidence")
    assert corpus.groups.tolist() == ["P16", "P19"] and "cv" not in corpus
    np.testing.assert_allclose(corpus.target[1], np.c_[CLOCK, -CLOCK])
    np.testing.assert_allclose(fused.target[1], -1.5 * CLOCK)
    (tmp_path / "RECOLA-Audio-recordings/P16.wav").unlink()
    with pytest.raises(ValueError, match=r"lacks RECOLA-Audio-recordings/P16\.wav"):
        load_recola(tmp_path)
    with pytest.raises(ValueError, match="not laid out as RECOLA"):
        load_recola(tmp_path / "RECOLA-Annotation")


def test_recola_from_avec(tmp_path):
    write(tmp_path / "recordings_audio/test_1.wav")
    header = "@relation gold\n\n@attribute Instance_name string\n@attribute frameTime numeric\n\n\n@data\n"
    for stem in ("train_1", "train_2", "dev_1"):
        write(tmp_path / f"recordings_audio/{stem}.wav")
        for name, level in (("arousal", 0.25), ("valence", -0.5)):
            gold = table(header, lambda t, row=f"{stem},{{}},{level}": row.format(t))
            write(tmp_path / f"ratings_gold_standard/{name}/{stem}.arff", gold)
            write(tmp_path / f"ratings_individual/{name}/{stem}.csv", table("time;FM1 ;FM2 ", lambda t: f"{t};0;1"))
    corpus = load_recola(tmp_path)
    assert [corpus.groups[rows].tolist() for rows in corpus.cv[0]] == [["train_1", "train_2"], ["dev_1"]]
    assert corpus.target[0].tolist() == [[0.25, -0.5]] * 51
    assert load_recola(tmp_path, fusion="mean").target[0].tolist() == [[0.5, 0.5]] * 51


def test_semaine(tmp_path):
    for session, recording in ((2, 1), (10, 1), (11, 4), (12, 5)):
        folder = tmp_path / f"Sessions/{session}"
        write(folder / "session.xml", f'<session recording="{recording}" character="Poppy"/>')
        for who in ("Operator HeadMounted", "User HeadMounted", "User Room"):
            write(folder / f"2009.01.02.10.20.30_{who}_Poppy.wav")
        if session != 12:
            write(folder / "R1S1TUCPoDV.txt", table("", lambda t: f"{t} 0.5", np.arange(1, 101) * 0.02))
            write(folder / "R1S1TUCPoDAn.txt", "0.02 9\n2 9")
    write(tmp_path / "Sessions/2/R3S1TUCPo2DV.txt", table("", lambda t: f"{t} -0.5", np.arange(1, 51) * 0.02))
    write(tmp_path / "Sessions/2/R3S1TUCPoDA.txt", "0 1\n1 1")
    corpus = load_semaine(tmp_path, step=0.5)
    assert (corpus.groups.tolist(), corpus.target_names) == (["1", "1", "4"], ["activation", "valence"])
    assert all("User HeadMounted" in path for path in corpus.data) and np.isnan(corpus.target[1][:, 0]).all()
    np.testing.assert_array_equal(corpus.target[0].T, [[1, 1, 1, np.nan, np.nan], [np.nan, 0, 0, 0.5, 0.5]])
    with pytest.raises(ValueError, match="no traces of power"):
        load_semaine(tmp_path, "valence,power")
