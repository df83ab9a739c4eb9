"""Cutting H.264/AAC clips, and joining them into a reel without encoding them again."""

from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import OutputContainer
from numpy.typing import NDArray

from videoproc.media.container import display_size, open_video
from videoproc.media.frames import decode_chunk
from videoproc.media.pictures import PictureMaker, packed
from videoproc.records.video import Chunk

_RATE_HZ = 48_000
_AAC_FRAME = 1024
_TICK = Fraction(1, 90_000)
_MAX_SIDE_PX = 1920
# Without B frames one clip's packets can follow another's whatever their timing.
_X264 = {"preset": "veryfast", "crf": "23", "bf": "0"}


def _new_mp4(path: Path) -> OutputContainer:
    return av.open(str(path.absolute()), "w", "mp4", container_options={"movflags": "+faststart"})


def _sound(chunk: Chunk, length_s: float) -> NDArray[np.float32]:
    """Return the chunk's sound in stereo, each part at its own timestamp; silence where none is."""
    samples = np.zeros((2, round(length_s * _RATE_HZ)), np.float32)
    with open_video(chunk.path) as (container, video):
        stream = container.streams.best("audio")
        if not isinstance(stream, AudioStream) or stream.codec_context is None:
            return samples
        start_s = float(int(chunk.pts[0]) * (video.time_base or 0))
        if chunk.time_s[0] > 2:
            container.seek(round((start_s - 2) * av.time_base))
        resampler, layout, cursor = None, None, None
        for packet in container.demux(stream):
            with suppress(av.InvalidDataError):
                for frame in packet.decode():
                    # Broadcasts switch between stereo and surround at the breaks.
                    if resampler is None or layout != (frame.layout.name, frame.rate):
                        resampler = av.AudioResampler("fltp", "stereo", _RATE_HZ)
                        layout = (frame.layout.name, frame.rate)
                    at = (
                        round((frame.time - start_s) * _RATE_HZ)
                        if frame.time is not None
                        else cursor or 0
                    )
                    # Timestamps are rounded, so follow them only across a real gap.
                    if cursor is None or abs(at - cursor) > _RATE_HZ // 50:
                        cursor = at
                    for part in resampler.resample(frame):
                        block = part.to_ndarray()[
                            :, max(0, -cursor) : max(0, samples.shape[1] - cursor)
                        ]
                        samples[:, max(0, cursor) :][:, : block.shape[1]] = block
                        cursor += part.samples
                    if cursor >= samples.shape[1]:
                        return samples
    return samples


def cut_clip(chunk: Chunk, end_s: float, target: Path) -> None:
    """Write a chunk, whose last frame ends at `end_s`, upright and with square pixels."""
    length_s = end_s - float(chunk.time_s[0])
    ticks = (
        np.rint((np.append(chunk.time_s, end_s) - chunk.time_s[0]) * _TICK.denominator)
        .astype(int)
        .tolist()
    )
    sound = _sound(chunk, length_s)
    with open_video(chunk.path) as (container, source), _new_mp4(target) as out:
        video = out.add_stream("libx264", source.guessed_rate or 30, options=_X264)
        video.codec_context.time_base, video.codec_context.thread_type = _TICK, "FRAME"
        audio = out.add_stream("aac", _RATE_HZ, layout="stereo")
        width, height = display_size(source)
        shrink = min(1, _MAX_SIDE_PX / max(width, height))
        maker = PictureMaker((round(width * shrink / 2) * 2, round(height * shrink / 2) * 2))
        for place, decoded in decode_chunk(container, source, chunk):
            frame = av.VideoFrame.from_ndarray(packed(maker.picture(decoded)), format="yuv420p")
            if not video.codec_context.is_open:
                video.width, video.height = frame.width, frame.height
                for name in ("colorspace", "color_primaries", "color_trc"):
                    setattr(video.codec_context, name, getattr(source.codec_context, name))
            frame.pts, frame.time_base = ticks[place], _TICK
            out.mux(video.encode(frame))
        out.mux(video.encode(None))
        track = av.AudioFrame.from_ndarray(sound, format="fltp", layout="stereo")
        track.rate, track.pts, track.time_base = _RATE_HZ, 0, Fraction(1, _RATE_HZ)
        out.mux([*audio.encode(track), *audio.encode(None)])


def join_clips(clips: list[Path], target: Path) -> None:
    """Write clips that were cut from one video, one after another."""
    with _new_mp4(target) as out:
        streams: list[av.stream.Stream] = []
        offset_s = Fraction(0)
        for clip in clips:
            with open_video(clip) as (container, _):
                streams = streams or [out.add_stream_from_template(s) for s in container.streams]
                sound_frames = 0
                for packet in container.demux():
                    if packet.pts is None or packet.time_base is None:
                        continue
                    # The encoder's run-in, which only the reel's start has room for.
                    if packet.pts < 0 and offset_s:
                        continue
                    sound_frames += packet.stream.type == "audio" and packet.pts >= 0
                    packet.pts = packet.dts = packet.pts + round(offset_s / packet.time_base)
                    packet.stream = streams[packet.stream.index]
                    out.mux(packet)
            # Whole sound frames, or the sound would slip a little further at every join.
            offset_s += Fraction(sound_frames * _AAC_FRAME, _RATE_HZ)
