"""Images to a video file and back, for the sample, for altered copies of clips and for tests."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream
from numpy.typing import NDArray

SOUND_RATE_HZ = 44_100


def write_video(
    path: Path,
    images: Iterable[NDArray[np.uint8]],
    codec: str = "libx264",
    rate: int | Fraction = 30,
    options: dict[str, str] | None = None,
    sound: NDArray | None = None,
    muxing: dict[str, str] | None = None,
) -> Path:
    """Encode BGR images, and mono sound if it is given."""
    with av.open(str(path), "w", container_options=muxing) as out:
        video = out.add_stream(codec, rate, options=options)
        assert isinstance(video, VideoStream)
        audio = None if sound is None else out.add_stream("aac", SOUND_RATE_HZ, layout="mono")
        encoder = video.codec_context
        encoder.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        scaler = VideoReformatter()
        for number, image in enumerate(images):
            if number == 0:
                encoder.height, encoder.width = image.shape[:2]
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), format="bgr24")
            frame = scaler.reformat(frame, format=encoder.pix_fmt, threads=1)
            frame.pts, frame.time_base = number, 1 / Fraction(rate)
            out.mux(video.encode(frame))
        out.mux(video.encode(None))
        if audio and sound is not None:
            track = av.AudioFrame.from_ndarray(sound[None].astype(np.float32), "fltp", "mono")
            track.rate, track.pts = SOUND_RATE_HZ, 0
            out.mux([*audio.encode(track), *audio.encode(None)])
    return path


def images_of(
    path: Path, start_s: float = 0, end_s: float = np.inf, rate: float | None = None
) -> Iterator[NDArray]:
    """Yield a video's BGR images; with a rate, repeat or drop some as a conversion would."""
    with av.open(str(path)) as container:
        own_rate, count = float(container.streams.video[0].guessed_rate or 30), 0
        scaler = VideoReformatter()
        for frame in container.decode(video=0):
            assert frame.time is not None
            if frame.time >= end_s:
                return
            while count / (rate or own_rate) < frame.time - start_s + 0.49 / own_rate:
                count += 1
                yield scaler.reformat(frame, format="bgr24", threads=1).to_ndarray()
