"""Files give what a player would play and show, at the same times."""

import struct
from fractions import Fraction

import av
import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from test_io import encode, tone

from sklaffect.exceptions import AudioError, DamagedFileWarning
from sklaffect.features import IS09Features
from sklaffect.io import audio_duration, is_silent, load_audio, read_frames
from sklaffect.io._video import is_video


def onset(waveform):
    return np.argmax(np.abs(waveform) > 0.2) / 16000


def late_tone(rate=48000):
    """Two seconds, with a tone from 1.5 s."""
    return np.pad(np.sin(np.arange(rate // 2) * 2 * np.pi * 900 / rate) / 2, (rate * 3 // 2, 0))


def sound_packets(container, samples, codec="aac"):
    stream = container.add_stream(codec, 48000, layout="mono")
    frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "flt", "mono")
    frame.sample_rate, frame.pts = 48000, 0
    return stream, [*stream.encode(frame), *stream.encode()]


def picture_packets(container, pictures, codec="mpeg4", prepare=None):
    stream = container.add_stream(codec, 25, width=pictures[0].shape[1], height=pictures[0].shape[0])
    if prepare:
        prepare(stream)
    packets = [packet for one in pictures for packet in stream.encode(av.VideoFrame.from_ndarray(one))]
    return [*packets, *stream.encode()]


def delay(packets, seconds, start=-np.inf):
    for packet in packets:
        if packet.pts * packet.time_base >= start:
            shift = int(seconds / packet.time_base)
            packet.pts, packet.dts = packet.pts + shift, packet.dts + shift


def in_order(packets):
    return sorted(packets, key=lambda packet: packet.dts * packet.time_base)


@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE"])
def test_big_endian_wav_is_read_as_soundfile_reads_it(tmp_path, subtype):
    soundfile.write(tmp_path / "a.wav", np.column_stack([tone(16000)] * 2), 16000, subtype, endian="BIG")
    np.testing.assert_allclose(load_audio(tmp_path / "a.wav"), soundfile.read(tmp_path / "a.wav")[0][:, 0], atol=1e-6)


@given(st.lists(st.sampled_from([1, -1, 0]), min_size=1, max_size=5), st.integers(0, 5))
def test_inverted_and_dead_channels_leave_the_sound_as_it_is(others, place):
    signs = np.insert(others, min(place, len(others)), 1)
    expected = tone(16000) * signs[np.flatnonzero(signs)[0]]
    np.testing.assert_allclose(load_audio(tone(16000)[:, None] * signs), expected, atol=1e-6)


def test_an_inverted_channel_in_a_file_is_not_silence_and_two_talkers_are_averaged(tmp_path):
    soundfile.write(tmp_path / "a.wav", tone(48000, 3)[:, None] * [1, -1], 48000, "FLOAT")
    np.testing.assert_allclose(load_audio(tmp_path / "a.wav"), tone(16000, 3), atol=1e-4)
    assert not is_silent(tmp_path / "a.wav")
    talkers = np.random.default_rng(0).normal(0, 0.1, (16000, 2))
    np.testing.assert_allclose(load_audio(talkers), talkers.mean(axis=1), atol=1e-6)


@pytest.mark.parametrize("name", ["a.mkv", "a.mp4", "a.ts"])
def test_sound_that_starts_late_stays_on_the_pictures_clock(tmp_path, name):
    with av.open(str(tmp_path / name), "w") as container:
        pictures = picture_packets(container, np.zeros((150, 32, 32, 3), np.uint8))
        _, sound = sound_packets(container, late_tone())
        delay(sound, 3)
        container.mux(in_order(pictures + sound))
    assert onset(load_audio(tmp_path / name)) == pytest.approx(4.5, abs=0.05)
    assert next(read_frames(tmp_path / name))[0] == 0


def test_a_hole_in_the_timestamps_is_silence_and_is_reported(tmp_path):
    with av.open(str(tmp_path / "a.mkv"), "w") as container:
        _, sound = sound_packets(container, late_tone())
        delay(sound, 4, start=1)
        container.mux(sound)
    with pytest.warns(DamagedFileWarning, match=r"a.mkv \(from 1.0\d to 5.0\d s\)") as caught:
        assert onset(load_audio(tmp_path / "a.mkv")) == pytest.approx(5.5, abs=0.05)
    assert caught[0].filename == __file__
    with pytest.warns(DamagedFileWarning, match=r"X\[1\] .*a.mkv") as caught:
        IS09Features(n_jobs=2).transform([tone(16000), tmp_path / "a.mkv"])
    assert caught[0].filename == __file__
    with pytest.raises(AudioError, match="limit is 3 s"):
        load_audio(tmp_path / "a.mkv", max_duration=3)


def test_the_default_track_is_played(tmp_path):
    with av.open(str(tmp_path / "a.mkv"), "w") as container:
        (first, silence), (second, sound) = (sound_packets(container, late_tone() * gain) for gain in (0, 1))
        first.disposition, second.disposition = 0, av.stream.Disposition.default.value
        container.mux(in_order(silence + sound))
    assert onset(load_audio(tmp_path / "a.mkv")) == pytest.approx(1.5, abs=0.05)


@pytest.mark.parametrize(("name", "codec"), [("a.mp3", "libmp3lame"), ("a.opus", "libopus"), ("a.ts", "aac")])
def test_joined_files_are_read_whole_without_a_warning(tmp_path, name, codec):
    first, second = (encode(tmp_path / name, codec, one).read_bytes() for one in (late_tone() * 0, late_tone()))
    (tmp_path / name).write_bytes(first + second)
    assert onset(load_audio(tmp_path / name)) == pytest.approx(3.5, abs=0.15)


@pytest.mark.parametrize("padding", [bytes(2000), b"TAG" + bytes(125)], ids=["zeros", "a tag"])
def test_padding_after_an_mp3_loses_nothing(tmp_path, padding):
    path = encode(tmp_path / "a.mp3", "libmp3lame", late_tone())
    expected = load_audio(path)
    path.write_bytes(path.read_bytes() + padding)
    np.testing.assert_allclose(load_audio(path)[:31000], expected[:31000], atol=1e-6)


def sealed(page):
    page[22:26], crc = bytes(4), 0
    for byte in page:
        crc ^= byte << 24
        for _ in range(8):
            crc = (crc << 1 ^ (0x04C11DB7 if crc >> 31 else 0)) & 0xFFFFFFFF
    page[22:26] = struct.pack("<I", crc)
    return bytes(page)


def test_an_empty_last_ogg_page_loses_nothing(tmp_path):
    soundfile.write(path := tmp_path / "a.ogg", late_tone(16000), 16000)
    start = (ogg := path.read_bytes()).rindex(b"OggS")
    last, closing = bytearray(ogg[start:]), bytearray(ogg[start : start + 26] + b"\1\0")
    last[5] &= ~4
    closing[5], closing[18] = 4, closing[18] + 1
    path.write_bytes(ogg[:start] + sealed(last) + sealed(closing))
    assert audio_duration(path) == pytest.approx(2, abs=0.05)


@pytest.mark.parametrize(("name", "codec"), [("a.m4a", "aac"), ("a.flac", "flac"), ("a.mp3", "libmp3lame")])
def test_the_sound_after_a_damaged_packet_is_at_its_own_time(tmp_path, name, codec):
    noise = np.random.default_rng(0).normal(0, 0.01, 96000)
    path = encode(tmp_path / name, codec, late_tone() + noise)
    with av.open(str(path)) as container:
        packet = next(one for one in container.demux() if one.pts * one.time_base > 0.7)
    content = bytearray(path.read_bytes())
    content[packet.pos + 4 : packet.pos + packet.size] = b"\xff" * (packet.size - 4)
    path.write_bytes(content)
    with pytest.warns(DamagedFileWarning, match=name):
        assert onset(load_audio(path)) == pytest.approx(1.5, abs=0.03)


def marked_picture():
    picture = np.zeros((32, 64, 3), np.uint8)
    picture[:16, :16, 0] = picture[:16, 48:, 1] = 255
    return picture


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("is_mirrored", [False, True])
def test_frames_are_turned_and_mirrored_as_the_file_says(tmp_path, degrees, is_mirrored):
    """FFmpeg's options turn a picture anticlockwise, and then mirror it."""
    with av.open(str(tmp_path / "a.mp4"), "w") as container:
        turn = lambda stream: stream.set_display_rotation(degrees, hflip=is_mirrored)  # noqa: E731
        container.mux(picture_packets(container, [marked_picture()] * 3, prepare=turn))
    expected = np.rot90(marked_picture(), degrees // 90)[:, :: -1 if is_mirrored else 1]
    assert np.abs(next(read_frames(tmp_path / "a.mp4"))[1] - expected.astype(int)).mean() < 8


def test_a_camcorders_file_has_square_pixels_and_starts_at_zero(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(3, 2)

    with av.open(str(tmp_path / "take"), "w", "mpegts") as container:
        packets = picture_packets(container, [marked_picture()] * 25, "mpeg4", widen)
        delay(packets, 3600)
        container.mux(packets)
    times, pictures = zip(*read_frames(tmp_path / "take"), strict=True)
    assert times == pytest.approx([0, 0.2, 0.4, 0.6, 0.8])
    assert pictures[0].shape == (32, 96, 3)
    assert is_video(tmp_path / "take")
