"""One pass over a video's packets: their times, keyframes, joins and damage."""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from videoproc.errors import VideoError
from videoproc.media.container import packets

MAX_LENGTH_H = 24
MAX_FRAME_RATE_HZ = 240
# Files of these formats can simply be put end to end.
JOINABLE = ("mpegts", "mpeg")
_MAX_STEP_BACK_S, _MAX_STEP_ON_S, _MAX_REORDER_S = 0.2, 600, 5
_EARLY_FRAMES = 2000


@dataclass(slots=True)
class Scan:
    """What a pass over the packets finds, in ticks of the video stream."""

    shown: "array[int]" = field(default_factory=lambda: array("q"))
    keys: list[tuple[int, int, int]] = field(default_factory=list)  # pts, seek time, byte
    damaged: list[int] = field(default_factory=list)
    doubtful: list[int] = field(default_factory=list)
    joins: list[tuple[int, float]] = field(default_factory=lambda: [(0, 0.0)])
    end_s: float = 0.0
    last_byte: int = 0


def check_limits(length_s: float, steps_s: np.ndarray) -> None:
    if length_s > MAX_LENGTH_H * 3600 + 1:
        raise VideoError(f"it is {length_s / 3600:.1f} hours long; the limit is {MAX_LENGTH_H}")
    # Matroska rounds times to milliseconds, so single steps mislead.
    if len(steps_s) > 20 and (rate := 1 / max(steps_s.mean(), 1e-9)) > MAX_FRAME_RATE_HZ + 2:
        raise VideoError(f"its frame rate is {rate:.0f}; the limit is {MAX_FRAME_RATE_HZ}")


def _continued(
    given: Iterator[av.Packet], stream: VideoStream, tick_s: float, scan: Scan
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


def scan_packets(container: InputContainer, stream: VideoStream, tick_s: float) -> Scan:
    scan, codec = Scan(), stream.codec_context
    # Where only the whole file states a length, as in Matroska, its sound may fill that.
    given = packets(container, stream, *(() if stream.duration else container.streams.audio))
    if container.format.name in JOINABLE:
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
            check_limits((pts - scan.keys[0][0]) * tick_s, np.empty(0))
        if scan.keys and pts >= scan.keys[0][0] and not packet.is_discard:
            scan.shown.append(pts)
            if sized and not 0 < int.from_bytes(memoryview(packet)[:4]) <= packet.size - 4:
                scan.damaged.append(pts)
            elif packet.is_corrupt:
                scan.doubtful.append(pts)
            if len(scan.shown) == _EARLY_FRAMES:
                check_limits(0, np.diff(np.sort(scan.shown)) * tick_s)
    scan.end_s = max(
        float(end * own.time_base) for own, end in zip(container.streams, ends, strict=False)
    )
    return scan
