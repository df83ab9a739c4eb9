"""The badminton court, and where it lies in a picture.

Court coordinates are metres from the centre: x to the right, y away from the camera.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

HALF_WIDTH_M = 3.05
HALF_SINGLES_WIDTH_M = 2.59
HALF_LENGTH_M = 6.7
LONG_SERVICE_M = 5.94
SHORT_SERVICE_M = 1.98
NET_HEIGHT_M = 1.55

# Far left, far right, near left, near right.
CORNERS_M = np.array([[-1, 1], [1, 1], [-1, -1], [1, -1]]) * [HALF_WIDTH_M, HALF_LENGTH_M]

# The rules measure to the edge of a 40 mm line; a picture shows its middle.
LINE_DEPTHS_M = (HALF_LENGTH_M - 0.02, LONG_SERVICE_M - 0.02, SHORT_SERVICE_M + 0.02)
LINE_WIDTHS_M = (HALF_WIDTH_M - 0.02, HALF_SINGLES_WIDTH_M - 0.02)
_ACROSS_M = [s * y for y in LINE_DEPTHS_M for s in (1, -1)]
_ALONG_M = [s * x for x in LINE_WIDTHS_M for s in (-1, 1)]
# (lines, 2 ends, xy): six across the court, four sidelines, and the two halves of the centre line.
LINES_M = np.array(
    [[(-HALF_WIDTH_M, y), (HALF_WIDTH_M, y)] for y in _ACROSS_M]
    + [[(x, -HALF_LENGTH_M), (x, HALF_LENGTH_M)] for x in _ALONG_M]
    + [[(0, s * SHORT_SERVICE_M), (0, s * HALF_LENGTH_M)] for s in (1, -1)]
)
LINES_ACROSS = len(_ACROSS_M)


def project(matrix: NDArray, points: ArrayLike) -> NDArray[np.float64]:
    """Map points (..., 2) through homographies (..., 3, 3); the leading axes broadcast."""
    xy = np.asarray(points, dtype=np.float64)
    mapped = matrix[..., 0] * xy[..., :1] + matrix[..., 1] * xy[..., 1:] + matrix[..., 2]
    return mapped[..., :2] / mapped[..., 2:]


@dataclass(frozen=True, slots=True)
class Court:
    """The floor as one camera set-up sees it."""

    homography: NDArray[np.float64]  # (3, 3) metres to pixels
    polarity: int = 1  # 1 for lines lighter than the floor, -1 for darker

    def to_px(self, xy_m: ArrayLike) -> NDArray[np.float64]:
        return project(self.homography, xy_m)

    def to_m(self, xy_px: ArrayLike) -> NDArray[np.float64]:
        return project(np.linalg.inv(self.homography), xy_px)

    def px_per_m(self, xy_m: ArrayLike) -> NDArray[np.float64]:
        """Return how large a metre across the court looks at these places."""
        half = np.array([0.5, 0])
        return np.linalg.norm(self.to_px(xy_m + half) - self.to_px(xy_m - half), axis=-1)

    @property
    def corners_px(self) -> NDArray[np.float64]:
        return self.to_px(CORNERS_M)
