"""Drawn scoreboards, in any font and colour, on real pictures."""

import string
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

PATCH_SIZE = (64, 176)  # rows, columns
_DRAWN_PX = 36  # the height of a digit, before it is shrunk
_LETTERS = string.ascii_uppercase
_CHARACTERS = string.digits + _LETTERS + "aeinost.-:/[] "

Font = dict[str, NDArray[np.uint8]]  # each character's ink, with digits from row 4 on


@dataclass(frozen=True, slots=True)
class DrawnNumber:
    """A number that the network should find."""

    x_px: float
    y_px: float
    height_px: float
    value: int
    marked: bool  # the server's mark stands just left of it


def load_font(path: Path) -> Font:
    """Return a font's characters, scaled so that its digits are `_DRAWN_PX` high."""
    _, top, _, bottom = ImageFont.truetype(path, 100).getbbox("8")
    font = ImageFont.truetype(path, 100 * _DRAWN_PX / (bottom - top))
    glyphs = {}
    for character in _CHARACTERS:
        image = Image.new("L", (round(font.getlength(character)), _DRAWN_PX + 8))
        ImageDraw.Draw(image).text((0, _DRAWN_PX + 4), character, 255, font, anchor="ls")
        glyphs[character] = np.asarray(image)
    return glyphs


def with_open_four(font: Font, stem_top: float) -> Font:
    """Return a font whose 4 is open at the top, as in the road-sign faces of many broadcasts."""
    weight = max(3, int((font["0"][_DRAWN_PX // 2 + 4] > 127).sum() * 0.45))
    four = np.zeros_like(font["4"])
    strokes = [[(0.5, 0.06), (0.16, 0.75), (0.87, 0.75)], [(0.68, stem_top), (0.68, 0.94)]]
    lines = [
        np.rint(np.multiply(s, (four.shape[1], _DRAWN_PX)) + np.array([0, 4])) for s in strokes
    ]
    cv2.polylines(
        four, [line.astype(np.int32) for line in lines], False, 255, weight - 1, cv2.LINE_AA
    )
    return font | {"4": four}


def _ink(text: str, font: Font, height_px: float, squeeze: float) -> NDArray[np.uint8]:
    parts = [font[character] for character in text]
    if squeeze < 0.8:  # a narrow face also gives its 1 less room
        parts = [p[:, 3:-3] if c == "1" else p for c, p in zip(text, parts, strict=True)]
    scale = height_px / _DRAWN_PX
    return cv2.resize(
        np.hstack(parts), None, fx=scale * squeeze, fy=scale, interpolation=cv2.INTER_AREA
    )


def _paint(image: NDArray, ink: NDArray, x_px: float, y_px: float, colour: NDArray) -> None:
    """Lay ink on an image about a centre."""
    left, top = round(x_px - ink.shape[1] / 2), round(y_px - ink.shape[0] / 2)
    under = image[max(top, 0) : max(top + len(ink), 0), max(left, 0) : max(left + ink.shape[1], 0)]
    cover = ink[max(-top, 0) :, max(-left, 0) :][: len(under), : under.shape[1], None]
    under += (colour - under) * (cover * np.float32(1 / 255))


def _colour(rng: np.random.Generator, against: NDArray | None = None) -> NDArray[np.float32]:
    """Return a YUV colour, which can be read on another."""
    luma = rng.choice([rng.uniform(16, 70), rng.uniform(60, 190), rng.uniform(185, 235)])
    if against is not None and abs(luma - against[0]) < 55:
        light = against[0] < rng.uniform(100, 175)
        luma = rng.uniform(225, 240) if light else rng.uniform(16, 45)
    return np.r_[luma, 128 + rng.normal(0, rng.choice([3, 30]), 2)].astype(np.float32)


def _plate(width: float, height: float, shade: float) -> NDArray[np.uint8]:
    cover = np.linspace(255, 255 - shade, max(round(height), 1)).astype(np.uint8)
    return np.repeat(cover[:, None], max(round(width), 1), axis=1)


def _blob(size_px: float, rng: np.random.Generator) -> NDArray[np.uint8]:
    """Return a dot, an arrow or something like a shuttle."""
    ink = np.zeros((32, 32), np.uint8)
    corners = int(rng.choice([3, 4, 5, 16]))
    ring = np.exp(2j * np.pi * (np.arange(corners) / corners + rng.random()))
    ring *= rng.uniform(11 if corners < 16 else 15, 16, corners)
    cv2.fillPoly(ink, [np.rint(np.c_[ring.real, ring.imag] + 16).astype(np.int32)], 255)
    return cv2.resize(ink, (round(size_px),) * 2, interpolation=cv2.INTER_AREA)


def _word(rng: np.random.Generator) -> str:
    letters = "".join(rng.choice([*_LETTERS], rng.integers(2, 9)))
    endings = ["", "", f" {letters[0]}.", f" {letters[0]}.{letters[1]}.", "eins", " [14]"]
    return letters + rng.choice(endings)


def _board(image: NDArray, font: Font, rng: np.random.Generator) -> list[DrawnNumber]:
    height, squeeze = float(np.exp(rng.uniform(np.log(9.5), np.log(25)))), rng.uniform(0.55, 1.1)
    pitch_y, columns = height * rng.uniform(1.35, 2.3), int(rng.integers(1, 4))
    pitch_x = _ink("20", font, height, squeeze).shape[1] + height * rng.uniform(0.22, 1.1)
    first_x = rng.uniform(30, max(31, PATCH_SIZE[1] - pitch_x * (columns - 0.6)))
    first_y = (PATCH_SIZE[0] - pitch_y) / 2 + rng.uniform(-6, 6)
    edge_x, gap, shade = first_x - pitch_x / 2, rng.choice([-1, 1, 2, 3]), rng.uniform(0, 70)
    names, server, bar = _colour(rng), rng.integers(3), rng.random() < 0.45
    cells = [names if rng.random() < 0.4 else _colour(rng) for _ in range(2)]
    rule, lettering = _colour(rng), _colour(rng, names)
    _paint(
        image,
        _plate(300 + columns * pitch_x + gap, 2 * pitch_y + gap, 0),
        edge_x - 150 + columns * pitch_x / 2,
        first_y + pitch_y / 2,
        rule,
    )
    numbers = []
    for row, y in enumerate((first_y, first_y + pitch_y)):
        _paint(image, _plate(300, pitch_y - gap, shade), edge_x - 150, y, names)
        name = _ink(_word(rng), font, height * rng.uniform(0.8, 1), squeeze)
        clear = height * rng.uniform(0.4 if bar else 1.8, 5)
        _paint(image, name, edge_x - clear - name.shape[1] / 2, y, lettering)
        flag = _plate(2 * height, 1.2 * height, 0)
        _paint(image, flag, edge_x - clear - name.shape[1] - 1.6 * height, y, _colour(rng))
        if row == server and bar:
            width = rng.uniform(0.2, 0.45) * height
            yellow = np.array([rng.uniform(170, 230), rng.uniform(30, 75), rng.uniform(115, 160)])
            _paint(image, _plate(width, pitch_y - gap, 0), edge_x - width / 2, y, yellow)
        elif row == server:
            mark, x = _blob(height * rng.uniform(0.6, 1.1), rng), rng.uniform(0.5, 1.1) * height
            _paint(image, mark, edge_x - x, y, _colour(rng, names))
        for column in range(columns):
            x, cell = first_x + column * pitch_x, cells[column == columns - 1]
            _paint(image, _plate(pitch_x - gap, pitch_y - gap, shade), x, y, cell)
            value = int(rng.integers(rng.choice([10, 22, 31])))
            ink = _ink(str(value), font, height, squeeze)
            if rng.random() < 0.25:
                _paint(image, ink, x + 1, y + 1, cell * (0.6, 1, 1))
            _paint(image, ink, x, y, _colour(rng, cell + (rule - cell) * shade / 510))
            numbers.append(DrawnNumber(x, y, height, value, row == server and column == 0))
    return numbers


def _advert(image: NDArray, font: Font, rng: np.random.Generator) -> None:
    """Print what is not a score: a word, a year or a clock."""
    digits = "".join(rng.choice([*string.digits], 4))
    text = rng.choice([_word(rng), _word(rng), digits, digits[:3], f"{digits[:2]}{_word(rng)}"])
    x, y = rng.uniform(0, PATCH_SIZE[1]), rng.uniform(0, PATCH_SIZE[0])
    ink = _ink(text, font, rng.uniform(7, 34), rng.uniform(0.6, 1.2))
    _paint(image, ink, x, y, _colour(rng, image[int(y), int(x)]))


def board_patch(
    fonts: Sequence[Font], pictures: Sequence[NDArray[np.uint8]], rng: np.random.Generator
) -> tuple[NDArray[np.uint8], list[DrawnNumber]]:
    """Return a YUV patch of one of the pictures, most often with a scoreboard, and its numbers."""
    picture, font = pictures[rng.choice(len(pictures))], fonts[rng.choice(len(fonts))]
    top, left = rng.integers(np.subtract(picture.shape[:2], PATCH_SIZE))
    image = picture[top : top + PATCH_SIZE[0], left : left + PATCH_SIZE[1]].astype(np.float32)
    for _ in range(rng.integers(3)):
        _advert(image, font, rng)
    numbers = _board(image, font, rng) if rng.random() < 0.8 else []
    patch = image.clip(0, 255).astype(np.uint8)
    smallest = max(0.45, 6.5 / min((n.height_px for n in numbers), default=12))
    if rng.random() < 0.5:
        scale = rng.uniform(smallest, 1)
        small = cv2.resize(patch, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        patch = cv2.resize(small, PATCH_SIZE[::-1])
    bgr = cv2.cvtColor(patch, cv2.COLOR_YUV2BGR)
    jpeg = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(30, 95))])[1]
    return cv2.cvtColor(cv2.imdecode(jpeg, cv2.IMREAD_COLOR), cv2.COLOR_BGR2YUV), numbers
