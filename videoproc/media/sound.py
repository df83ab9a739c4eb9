"""A video's sound: the samples under some frames, and how loud they are."""

from collections.abc import Sequence
from contextlib import suppress

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.video.stream import VideoStream
from numpy.typing import NDArray

from videoproc.media.container import open_video, packets
from videoproc.records.video import Chunk

RATE_HZ = 48_000
_EARLY_S, _EARLY_BYTES = 0.5, 2_000_000  # sound may be stored ahead of its pictures
_BLOCK = RATE_HZ * 2 // 5
_SILENCE_DB, _TARGET_DB, _MAX_GAIN_DB = -70, -24, 30
_KNEE = 0.7


def read_sound(
    container: InputContainer, video: VideoStream, chunk: Chunk, length_s: float
) -> NDArray[np.float32]:
    """Return stereo from a chunk's start, each part at its own timestamp; silence where none is."""
    samples = np.zeros((2, round(length_s * RATE_HZ)), np.float32)
    stream = container.streams.best("audio")
    if not isinstance(stream, AudioStream) or stream.codec_context is None:
        return samples
    start_s = float(int(chunk.pts[0]) * video.time_base)
    with suppress(av.FFmpegError):
        if chunk.joins:
            container.seek(max(0, (chunk.seek or 0) - _EARLY_BYTES), unsupported_byte_offset=True)
        elif chunk.time_s[0] > 2 * _EARLY_S:
            container.seek(round((start_s - 2 * _EARLY_S) * av.time_base))
    resampler, layout, cursor = None, None, None
    for packet in packets(container, stream, joins=chunk.joins):
        at = round((float((packet.pts or 0) * packet.time_base) - start_s) * RATE_HZ)
        # Beside a join, a packet may still bear the other recording's time.
        if at < -_EARLY_S * RATE_HZ or (chunk.joins and at > samples.shape[1] + 60 * RATE_HZ):
            continue
        if at >= samples.shape[1] + RATE_HZ // 10:
            break
        # Timestamps are rounded, so follow them only across a real gap.
        cursor = at if cursor is None or abs(at - cursor) > RATE_HZ // 50 else cursor
        with suppress(av.FFmpegError):
            for frame in stream.decode(packet):
                # Broadcasts switch between stereo and surround at the breaks.
                if resampler is None or layout != (frame.layout.name, frame.rate):
                    resampler = av.AudioResampler("fltp", "stereo", RATE_HZ)
                    layout = (frame.layout.name, frame.rate)
                for part in resampler.resample(frame):
                    block = part.to_ndarray()[
                        :, max(0, -cursor) : max(0, samples.shape[1] - cursor)
                    ]
                    samples[:, max(0, cursor) :][:, : block.shape[1]] = block
                    cursor += part.samples
    return np.nan_to_num(samples).clip(-1, 1)


def level_db(samples: NDArray[np.float32]) -> float | None:
    """Return the mean power of the parts that are not silent, below full scale; None if all are."""
    blocks = np.array_split(samples, samples.shape[1] // _BLOCK + 1, axis=1)
    powers = np.array([np.square(block).sum() / max(block.size, 1) for block in blocks])
    heard = powers[powers > 10 ** (_SILENCE_DB / 10)]
    return float(10 * np.log10(heard.mean())) if len(heard) else None


def levelled(samples: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return sound at the one level of all clips, with its peaks rounded and not cut."""
    level = level_db(samples)
    louder = samples * 10 ** (min(_TARGET_DB - (level or _TARGET_DB), _MAX_GAIN_DB) / 20)
    inside = louder.clip(-_KNEE, _KNEE)
    return inside + (1 - _KNEE) * np.tanh((louder - inside) / (1 - _KNEE))


def levels_db(chunks: Sequence[Chunk]) -> list[float | None]:
    """Return the level under each of some chunks of one video, which are in time order."""
    if not chunks:
        return []
    with open_video(chunks[0].path) as (container, video):
        return [level_db(read_sound(container, video, c, np.ptp(c.time_s))) for c in chunks]
