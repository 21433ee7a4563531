"""A sound or video file's frames, as a player takes them: from its default track, on its clock, and past damage."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, pairwise
from typing import Any, NamedTuple

import av
from av.stream import Disposition

from sklaffect._utils.files import StrPath
from sklaffect._utils.remarks import remark
from sklaffect.exceptions import DamagedFileWarning

MAX_DURATION = 4 * 3600.0

_SAFE = {"protocol_whitelist": "none"}  # a playlist must not open other files or addresses
# Most of the time spent on a short WAV would go to probing for a hidden codec.
_OPTIONS = {"audio": {**_SAFE, "max_probe_packets": "1"}, "video": _SAFE}
_TAGS = (b"ID3", b"TAG", b"APETAGEX", b"LYRICSBEGIN")  # which joined files have among their packets
_JOIN = 10  # seconds. In a format that can be cut and joined, a longer jump starts another recording


class Track(NamedTuple):
    """One stream of an open file."""

    container: Any
    stream: Any
    decoder: Any


def check_duration(seconds: float, max_duration: float) -> None:
    """Raise if a recording is past the limit."""
    if seconds > max_duration:
        raise ValueError(
            f"it lasts {seconds:.6g} s or more, and the limit is {max_duration:.6g} s. Split it, or raise max_duration."
        )


def _preference(stream: Any) -> tuple[bool, bool]:
    return Disposition.attached_pic not in stream.disposition, Disposition.default in stream.disposition


def _decoder(stream: Any, signature: bytes) -> Any:
    usual = stream.codec_context
    if usual is None:
        raise ValueError(f"its {stream.type} has a codec that FFmpeg doesn't know. Export it in another format.")
    if signature != b"RIFX" or not usual.name.endswith("le"):
        return usual
    # FFmpeg reads a big-endian WAV's header, and then takes its samples for little-endian.
    decoder: Any = av.CodecContext.create(usual.name.removesuffix("le") + "be", "r")
    decoder.sample_rate, decoder.layout = usual.sample_rate, usual.layout
    return decoder


@contextmanager
def open_track(path: StrPath, kind: str, max_duration: float) -> Iterator[Track]:
    """A file's default "audio" or "video" track. What goes wrong within becomes a ValueError."""
    remedy = "Give a sound file such as WAV, FLAC or MP3." if kind == "audio" else "Give a video such as MP4 or WebM."
    try:
        # Given a name and not a file, FFmpeg would read it as a URL.
        with open(os.path.expanduser(path), "rb", buffering=0) as file:
            if not (signature := file.read(4)):
                raise ValueError("the file is empty. Copy or record it again.")
            file.seek(0)
            with av.open(file, "r", container_options=_OPTIONS[kind]) as container:
                if not (streams := getattr(container.streams, kind)):
                    raise ValueError(f"the file has no {kind} stream. {remedy}")
                if not _can_be_joined(container):  # where the length is a guess from the first and last timestamps
                    check_duration((container.duration or 0) / av.time_base, max_duration)
                stream = max(streams, key=_preference)
                yield Track(container, stream, _decoder(stream, signature))
    except av.FFmpegError as error:
        raise ValueError(f"the file is not {kind}, or is damaged ({error.strerror}). {remedy}") from None
    except OSError as error:
        raise ValueError(f"the file can't be opened ({error.strerror}). Check the path.") from None


def _can_be_joined(container: Any) -> bool:
    return bool(container.format.flags & av.format.Flags.ts_discont.value)


def _is_last(packet: Any, stream: Any) -> bool:
    """Whether a packet reaches the end that the file states for its stream."""
    if packet is None or None in (packet.pts, packet.duration, stream.duration):
        return False
    return packet.pts + packet.duration >= (stream.start_time or 0) + stream.duration


def _packets(track: Track) -> Iterator[Any]:
    """The packets that aren't empty, then the error if one ends them early, and last None, which drains a decoder."""
    packet = None
    try:
        for packet in track.container.demux(track.stream):
            if packet.size:
                yield packet
    except av.InvalidDataError as error:
        if not _is_last(packet, track.stream):
            yield error
    yield None


def _decoded(track: Track) -> Iterator[Any]:
    """The frames, with None wherever something that had sound or picture in it was skipped."""
    is_mp3 = track.container.format.name == "mp3"
    skipped: list[bytes] = []  # how each of the latest unusable packets starts, past any zeros
    n_decoded, errors = 0, 0
    for packet in _packets(track):
        try:
            if isinstance(packet, Exception):
                raise packet
            frames = track.decoder.decode(packet)
            # The MP3 decoder passes over zeros without a word.
            is_damaged = packet is not None and (packet.is_corrupt or (is_mp3 and memoryview(packet)[0] == 0))
        except av.FFmpegError:
            frames, is_damaged, errors = [], True, errors + 1
            if not n_decoded and (packet is None or errors > 200):
                raise
        if is_damaged:
            skipped.append(bytes(packet).lstrip(b"\0")[:16] if isinstance(packet, av.Packet) else b"?")
        if skipped and (frames or packet is None):
            is_tag = next(filter(None, skipped), b"").startswith(_TAGS)
            is_padding = not any(skipped) and not frames
            if not is_tag and not is_padding:
                yield None
            skipped = []
        n_decoded += len(frames)
        yield from frames
    if errors > 2 * n_decoded + 2:
        raise ValueError("the file is damaged, and most of it can't be decoded. Copy or record it again.")


def timed_frames(track: Track) -> Iterator[tuple[float, Any, bool]]:
    """Each frame's time in seconds, the frame, and whether something before it was skipped.

    Sound and picture share the file's clock, which starts with the earlier of them and never runs backwards.
    """
    container, stream = track.container, track.stream
    unit, is_audio = float(stream.time_base), stream.type == "audio"
    longest_jump = _JOIN if _can_be_joined(container) else MAX_DURATION
    picture_length = 0.0 if is_audio else 1 / float(stream.guessed_rate or 25)
    origin = max(container.start_time or 0, 0) / av.time_base
    start = end = 0.0  # of the latest frame
    follows_damage = False
    for frame, following in pairwise(chain(_decoded(track), [None])):
        if frame is None:
            remark(DamagedFileWarning, f"at {end:.2f} s")
            follows_damage = True
            continue
        time = end if frame.pts is None else frame.pts * unit - origin
        if time > end + 1 and following is not None and following.pts is not None and following.pts < frame.pts:
            time = end  # one wild timestamp
        elif not start - 1 <= time <= end + longest_jump:
            origin, time = origin + time - end, end
        start = max(time, start)
        end = start + (frame.samples / frame.sample_rate if is_audio else picture_length)
        yield start, frame, follows_damage
        follows_damage = False
