"""Opening a video file safely."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from videoproc.errors import VideoError

# Self-contained formats only: a playlist posing as a video would open other files or the network.
_FORMATS = "mov,matroska,avi,mpegts,mpeg,flv,asf,mxf,ogg"


@contextmanager
def open_video(path: Path) -> Iterator[tuple[InputContainer, VideoStream]]:
    """Open a file and its main video stream; FFmpeg's errors become `VideoError`."""
    try:
        # An absolute path, because FFmpeg reads `final:2.mp4` as a protocol.
        container = av.open(
            str(path.absolute()),
            container_options={"format_whitelist": _FORMATS},
            metadata_errors="replace",
        )
    except OSError as error:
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
        try:
            yield container, stream
        except av.FFmpegError as error:
            raise VideoError(f"cannot be decoded: {error.strerror}") from error


def display_size(stream: VideoStream) -> tuple[float, float]:
    """Return a stream's width and height in square pixels, before any rotation."""
    if not stream.width or not stream.height:
        raise VideoError("none of its pictures can be decoded")
    return float(stream.width * (stream.sample_aspect_ratio or 1)), stream.height
