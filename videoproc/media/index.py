"""The GOP index, from demuxing alone."""

from array import array
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from videoproc.errors import VideoError
from videoproc.media.container import display_size, open_video, packets
from videoproc.records.video import VideoIndex

MAX_LENGTH_H = 24
MAX_FRAME_RATE_HZ = 240
# Files of these formats can simply be put end to end.
_JOINABLE = ("mpegts", "mpeg")
_MAX_STEP_BACK_S, _MAX_STEP_ON_S, _MAX_REORDER_S = 0.2, 600, 5
_EARLY_FRAMES = 2000
_BROWSER_CODECS = ("h264", "vp8", "vp9", "av1")


@dataclass(slots=True)
class _Scan:
    """What a pass over the packets finds, in ticks of the video stream."""

    shown: "array[int]" = field(default_factory=lambda: array("q"))
    keys: list[tuple[int, int, int]] = field(default_factory=list)  # pts, seek time, byte
    damaged: list[int] = field(default_factory=list)
    doubtful: list[int] = field(default_factory=list)
    joins: list[tuple[int, float]] = field(default_factory=lambda: [(0, 0.0)])
    end_s: float = 0.0
    last_byte: int = 0


def _check_limits(length_s: float, steps_s: np.ndarray) -> None:
    if length_s > MAX_LENGTH_H * 3600 + 1:
        raise VideoError(f"it is {length_s / 3600:.1f} hours long; the limit is {MAX_LENGTH_H}")
    # Matroska rounds times to milliseconds, so single steps mislead.
    if len(steps_s) > 20 and (rate := 1 / max(steps_s.mean(), 1e-9)) > MAX_FRAME_RATE_HZ + 2:
        raise VideoError(f"its frame rate is {rate:.0f}; the limit is {MAX_FRAME_RATE_HZ}")


def _stated_end_s(container: InputContainer, stream: VideoStream, tick_s: Fraction) -> float:
    # FFmpeg shortens the length of an AVI file that is cut short, but not its count of frames.
    ticks = stream.frames if container.format.name == "avi" else stream.duration
    if ticks:
        return float(((stream.start_time or 0) + ticks) * tick_s)
    return (container.duration or -np.inf) / av.time_base


def _lost_start_s(container: InputContainer, stream: VideoStream, scan: _Scan) -> float:
    """Return how long before the first keyframe that was read the file's own index begins."""
    if container.format.name in _JOINABLE or not scan.keys:
        return 0  # these may begin anywhere
    with suppress(av.FFmpegError):
        container.seek(0)  # Matroska's index is read only now
    _, first, byte = scan.keys[0]
    listed = stream.index_entries[0].timestamp if len(stream.index_entries) else first
    # The index may be lost as well, but then the bytes before the keyframe are as many as its time.
    if (
        2 * byte * max(scan.shown, default=0) > first * scan.last_byte > 0
        and "matroska" in container.format.name
    ):
        listed = 0
    return max(0, float((first - max(listed, 0)) * (stream.time_base or 0)))


def _continued(
    given: Iterator[av.Packet], stream: VideoStream, tick_s: float, scan: _Scan
) -> Iterator[av.Packet]:
    """Restamp the video packets of joined recordings so that each follows on from the last."""
    shift, end, last, step = 0, 0, None, 1
    for packet in (own for own in given if own.stream is stream):
        assert packet.pts is not None
        dts = packet.pts if packet.dts is None else packet.dts
        if abs(packet.pts - dts) * tick_s > _MAX_REORDER_S:
            packet.pts, packet.is_corrupt = dts, True
        if last is None or -_MAX_STEP_BACK_S < (dts - last) * tick_s < _MAX_STEP_ON_S:
            step = packet.duration or step
        else:
            shift = end - packet.pts
            scan.joins.append((packet.pos or scan.last_byte + 1, shift * tick_s))
        last, packet.pts, packet.dts = dts, packet.pts + shift, dts + shift
        end = max(end, packet.pts + step)
        yield packet


def _scan(container: InputContainer, stream: VideoStream, tick_s: float) -> _Scan:
    scan, codec = _Scan(), stream.codec_context
    # Where only the whole file states a length, as in Matroska, its sound may fill that.
    given = packets(container, stream, *(() if stream.duration else container.streams.audio))
    if container.format.name in _JOINABLE:
        given = _continued(given, stream, tick_s, scan)
    # These packets begin with a length, which shows damage at no cost in decoding.
    setup = (codec.extradata or b"").ljust(22, b"\0")
    sized = setup[0] == 1 and setup[{"h264": 4, "hevc": 21}.get(codec.name, 0)] & 3 == 3
    ends, video = [0] * len(container.streams), stream.index
    for packet in given:
        pts, own = packet.pts or 0, packet.stream_index
        ends[own] = max(ends[own], pts + (packet.duration or 0))
        if own != video:
            continue
        scan.last_byte = packet.pos or scan.last_byte
        if packet.is_keyframe and (not scan.keys or pts > scan.keys[-1][0]):
            seek_ts = pts if packet.dts is None else min(pts, packet.dts)
            scan.keys.append((pts, seek_ts, scan.last_byte))
            _check_limits((pts - scan.keys[0][0]) * tick_s, np.empty(0))
        if scan.keys and pts >= scan.keys[0][0] and not packet.is_discard:
            scan.shown.append(pts)
            if sized and not 0 < int.from_bytes(memoryview(packet)[:4]) <= packet.size - 4:
                scan.damaged.append(pts)
            elif packet.is_corrupt:
                scan.doubtful.append(pts)
            if len(scan.shown) == _EARLY_FRAMES:
                _check_limits(0, np.diff(np.sort(scan.shown)) * tick_s)
    scan.end_s = max(
        float(end * (own.time_base or 0)) for own, end in zip(container.streams, ends, strict=False)
    )
    return scan


def index_video(path: Path) -> VideoIndex:
    """List a video's frames and keyframes without decoding any."""
    with open_video(path) as (container, stream):
        tick_s, kind = stream.time_base or Fraction(1), container.format.name
        size = display_size(stream)
        stated_end_s = _stated_end_s(container, stream, tick_s)
        if kind not in _JOINABLE:
            _check_limits(stated_end_s - float((stream.start_time or 0) * tick_s), np.empty(0))
        scan = _scan(container, stream, float(tick_s))
        lost_start_s = _lost_start_s(container, stream, scan)
        in_browsers = (
            kind.startswith(("mov", "matroska")) and stream.codec.canonical_name in _BROWSER_CODECS
        )
    if not scan.shown:
        raise VideoError("the video stream holds no picture that can be decoded")

    pts = np.unique(scan.shown)
    last_length = np.median(np.diff(pts)) if len(pts) > 1 else 1
    time_s = (
        (np.append(pts, pts[-1] + last_length) - pts[0]) * tick_s.numerator / tick_s.denominator
    )
    _check_limits(time_s[-1], np.diff(time_s))
    key_pts, key_ts, key_byte = np.array(scan.keys, dtype=np.int64).T
    key_frame = np.searchsorted(pts, key_pts)
    # An edit list can hide whole GOPs at either end.
    used = key_frame < np.append(key_frame[1:], len(pts))
    # A transport stream's counter also breaks where whole parts were joined, with no frame lost.
    doubtful = np.searchsorted(pts, scan.doubtful).tolist()
    broken = [
        n
        for n in doubtful
        if np.diff(pts[max(0, n - 8) : n + 8]).max(initial=0) > 1.5 * last_length
    ]
    joined = len(scan.joins) > 1
    cut_short_s = 0 if joined else max(stated_end_s - scan.end_s, 0)
    if kind in _JOINABLE or stated_end_s < 0:
        # These state no length, but one that could not be followed has bytes left over.
        left_over = path.stat().st_size / (scan.last_byte + 1) - 1
        cut_short_s = max(cut_short_s, left_over * time_s[-1] * (left_over > 0.2 + 2 / len(pts)))
    return VideoIndex(
        path=path.absolute(),
        pts=pts,
        time_s=time_s,
        key_pts=key_pts[used],
        key_seek=(key_byte if joined else key_ts)[used],
        key_frame=key_frame[used],
        cut_short_s=float(cut_short_s),
        lost_start_s=lost_start_s,
        damaged=(*np.searchsorted(pts, scan.damaged).tolist(), *broken),
        joins=tuple(scan.joins) if joined else (),
        size=size,
        browser_start_s=float(pts[0] * tick_s) if in_browsers else None,
    )
