"""Rallies and strokes in words, for chapters, subtitles and timelines."""

from videoproc.records.results import Rally, Stroke, Video


def printable(text: str) -> str:
    """Return a user's text on one line, without the characters that no format can hold."""
    return "".join(c if c.isprintable() or c in "\u200c\u200d" else " " for c in text)


def clock(time_s: float) -> tuple[int, int, int, int]:
    """Return hours, minutes, seconds and milliseconds."""
    seconds, milliseconds = divmod(round(time_s * 1000), 1000)
    return seconds // 3600, seconds // 60 % 60, seconds % 60, milliseconds


def type_name(stroke: Stroke) -> str:
    return (stroke.type or "stroke").replace("_", " ")


def stroke_title(stroke: Stroke) -> str:
    return printable(f"{stroke.player or stroke.side}: {type_name(stroke)}")


def rally_title(rally: Rally, video: Video) -> str:
    parts = [f"Rally {rally.rally}", *[f"game {rally.game}"] * bool(rally.game)]
    if rally.score_a_before is not None and rally.score_b_before is not None:
        parts.append(
            f"{video.player_a} {rally.score_a_before}-{rally.score_b_before} {video.player_b}"
        )
    return printable(", ".join(parts))
