"""Exact decoding of chunks: every frame once, wherever the chunk starts."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import dropwhile, islice, tee

import av
import numpy as np
from av.codec.context import Flags2
from av.container import InputContainer
from av.video.frame import PictureType
from av.video.stream import VideoStream

from videoproc.media.container import display_size, open_video, packets
from videoproc.media.pictures import PictureMaker, picture_size
from videoproc.records.video import Chunk, Frame

_CODECS_WITH_VECTORS = {"h264", "mpeg2video", "mpeg4"}


def _packets(container: InputContainer, stream: VideoStream, chunk: Chunk) -> Iterator[av.Packet]:
    """Yield the packets from the chunk's keyframe on."""
    if chunk.seek is not None:
        with suppress(av.FFmpegError):  # in a damaged file, reading on may still get there
            container.seek(chunk.seek, stream=stream, unsupported_byte_offset=bool(chunk.joins))
    return dropwhile(
        lambda packet: not packet.is_keyframe or (packet.pts or 0) < chunk.key_pts,
        packets(container, stream, joins=chunk.joins),
    )


def _decoded(stream: VideoStream, given: Iterable[av.Packet]) -> Iterator[av.VideoFrame]:
    """Decode packets to the last frame. A damaged one is skipped, and missed by the caller."""
    for packet in given:
        with suppress(av.FFmpegError):
            yield from stream.codec_context.decode(packet)
    with suppress(av.FFmpegError):
        yield from stream.codec_context.decode(None)


def _decoded_in_turn(stream: VideoStream, given: Iterable[av.Packet]) -> Iterator[av.VideoFrame]:
    """Decode packets that are stamped in the order stored, and restamp them in the order shown."""
    given, stamped = tee(given)
    for frame, packet in zip(_decoded(stream, given), stamped, strict=False):
        frame.pts = packet.pts
        yield frame


def decode_chunk(
    container: InputContainer, stream: VideoStream, chunk: Chunk
) -> Iterator[tuple[int, av.VideoFrame]]:
    """Yield the chunk's frames as decoded, each with its place in the chunk."""
    given = _packets(container, stream, chunk)
    if chunk.pts[0] == chunk.pts[-1] == chunk.key_pts:
        given = islice(given, 1)  # a lone keyframe: flushing gives it without decoding on
    previous = -1
    # AVI has no presentation times, and FFmpeg cannot work them out for H.264's B frames.
    in_turn = container.format.name == "avi" and stream.codec_context.name in ("h264", "hevc")
    for frame in (_decoded_in_turn if in_turn else _decoded)(stream, given):
        if frame.pts is None or frame.pts < chunk.pts[0]:
            continue
        place = int(np.searchsorted(chunk.pts, frame.pts))
        # In an open GOP the last frames come after the next keyframe's packet, so only a frame
        # can say that the chunk is over.
        if place == len(chunk.pts):
            return
        if place > previous:
            yield place, frame
            previous = place
        if place == len(chunk.pts) - 1:
            return


def _picture_maker(stream: VideoStream) -> PictureMaker:
    width, height = display_size(stream)
    size = picture_size(width, height)
    # Shrinking 1080p smoothly takes as long as decoding it.
    return PictureMaker(size, "FAST_BILINEAR" if height > size[1] else "BILINEAR")


def read_frames(chunk: Chunk, *, vectors: bool = False) -> Iterator[Frame]:
    """Yield a chunk's frames in order, leaving out those too damaged to decode."""
    # Smoothing the edges of blocks in B frames is a tenth of the decoding, and helps no model.
    with open_video(chunk.path, skip_loop_filter="bidir") as (container, stream):
        vectors = vectors and stream.codec_context.name in _CODECS_WITH_VECTORS
        if vectors:
            stream.codec_context.flags2 |= Flags2.export_mvs
        maker, expected = _picture_maker(stream), 0
        for place, frame in decode_chunk(container, stream, chunk):
            damaged, expected = frame.is_corrupt or place > expected, place + 1
            anchor = vectors and frame.pict_type != PictureType.B
            yield Frame(
                number=chunk.first_frame + place,
                time_s=float(chunk.time_s[place]),
                picture=maker.picture(frame),
                damaged=damaged,
                anchor=anchor,
                vectors=maker.vectors(frame) if anchor else None,
            )


def read_samples(chunks: list[Chunk], numbers: set[int]) -> Iterator[Frame]:
    """Yield the numbered frames from consecutive chunks of one video, opening it once."""
    with open_video(chunks[0].path) as (container, stream):
        maker = _picture_maker(stream)
        for chunk in chunks:
            for place, frame in decode_chunk(container, stream, chunk):
                if chunk.first_frame + place in numbers:
                    time_s = float(chunk.time_s[place])
                    yield Frame(
                        chunk.first_frame + place, time_s, maker.picture(frame), frame.is_corrupt
                    )
