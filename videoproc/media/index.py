"""The GOP index, from demuxing alone."""

from contextlib import suppress
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from videoproc.errors import VideoError
from videoproc.media.container import display_size, open_video
from videoproc.media.scan import JOINABLE, Scan, check_limits, scan_packets
from videoproc.records.video import VideoIndex

_BROWSER_CODECS = ("h264", "vp8", "vp9", "av1")


def _stated_end_s(container: InputContainer, stream: VideoStream) -> float:
    # FFmpeg shortens the length of an AVI file that is cut short, but not its count of frames.
    ticks = stream.frames if container.format.name == "avi" else stream.duration
    if ticks:
        return float(((stream.start_time or 0) + ticks) * stream.time_base)
    return (container.duration or -np.inf) / av.time_base


def _lost_start_s(container: InputContainer, stream: VideoStream, scan: Scan) -> float:
    """Return how long before the first keyframe that was read the file's own index begins."""
    if container.format.name in JOINABLE or not scan.keys:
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
    return max(0, float((first - max(listed, 0)) * stream.time_base))


def index_video(path: Path) -> VideoIndex:
    """List a video's frames and keyframes without decoding any."""
    with open_video(path) as (container, stream):
        tick_s, kind = stream.time_base, container.format.name
        size = display_size(stream)
        stated_end_s = _stated_end_s(container, stream)
        if kind not in JOINABLE:
            check_limits(stated_end_s - float((stream.start_time or 0) * tick_s), np.empty(0))
        scan = scan_packets(container, stream, float(tick_s))
        lost_start_s = _lost_start_s(container, stream, scan)
        codec = stream.codec_context.codec.canonical_name
        in_browsers = kind.startswith(("mov", "matroska")) and codec in _BROWSER_CODECS
    if not scan.shown:
        raise VideoError("the video stream holds no picture that can be decoded")

    pts = np.unique(scan.shown)
    last_length = np.median(np.diff(pts)) if len(pts) > 1 else 1
    time_s = (
        (np.append(pts, pts[-1] + last_length) - pts[0]) * tick_s.numerator / tick_s.denominator
    )
    check_limits(time_s[-1], np.diff(time_s))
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
    if kind in JOINABLE or stated_end_s < 0:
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
        browser_start_s=float(int(pts[0]) * tick_s) if in_browsers else None,
    )
