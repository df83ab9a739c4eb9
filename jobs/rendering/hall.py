"""The hall, its court and the players, through a camera."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from rendering.rally import Rally
from videoproc.records.court import HALF_WIDTH_M, LINES_M, NET_HEIGHT_M
from videoproc.records.skeleton import PELVIS, WRISTS
from videoproc.training.figures import Colour, Kit, draw_figure, draw_stroke

WIDTH, HEIGHT = 1280, 720
_WHITE = (235, 238, 235)
_KITS = (
    Kit((40, 50, 200), (30, 30, 35), (120, 155, 205), (25, 25, 30), (200, 200, 205)),
    Kit((40, 190, 225), (95, 45, 25), (95, 130, 180), (25, 30, 40), (60, 60, 190)),
)
_BOARDS = ("RENDERED", "VIDEOPROC", "SAMPLE", "RENDERED", "VIDEOPROC")
_EXPOSURE_S = 1 / 150


@dataclass(frozen=True, slots=True)
class Camera:
    """A pinhole camera, level, looking at a point."""

    place_m: tuple[float, float, float]
    target_m: tuple[float, float, float]
    focal_px: float

    def _local(self, points_m: NDArray) -> NDArray:
        ahead = np.subtract(self.target_m, self.place_m)
        right = np.cross(ahead, (0, 0, 1))
        axes = np.array([right, np.cross(ahead, right), ahead])
        return (np.asarray(points_m) - self.place_m) @ (
            axes / np.linalg.norm(axes, axis=1)[:, None]
        ).T

    def px_per_m(self, points_m: NDArray) -> NDArray:
        return self.focal_px / np.maximum(self._local(points_m)[..., 2], 0.5)

    def to_px(self, points_m: NDArray) -> NDArray:
        return self._local(points_m)[..., :2] * self.px_per_m(points_m)[..., None] + (
            WIDTH / 2,
            HEIGHT / 2,
        )


def _text(image: NDArray, text: str, centre_px: NDArray, height_px: float, colour: Colour) -> None:
    size, weight = height_px / 22, max(1, round(height_px / 9))
    width, height = cv2.getTextSize(text, cv2.FONT_HERSHEY_DUPLEX, size, weight)[0]
    corner = round(centre_px[0] - width / 2), round(centre_px[1] + height / 2)
    cv2.putText(image, text, corner, cv2.FONT_HERSHEY_DUPLEX, size, colour, weight, cv2.LINE_AA)


@lru_cache(maxsize=1)
def _empty_hall(camera: Camera) -> NDArray[np.uint8]:
    """Return the floor, lines, boards and crowd, drawn at twice the size and then shrunk."""
    image = np.full((2 * HEIGHT, 2 * WIDTH, 3), 22, np.uint8)

    def box(low: NDArray | tuple, high: NDArray | tuple, colour: Colour) -> None:
        corners = np.array([low, (high[0], *low[1:]), high, (low[0], *high[1:])])
        cv2.fillConvexPoly(
            image, np.rint(camera.to_px(corners) * 16).astype(np.int32), colour, cv2.LINE_8, 3
        )

    rng = np.random.default_rng(0)
    seats = np.array(
        [
            (x, 11 + 0.7 * row, 1 + 0.42 * row)
            for row in range(9, -1, -1)
            for x in np.arange(-15, 15, 0.55)
        ]
    )
    seats[:, 0] += rng.normal(0, 0.08, len(seats))
    places = np.rint(2 * camera.to_px(seats)).astype(int).tolist()
    for (x, y), metre in zip(places, (2 * camera.px_per_m(seats)).tolist(), strict=True):
        cv2.circle(image, (x, y), round(0.21 * metre), rng.uniform(20, 75, 3).tolist(), cv2.FILLED)
        cv2.circle(image, (x, round(y - 0.3 * metre)), round(0.1 * metre), (45, 55, 75), cv2.FILLED)
    box((-14, -10, 0), (14, 10, 0), (110, 62, 38))
    box((-3.9, -7.7, 0), (3.9, 7.7, 0), (92, 148, 62))
    for line in LINES_M:
        box((*(line.min(axis=0) - 0.02), 0), (*(line.max(axis=0) + 0.02), 0), _WHITE)
    for place, words in enumerate(_BOARDS):
        x = 4.6 * (place - 2)
        box((x - 2.25, 10, 0), (x + 2.25, 10, 1.0), (50, 35, 150) if place % 2 else (120, 70, 25))
        centre = np.array([x, 10, 0.5])
        _text(
            image,
            words,
            2 * camera.to_px(centre),
            0.65 * float(camera.px_per_m(centre)),
            (205, 205, 205),
        )
    return cv2.resize(image, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)


def _draw_net(image: NDArray[np.uint8], camera: Camera) -> None:
    ends = np.array(
        [[[x, 0, z] for x in (-HALF_WIDTH_M, HALF_WIDTH_M)] for z in (0, 0.78, NET_HEIGHT_M)]
    )
    feet, bottom, top = camera.to_px(ends)
    metre = float(camera.px_per_m(np.zeros(3)))
    mesh = image.copy()
    cv2.fillConvexPoly(mesh, np.rint([*bottom, *top[::-1]]).astype(np.int32), (30, 35, 30))
    cv2.addWeighted(mesh, 0.15, image, 0.85, 0, image)
    draw_stroke(image, top, 0.03 * metre, _WHITE)
    for post in zip(feet, top, strict=True):
        draw_stroke(image, np.array(post), 0.05 * metre, (40, 180, 210))


MAIN_CAMERA = Camera((0, -25, 8), (0, 0, 1.25), 2250)


def draw_scene(
    rally: Rally, time_s: float, camera: Camera, changed_ends: bool = False
) -> NDArray[np.uint8]:
    """Return the picture of a rally at one moment, in BGR."""
    kits = _KITS[::-1] if changed_ends else _KITS
    image = _empty_hall(camera).copy()
    for side, (player, kit) in enumerate(zip(rally.players, kits, strict=True)):
        if side and camera.place_m[1] > 0:
            break  # the net and the near player are behind the camera
        if side:
            _draw_net(image, camera)
        joints, racket = player.pose(time_s)
        metre, joints_px, head_px = (
            float(camera.px_per_m(joints[PELVIS])),
            camera.to_px(joints),
            camera.to_px(racket),
        )
        draw_stroke(image, np.array([joints_px[WRISTS[1]], head_px]), 0.012 * metre, (60, 60, 60))
        oval = np.exp(2j * np.pi * np.linspace(0, 1, 17))
        draw_stroke(
            image,
            head_px + np.c_[0.09 * oval.real, 0.12 * oval.imag] * metre,
            0.01 * metre,
            (70, 70, 70),
        )
        draw_figure(image, joints_px, metre, kit, facing=not side)
    streak = np.array([rally.shuttle_m(time_s + share * _EXPOSURE_S) for share in (-0.5, 0.5)])
    draw_stroke(image, camera.to_px(streak), 0.06 * float(camera.px_per_m(streak[0])), _WHITE)
    return image


def draw_scoreboard(image: NDArray[np.uint8], score: tuple[int, int]) -> None:
    """Draw the points of the player who began at the far end above the other's."""
    for row, (name, points) in enumerate(zip(("RED", "YELLOW"), score, strict=True)):
        top = 24 + 30 * row
        cv2.rectangle(image, (60, top), (200, top + 27), (225, 225, 225), cv2.FILLED)
        cv2.rectangle(image, (202, top), (244, top + 27), (90, 40, 30), cv2.FILLED)
        _text(image, name, np.array([130, top + 12]), 15, (30, 30, 30))
        _text(image, str(points), np.array([223, top + 12]), 15, _WHITE)
