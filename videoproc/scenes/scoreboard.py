"""Finding the scoreboard overlay, and reading the score from it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, permutations

import cv2
import numpy as np
from numpy.typing import NDArray

from videoproc.models.logits import sigmoid, softmax
from videoproc.models.network import Network
from videoproc.records.tracks import NO_BOARD
from videoproc.records.video import Frame, Picture

CELL_PX = 8
MAX_POINTS = 30
USUAL_HEIGHT_PX = 15

_FAINT, _PRESENT, _SURE_VALUE = 0.15, 0.35, 0.7
_MIN_HEIGHT_PX, _LARGE_PX = 9, 22
_READ_GAP_S, _FIRST_SEARCH_S, _SEARCH_GAP_S = 1.4, 0.6, 2.0

Box = tuple[int, int, int, int, int]  # left, top, right, bottom, and how often to halve it


@dataclass(frozen=True, slots=True)
class _Number:
    x_px: float
    y_px: float
    height_px: float
    present: float
    marked: float
    value: int  # -1 if it cannot be read


_Column = tuple[_Number, _Number]


def _numbers(picture: Picture, box: Box, network: Network) -> list[_Number]:
    left, top, right, bottom, halvings = box
    size = ((right - left) >> halvings, (bottom - top) >> halvings)
    planes = [picture.y[top:bottom, left:right]]
    planes += [
        own[top // 2 : bottom // 2, left // 2 : right // 2] for own in (picture.u, picture.v)
    ]
    (out,) = network(cv2.merge([cv2.resize(plane, size) for plane in planes])[None])[0]
    rows, columns = np.nonzero(out[0] > -2.5)
    cells = out[:, rows, columns].T.astype(float)
    weights = sigmoid(cells[:, 0])
    places = (columns + cells[:, 1] + 1j * (rows + cells[:, 2])) * CELL_PX
    numbers, step = [], 1 << halvings
    while weights.max(initial=0) > _FAINT:
        own = weights * (np.abs(places - places[weights.argmax()]) < 0.8 * CELL_PX)
        place, mean = own @ places / own.sum() * step, own @ cells / own.sum()
        beliefs = softmax(mean[5:])
        numbers.append(
            _Number(
                left + place.real,
                top + place.imag,
                USUAL_HEIGHT_PX * np.exp(mean[3]) * step,
                own.max(),
                float(sigmoid(mean[4])),
                int(beliefs.argmax()) if beliefs.max() > _SURE_VALUE else -1,
            )
        )
        weights = weights - own
    return [number for number in numbers if number.height_px > _MIN_HEIGHT_PX]


def _offset(one: _Number, other: _Number) -> complex:
    """Return where another number is, in digit heights; NaN if the two differ in size."""
    alike = 0.75 < one.height_px / other.height_px < 1.33
    apart_px = complex(other.x_px - one.x_px, other.y_px - one.y_px)
    return 2 * apart_px / (one.height_px + other.height_px) if alike else complex(np.nan, np.nan)


def _follows(one: _Number, other: _Number) -> bool:
    return 0.9 < (offset := _offset(one, other)).real < 3.4 and abs(offset.imag) < 0.35


def _ends_rows(tally: _Column, other: _Column) -> bool:
    offsets = map(_offset, tally, other)
    beyond = all(0 < offset.real < 25 and abs(offset.imag) < 0.35 for offset in offsets)
    return beyond and max(n.value for n in tally) <= 2 and min(n.present for n in other) > _PRESENT


def _board(numbers: list[_Number]) -> list[_Column]:
    """Return the columns, from left to right, of the clearest board that the numbers make."""
    stacked = [
        (top, bottom)
        for top, bottom in permutations(numbers, 2)
        if abs((offset := _offset(top, bottom)).real) < 0.6 and 1.15 < offset.imag < 2.8
    ]
    boards: list[list[_Column]] = []
    for column in sorted(stacked, key=lambda own: own[0].x_px):
        before = next((b for b in boards if all(map(_follows, b[-1], column))), None)
        if before:
            before.append(column)
        else:
            boards.append([column])
    # A number to the right of the last column means that half of the real score is unread.
    boards = [
        board
        for board in boards
        if not any(_follows(own, n) for own in board[-1] for n in numbers if n.present > _PRESENT)
    ]
    # Games won may stand before the names, on the same rows as the points.
    boards = [b for b in boards if not any(_ends_rows(b[-1], other[-1]) for other in boards)]
    # Points that stand side by side are told from other print only by being large.
    boards += [
        [(left, right)]
        for left, right in combinations(sorted(numbers, key=lambda own: own.x_px), 2)
        if min(left.height_px, right.height_px) > _LARGE_PX
        and 2 < (offset := _offset(left, right)).real < 7
        and abs(offset.imag) < 0.2
        and not boards
    ]
    boards = [b for b in boards if min(number.present for number in b[-1]) > _PRESENT]
    return max(boards, key=lambda b: sum(n.present * n.height_px for n in b[-1]), default=[])


def _reading(board: list[_Column]) -> NDArray[np.int8]:
    reading = NO_BOARD.copy()
    if board and min(number.value for number in board[-1]) >= 0:
        reading[: len(board[-3:])] = [[n.value for n in column] for column in board[::-1][:3]]
        top, bottom = (number.marked for number in board[0])
        reading[3] = top - bottom > 0.5, bottom - top > 0.5
    return reading


def _bands(shape: tuple[int, ...]) -> Iterator[Box]:
    """Yield the parts of a picture where overlays go, the likeliest first."""
    height, width = shape
    top, bottom = (round(height * share / 16) * 16 for share in (0.22, 0.66))
    yield 0, 0, width // 2, top, 0
    yield 0, 0, width, top, 1
    yield width // 2 - 8 * CELL_PX, 0, width, top, 0
    yield 0, bottom, width, height, 0
    yield 0, bottom, width, height, 1


def _around(board: list[_Column], shape: tuple[int, ...], halvings: int) -> Box:
    (first, _), (_, last) = board[0], board[-1]
    low = np.subtract((first.x_px, first.y_px), np.multiply((4, 2), first.height_px))
    high = np.add((last.x_px, last.y_px), np.multiply((5, 2), last.height_px))
    (left, top), (right, bottom) = (
        np.clip([low, high], 0, shape[::-1]).astype(int) // 4 * 4
    ).tolist()
    return left, top, right, bottom, halvings


def find_board(picture: Picture, network: Network) -> tuple[NDArray[np.int8], Box | None]:
    """Return a picture's score, in the layout of `NO_BOARD`, and where to look for it again."""
    for band in _bands(picture.y.shape):
        if board := _board(_numbers(picture, band, network)):
            # A board on the edge of a band may go on beyond it.
            box = _around(board, picture.y.shape, band[4])
            return _reading(_board(_numbers(picture, box, network))), box
    return NO_BOARD, None


class BoardFollower:
    """Reads the scoreboard now and then through one unbroken run of court frames."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._box: Box | None = None
        self._due_s: float | None = None
        self._patience_s = _SEARCH_GAP_S

    def reading(self, frame: Frame) -> NDArray[np.int8]:
        """Return the score; `NO_BOARD` in the frames between two looks."""
        self._due_s = self._due_s or frame.time_s + _FIRST_SEARCH_S
        if frame.time_s < self._due_s:
            return NO_BOARD
        if self._box and (board := _board(_numbers(frame.picture, self._box, self._network))):
            reading = _reading(board)
        else:
            reading, self._box = find_board(frame.picture, self._network)
        self._due_s = frame.time_s + (_READ_GAP_S if self._box else self._patience_s)
        self._patience_s = _SEARCH_GAP_S if self._box else min(2 * self._patience_s, 8)
        return reading
