import struct

import av
import numpy as np
import pandas as pd
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from sklaffect.exceptions import AudioError
from sklaffect.io import as_clips, is_silent, load_audio


def tone(rate, seconds=1.0):
    time = np.arange(round(rate * seconds)) / rate
    return 0.3 * np.sin(2 * np.pi * 440 * time) * np.sin(np.pi * time / seconds)


def encode(path, codec, samples, rate=48000, video=False, options=None):
    with av.open(str(path), "w") as container:
        picture = container.add_stream("mpeg4", 5, width=32, height=32) if video else None
        sound = container.add_stream(codec, rate, layout="mono", options=options) if codec else None
        if picture:
            for _ in range(5):
                container.mux(picture.encode(av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))))
            container.mux(picture.encode())
        if sound:
            frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "flt", "mono")
            frame.sample_rate, frame.pts = rate, 0
            container.mux([*sound.encode(frame), *sound.encode()])
    return path


@pytest.mark.parametrize(
    ("kind", "subtype", "error"),
    [
        ("WAV", "PCM_U8", 1e-2),
        ("WAV", "PCM_16", 1e-4),
        ("WAV", "PCM_24", 1e-6),
        ("WAV", "PCM_32", 1e-6),
        ("WAV", "FLOAT", 1e-6),
        ("WAV", "DOUBLE", 1e-6),
        ("WAV", "ULAW", 1e-2),
        ("WAVEX", "PCM_24", 1e-6),
        ("FLAC", "PCM_24", 1e-6),
        ("NIST", "PCM_16", 1e-4),
        ("AIFF", "PCM_16", 1e-4),
    ],
)
def test_formats_are_read_whatever_the_extension(tmp_path, kind, subtype, error):
    path = tmp_path / "a café: 100%d.MP3"
    soundfile.write(path, tone(16000), 16000, subtype, format=kind)
    for form in (path, str(path)):
        np.testing.assert_allclose(load_audio(form), tone(16000), atol=error)


@pytest.mark.parametrize(
    ("name", "codec", "video"),
    [
        ("a.mp3", "libmp3lame", False),
        ("a.opus", "libopus", False),
        ("a.m4a", "aac", False),
        ("a.webm", "libopus", False),
        ("a.mp4", "aac", True),
    ],
)
def test_compressed_files_are_read_whole(tmp_path, name, codec, video):
    waveform = load_audio(encode(tmp_path / name, codec, tone(48000, 3), video=video))
    assert len(waveform) == pytest.approx(48000, abs=400)
    assert np.corrcoef(waveform[:47000], tone(16000, 3)[:47000])[0, 1] > 0.99


def test_vorbis_is_read_to_its_last_block(tmp_path):
    soundfile.write(tmp_path / "a.ogg", tone(16000), 16000)
    np.testing.assert_allclose(load_audio(tmp_path / "a.ogg")[:15700], tone(16000)[:15700], atol=0.03)


@pytest.mark.parametrize("rate", [8000, 22050, 44100, 48000])
def test_channels_are_averaged_and_rates_converted(tmp_path, rate):
    stereo = tone(rate, 3)[:, None] * [1.5, 0.5]
    soundfile.write(tmp_path / "a.wav", stereo, rate, "FLOAT")
    for form in (tmp_path / "a.wav", (stereo, rate), (stereo.T, rate)):
        np.testing.assert_allclose(load_audio(form), tone(16000, 3), atol=1e-4)


def test_tags_that_are_not_utf8_do_no_harm(tmp_path):
    soundfile.write(tmp_path / "a.wav", tone(16000), 16000)
    plain = (tmp_path / "a.wav").read_bytes()
    tag = b"INFOINAM" + struct.pack("<I", 6) + b"\xc4rger\0"
    body = plain[8:36] + b"LIST" + struct.pack("<I", len(tag)) + tag + plain[36:]
    (tmp_path / "b.wav").write_bytes(b"RIFF" + struct.pack("<I", len(body)) + body)
    np.testing.assert_array_equal(load_audio(tmp_path / "b.wav"), load_audio(tmp_path / "a.wav"))


@given(arrays(np.int16, st.integers(40, 200)))
def test_every_type_and_shape_of_array_gives_one_waveform(samples):
    expected = samples / np.float32(2**15)
    pair = np.column_stack([samples, samples])
    for form in (
        samples,
        samples.astype(np.int32) << 16,
        samples / 2**15,
        samples[None],
        samples[:, None],
        pair,
        pair.T,
    ):
        np.testing.assert_array_equal(load_audio(form), expected, strict=True)


def test_peaks_above_one_are_kept():
    assert load_audio(10 * tone(16000)).max() == pytest.approx(3, abs=0.01)


def test_bad_recordings_are_named_with_the_cause(tmp_path):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "text.wav").write_text("hello")
    soundfile.write(tmp_path / "header.wav", np.zeros(0), 16000)
    soundfile.write(tmp_path / "nan.wav", np.full(500, np.nan), 16000, "FLOAT")
    encode(tmp_path / "mute.mp4", None, None, video=True)
    causes = {
        "empty.wav": "is empty",
        "text.wav": "not audio",
        "header.wav": "no samples",
        "nan.wav": "NaN",
        "mute.mp4": "no audio stream",
        "missing.wav": "No such file",
    }
    for name, cause in causes.items():
        with pytest.raises(AudioError, match=f"{name}: .*{cause}"):
            load_audio(tmp_path / name)


def test_a_playlist_opens_no_other_file(tmp_path, monkeypatch):
    soundfile.write(tmp_path / "other.wav", tone(16000), 16000)
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile other.wav\n")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(AudioError):
        load_audio("list.wav")


def test_the_duration_limit_can_be_moved(tmp_path):
    soundfile.write(tmp_path / "a.wav", tone(16000, 3), 16000)
    for form in (tmp_path / "a.wav", tone(16000, 3)):
        with pytest.raises(AudioError, match="limit is 2 s"):
            load_audio(form, max_duration=2)
        assert len(load_audio(form, max_duration=3)) == 48000


def test_silence_is_told_from_quiet_sound():
    dither = np.random.default_rng(0).integers(-1, 2, 16000, dtype=np.int16)
    assert all(map(is_silent, (np.zeros(100), np.full(100, 0.5), dither)))
    assert not is_silent(np.pad(tone(16000) / 300, 100_000))


@pytest.mark.parametrize(
    ("X", "remedy"),
    [
        ("a.wav", r"\['a.wav'\]"),
        (np.zeros(1000), r"\[waveform\]"),
        ((np.zeros(1000), 16000), r"\[\(waveform, rate\)\]"),
        (np.zeros((1000, 2)), r"\[waveform\]"),
        (pd.DataFrame({"a": ["x"], "b": ["y"]}), "'audio'"),
        ([], "at least one"),
    ],
)
def test_a_wrong_form_of_x_shows_the_right_call(X, remedy):
    with pytest.raises(ValueError, match=remedy):
        as_clips(X)
