"""Cutting H.264/AAC clips, and joining them into a reel without encoding them again."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import OutputContainer
from av.video.frame import PictureType
from av.video.stream import VideoStream
from numpy.typing import NDArray

from videoproc.media.container import display_size, open_video, packets
from videoproc.media.frames import decode_chunk
from videoproc.media.pictures import PictureMaker, planes, to_bgr
from videoproc.media.sound import RATE_HZ, levelled, read_sound
from videoproc.records.video import Chunk

# Without B frames one clip's packets can follow another's whatever their timing.
X264 = {"preset": "veryfast", "crf": "23", "bf": "0"}
_AAC_FRAME = 1024
_TICK = Fraction(1, 90_000)
_MAX_SIDE_PX = 1920

Painter = Callable[[NDArray[np.uint8], float], None]  # draws on a BGR image, given its time


@dataclass(frozen=True, slots=True)
class Clip:
    """Frames to cut, and the time at which the last of them ends."""

    chunk: Chunk
    end_s: float


def _new_mp4(path: Path) -> OutputContainer:
    return av.open(path, "w", "mp4", container_options={"movflags": "+faststart"})


class _Encoder:
    """Writes one clip, frame by frame."""

    def __init__(self, clip: Clip, target: Path, source: VideoStream, first: av.VideoFrame) -> None:
        self._clip, self._out = clip, _new_mp4(target)
        self._video = self._out.add_stream("libx264", source.guessed_rate or 30, options=X264)
        codec = self._video.codec_context
        codec.width, codec.height = first.width, first.height
        codec.time_base, codec.thread_type = _TICK, "FRAME"
        for name in ("colorspace", "color_primaries", "color_trc"):
            setattr(codec, name, getattr(source.codec_context, name))
        self._audio = self._out.add_stream("aac", RATE_HZ, {"aac_coder": "fast"}, layout="stereo")

    def add(self, frame: av.VideoFrame, time_s: float) -> None:
        frame.pts = round((time_s - self._clip.chunk.time_s[0]) * _TICK.denominator)
        frame.time_base, frame.pict_type = _TICK, PictureType.NONE
        self._out.mux(self._video.encode(frame))

    def finish(self) -> None:
        self._out.mux(self._video.encode(None))
        chunk = self._clip.chunk
        with open_video(chunk.path) as (container, video):
            sound = read_sound(container, video, chunk, self._clip.end_s - chunk.time_s[0])
        track = av.AudioFrame.from_ndarray(levelled(sound), format="fltp", layout="stereo")
        track.rate, track.pts, track.time_base = RATE_HZ, 0, Fraction(1, RATE_HZ)
        self._out.mux([*self._audio.encode(track), *self._audio.encode(None)])
        self.close()

    def close(self) -> None:
        self._out.close()


def cut_clips(chunk: Chunk, clips: Sequence[tuple[Clip, Path]], paint: Painter | None) -> None:
    """Write clips, upright and with square pixels, in one pass over a chunk that holds them all.

    A clip of which no frame can be decoded is not written.
    """
    encoders: dict[Path, _Encoder] = {}
    with open_video(chunk.path) as (container, source), ExitStack() as stack:
        width, height = display_size(source)
        shrink = min(1, _MAX_SIDE_PX / max(width, height))
        maker = PictureMaker((round(width * shrink / 2) * 2, round(height * shrink / 2) * 2))
        for place, decoded in decode_chunk(container, source, chunk):
            time_s, number = float(chunk.time_s[place]), chunk.first_frame + place
            showing = {target: clip for clip, target in clips if number in clip.chunk.frames}
            for target in encoders.keys() - showing.keys():
                encoders.pop(target).finish()
            if not showing:
                continue
            frame = maker.upright(decoded)
            if paint:
                paint(image := to_bgr(planes(frame)), time_s)
                frame = av.VideoFrame.from_ndarray(
                    cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420), "yuv420p"
                )
            for target, clip in showing.items():
                if target not in encoders:
                    encoders[target] = stack.enter_context(
                        closing(_Encoder(clip, target, source, frame))
                    )
                encoders[target].add(frame, time_s)
        for encoder in encoders.values():
            encoder.finish()


def join_clips(clips: Sequence[tuple[Path, str]], target: Path) -> None:
    """Write clips that were cut from one video one after another, each as a titled chapter."""
    with _new_mp4(target) as out:
        streams: list[av.stream.Stream] = []
        # Whole sound frames, or the sound would slip a little further at every join.
        starts = [0]
        for clip, _ in clips:
            with open_video(clip) as (container, _):
                streams = streams or [out.add_stream_from_template(s) for s in container.streams]
                starts.append(starts[-1] + _AAC_FRAME * (container.streams.audio[0].frames - 1))
        tick = Fraction(1, RATE_HZ)
        out.set_chapters(
            [
                {
                    "id": n,
                    "start": starts[n],
                    "end": starts[n + 1],
                    "time_base": tick,
                    "metadata": {"title": title},
                }
                for n, (_, title) in enumerate(clips)
            ]
        )
        for (clip, _), start in zip(clips, starts, strict=False):
            with open_video(clip) as (container, _):
                for packet in packets(container, *container.streams):
                    assert packet.pts is not None
                    # The encoder's run-in is left out: only the reel's start has room for it.
                    if packet.pts >= 0 or not start:
                        packet.pts = packet.dts = packet.pts + round(
                            start * tick / packet.time_base
                        )
                        packet.stream = streams[packet.stream_index]
                        out.mux(packet)
