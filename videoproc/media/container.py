"""Opening a video file safely, and reading its packets."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Stream
from av.video.stream import VideoStream

from videoproc.errors import VideoError
from videoproc.media.watchdog import pulse, rest
from videoproc.records.video import Joins

MAX_SIZE_PX = (8192, 4320)
# Self-contained formats only: a playlist posing as a video would open other files or the network.
_FORMATS = "mov,matroska,avi,mpegts,mpeg,flv,asf,mxf,ogg"
# The decoder then refuses to make room for a larger picture. It counts its own padding.
_DECODING = {"max_pixels": str(MAX_SIZE_PX[0] * (MAX_SIZE_PX[1] + 128))}


@contextmanager
def open_video(path: Path, **decoding: str) -> Iterator[tuple[InputContainer, VideoStream]]:
    """Open a file and its main video stream; FFmpeg's errors become `VideoError`."""
    if path.exists() and not path.is_file():
        raise VideoError("not an ordinary file")
    pulse()
    try:
        container = av.open(
            path,  # not as text, in which FFmpeg would read `final:2.mp4` as a protocol
            options=_DECODING,
            container_options={"format_whitelist": _FORMATS, "protocol_whitelist": "file"},
        )
    except (FileNotFoundError, PermissionError) as error:
        raise VideoError(f"cannot be opened: {error.strerror}") from error
    except av.FFmpegError as error:
        empty = path.stat().st_size == 0
        cause = "the file is empty" if empty else "not a video, or cut off before its index"
        raise VideoError(cause) from error
    with container:
        stream = container.streams.best("video")
        if not isinstance(stream, VideoStream) or stream.codec_context is None:
            raise VideoError("the file has no video stream that can be decoded")
        # Dask supplies the parallelism, and frame threads would make motion vectors vary.
        stream.codec_context.thread_count = 1
        stream.codec_context.options = {**_DECODING, **decoding}
        try:
            yield container, stream
        except av.FFmpegError as error:
            if isinstance(error, OSError) and error.errno and error.filename != container.name:
                raise OSError(error.errno, error.strerror) from error  # from writing a clip
            raise VideoError(f"cannot be decoded: {error.strerror}") from error
        finally:
            rest()


def display_size(stream: VideoStream) -> tuple[float, float]:
    """Return a stream's width and height in square pixels, before any rotation."""
    limit = "{} x {}".format(*MAX_SIZE_PX)
    width, height = stream.codec_context.width, stream.codec_context.height
    if not width or not height:
        raise VideoError(f"its pictures cannot be decoded, or are larger than {limit}")
    if width * height > MAX_SIZE_PX[0] * MAX_SIZE_PX[1]:
        raise VideoError(f"its pictures are {width} x {height}; the limit is {limit}")
    return float(width * (stream.sample_aspect_ratio or 1)), height


def packets(container: InputContainer, *streams: Stream, joins: Joins = ()) -> Iterator[av.Packet]:
    """Yield the packets that hold something and have a time, up to any break in the file."""
    shift = 0
    # PyAV raises IndexError for a stream that first appears in mid-file.
    with suppress(av.FFmpegError, IndexError):
        for packet in container.demux(streams):
            pulse()
            if packet.pts is None:
                packet.pts = packet.dts
            if packet.pts is None or not packet.size:
                continue
            if joins and packet.time_base:
                if packet.pos is not None:
                    join = bisect_right(joins, (packet.pos, float("inf"))) - 1
                    shift = round(joins[max(0, join)][1] / packet.time_base)
                packet.pts, packet.dts = packet.pts + shift, None
            yield packet
