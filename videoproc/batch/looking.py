"""The tasks that look at single frames, and keep their pictures for keyframes."""

from pathlib import Path

from videoproc.media.frames import read_samples
from videoproc.media.pictures import to_jpeg
from videoproc.models.store import Models
from videoproc.records.tracks import Sample
from videoproc.records.video import Chunk, Frame
from videoproc.results.files import write_bytes
from videoproc.scenes.survey import survey
from videoproc.scenes.view import classify_view


def picture_path(pictures: Path, frame: int) -> Path:
    return pictures / f"{frame}.jpg"


def _kept(frame: Frame, pictures: Path) -> Frame:
    write_bytes(picture_path(pictures, frame.number), to_jpeg(frame.picture))
    return frame


def survey_part(
    chunks: list[Chunk], numbers: list[int], models: Models, pictures: Path
) -> list[Sample]:
    """Survey some frames, keeping their pictures in a folder, since some will be keyframes."""
    return survey((_kept(frame, pictures) for frame in read_samples(chunks, set(numbers))), models)


def view_frames(
    chunks: list[Chunk], numbers: list[int], models: Models, pictures: Path
) -> list[tuple[int, str]]:
    """Return some keyframes' numbers and views, keeping their pictures in a folder."""
    frames = (_kept(frame, pictures) for frame in read_samples(chunks, set(numbers)))
    return [(frame.number, classify_view(frame.picture, models)) for frame in frames]
