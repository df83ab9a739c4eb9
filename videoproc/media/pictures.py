"""Turning decoded frames of any shape into upright pictures of one size, and back into images."""

from pathlib import Path

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from videoproc.records.video import PICTURE_SIDE_PX, Picture, PointPairs

# The robust fit of camera motion gains nothing from more.
_MAX_VECTORS = 300


def picture_size(width: float, height: float) -> tuple[int, int]:
    """Return the size at which a picture of this shape is analysed."""
    eighths = PICTURE_SIDE_PX / 8 / max(width, height)
    return max(8, round(width * eighths)) * 8, max(8, round(height * eighths)) * 8


def quarter_turns(frame: av.VideoFrame) -> int:
    """Return how often to turn a frame anticlockwise to make it upright."""
    return round(frame.rotation / 90) % 4 if abs(frame.rotation) <= 360 else 0


def planes(frame: av.VideoFrame, turns: int = 0) -> Picture:
    """Return a YUV 4:2:0 frame's planes, uncopied unless they must be turned."""
    views = [
        np.frombuffer(memoryview(plane), np.uint8).reshape(-1, plane.line_size)[
            : plane.height, : plane.width
        ]
        for plane in frame.planes
    ]
    return Picture(
        *(np.ascontiguousarray(np.rot90(view, turns)) if turns else view for view in views)
    )


class PictureMaker:
    """Converts one stream's frames, keeping the scaler between them."""

    def __init__(self, size: tuple[int, int], interpolation: str = "BILINEAR") -> None:
        self._size, self._interpolation = size, interpolation
        self._scaler = VideoReformatter()

    def _scaled(self, frame: av.VideoFrame) -> av.VideoFrame:
        if (frame.width, frame.height) == self._size and frame.format.name == "yuv420p":
            return frame
        return self._scaler.reformat(
            frame, *self._size, "yuv420p", interpolation=self._interpolation, threads=1
        )

    def picture(self, frame: av.VideoFrame) -> Picture:
        return planes(self._scaled(frame), quarter_turns(frame))

    def upright(self, frame: av.VideoFrame) -> av.VideoFrame:
        """Return the picture as a frame that can be encoded."""
        if quarter_turns(frame):
            return av.VideoFrame.from_ndarray(packed(self.picture(frame)), format="yuv420p")
        return self._scaled(frame)

    def vectors(self, frame: av.VideoFrame) -> PointPairs | None:
        """Return an even sample of a P frame's motion vectors, in the picture's pixels."""
        exported = frame.side_data.get("MOTION_VECTORS")
        if exported is None:
            return None
        table = exported.to_ndarray()
        table = table[:: len(table) // (2 * _MAX_VECTORS) | 1].copy()
        # One vector a macroblock, or busy regions, which are split finely, would outvote the rest.
        first = np.flatnonzero(
            ((table["dst_x"] - table["w"] // 2) % 16 == 0)
            & ((table["dst_y"] - table["h"] // 2) % 16 == 0)
        )
        table = table[first[:: len(first) // _MAX_VECTORS | 1]]
        after = np.stack([table["dst_x"], table["dst_y"]], axis=1).astype(np.float32)
        shift = np.stack([table["motion_x"], table["motion_y"]], axis=1)
        pairs = np.stack([after + shift / table["motion_scale"][:, None], after])
        width, height = self._size
        pairs *= [width / frame.width, height / frame.height]
        for _ in range(quarter_turns(frame)):
            pairs = np.stack([pairs[..., 1], width - pairs[..., 0]], axis=-1)
            width, height = height, width
        return PointPairs(*pairs.astype(np.float32))


def packed(picture: Picture) -> NDArray[np.uint8]:
    """Return the planes in one I420 array."""
    samples = [plane.ravel() for plane in (picture.y, picture.u, picture.v)]
    return np.concatenate(samples).reshape(-1, picture.y.shape[1])


def to_bgr(picture: Picture, shrink: int = 1) -> NDArray[np.uint8]:
    """Return the picture in colour, from every `shrink`-th pixel."""
    rows, columns = (size // shrink // 2 for size in picture.y.shape)
    small = Picture(
        picture.y[::shrink, ::shrink][: 2 * rows, : 2 * columns],
        picture.u[::shrink, ::shrink][:rows, :columns],
        picture.v[::shrink, ::shrink][:rows, :columns],
    )
    return cv2.cvtColor(packed(small), cv2.COLOR_YUV2BGR_I420)


def from_bgr(image: NDArray[np.uint8]) -> Picture:
    """Return a colour image of any size as a picture."""
    height, width = image.shape[:2]
    frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), format="bgr24")
    return PictureMaker(picture_size(width, height)).picture(frame)


def read_still(path: Path) -> Picture:
    """Return an image file as a picture."""
    return from_bgr(cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR))


def to_jpeg(picture: Picture) -> bytes:
    """Return the picture at half size, as a keyframe file holds it."""
    return cv2.imencode(".jpg", to_bgr(picture, 2), [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()
