"""Longer and shorter videos, made from those that the benchmark is given."""

import shutil
from pathlib import Path

import av

from rendering.encoding import images_of, write_video

_BROADCAST = {"g": "90", "preset": "veryfast", "b": "2M"}


def joined_copies(video: Path, count: int, folder: Path) -> Path:
    """Return copies of a video end to end, not encoded again."""
    with av.open(str(path := folder / f"{count}_{video.name}"), "w") as out:
        streams: list[av.stream.Stream] = []
        for copy in range(count):
            with av.open(str(video)) as source:
                streams = streams or [out.add_stream_from_template(s) for s in source.streams]
                pictures = source.streams.video[0]
                length_s = (pictures.duration or 0) * pictures.time_base
                for packet in source.demux():
                    if packet.pts is None or packet.dts is None:
                        continue
                    if 0 <= packet.pts * packet.time_base < length_s:
                        shift = round(copy * length_s / packet.time_base)
                        packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                        packet.stream = streams[packet.stream_index]
                        out.mux(packet)
    return path


def nonstop_play(clip: Path, folder: Path) -> Path:
    """Return five minutes of one camera, in which one rally follows another without a cut."""
    return joined_copies(
        write_video(folder / "play.mp4", images_of(clip, 0, 10), options=_BROADCAST), 30, folder
    )


def short_clips(clip: Path, count: int, folder: Path) -> Path:
    folder.mkdir()
    first = write_video(folder / "0.mp4", images_of(clip, 0, 2), options=_BROADCAST)
    for number in range(1, count):
        shutil.copy(first, folder / f"{number}.mp4")
    return folder
