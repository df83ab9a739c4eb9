"""The GOP index, from demuxing alone."""

from contextlib import suppress
from pathlib import Path

import av
import numpy as np

from videoproc.errors import VideoError
from videoproc.media.container import open_video
from videoproc.records.video import VideoIndex


def index_video(path: Path) -> VideoIndex:
    """List a video's frames and keyframes without decoding any."""
    shown: list[int] = []
    keys: list[tuple[int, int]] = []
    with open_video(path) as (container, stream):
        time_base = stream.time_base
        # Where only the whole file states a length, as in Matroska, its sound may fill that.
        timed = [stream] if stream.duration else [stream, *container.streams.audio]
        if stream.duration and time_base:
            stated_end_s = float(((stream.start_time or 0) + stream.duration) * time_base)
        else:
            stated_end_s = (container.duration or -np.inf) / av.time_base
        ends = dict.fromkeys(timed, 0)
        # What precedes a break in the file is still worth having; the shortfall is reported.
        with suppress(av.InvalidDataError):
            for packet in container.demux(timed):
                pts = packet.dts if packet.pts is None else packet.pts
                if pts is None or not packet.size:
                    continue
                ends[packet.stream] = max(ends[packet.stream], pts + (packet.duration or 0))
                if packet.stream is not stream:
                    continue
                if packet.is_keyframe:
                    keys.append((pts, pts if packet.dts is None else min(pts, packet.dts)))
                if keys and pts >= keys[0][0] and not packet.is_discard:
                    shown.append(pts)
        end_s = max(float(end * (own.time_base or 0)) for own, end in ends.items())
    if not shown or time_base is None:
        raise VideoError("the video stream holds no picture that can be decoded")
    key_pts, key_seek_ts = np.array(keys, dtype=np.int64).T
    if (np.diff(key_pts) <= 0).any():
        raise VideoError("its timestamps restart; analyse the joined recordings separately")

    all_pts = np.unique(np.array(shown, dtype=np.int64))
    last_length = np.median(np.diff(all_pts)) if len(all_pts) > 1 else 1
    ticks = np.append(all_pts, all_pts[-1] + last_length) - all_pts[0]
    key_frame = np.searchsorted(all_pts, key_pts)
    # An edit list can hide whole GOPs at either end.
    used = key_frame < np.append(key_frame[1:], len(all_pts))
    return VideoIndex(
        path=path.absolute(),
        pts=all_pts,
        time_s=ticks * time_base.numerator / time_base.denominator,
        key_pts=key_pts[used],
        key_seek_ts=key_seek_ts[used],
        key_frame=key_frame[used],
        cut_short_s=max(stated_end_s - end_s, 0),
    )
