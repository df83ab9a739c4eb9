"""What directors do to a rally, done to real training clips."""

import cv2
import numpy as np
import pytest

import videoproc
from media import filmed, rows, texture
from rendering.alterations import ALTERATIONS
from rendering.encoding import images_of, write_video
from videoproc.training.scoring import match_hits

CLIP, OTHER_VENUE = "cup1_00035.mp4", "cup1_00030.mp4"
RATE = 30
FAST = {"preset": "ultrafast", "crf": "20", "g": "75"}


def cutaway(frames, seed=0):
    return list(filmed(texture(seed), frames, pan=0.002 * frames))


def dissolved(one, other, frames=12):
    """Return two shots with the last frames of one fading into the first of the other."""
    shares = (np.arange(frames) + 0.5) / frames
    mix = [
        cv2.addWeighted(a, 1 - s, b, s, 0)
        for a, b, s in zip(one[-frames:], other, shares, strict=False)
    ]
    return one[:-frames] + mix + other[frames:]


def wiped(images, start, frames=24):
    logo, images = texture(3), list(images)
    for step in range(frames):
        left = (2 * step - frames) * logo.shape[1] // frames
        images[start + step] = image = images[start + step].copy()
        image[:, max(left, 0) : left + logo.shape[1]] = logo[:, max(left, 0) : left + logo.shape[1]]
    return images


@pytest.fixture(scope="module")
def found(data, tmp_path_factory):
    """The rallies and strokes of each edit by its name, and the clip's labelled hit times."""
    folder = tmp_path_factory.mktemp("edits")
    clip = list(images_of(data / "rallies" / CLIP))
    zoomed = [cv2.resize(image[130:-40, 150:-150], (1280, 720)) for image in clip[:330]]
    edits = {
        "insert": clip[:150] + cutaway(54) + clip[204:],
        "dissolves": dissolved(dissolved(clip[:162], cutaway(54)), clip[192:]),
        "wipe": wiped(clip, 200),
        "hidden_serve": cutaway(90) + clip[45:],
        "replay": [*clip, *cutaway(120), *zoomed[130:260]],
        "long_replay": [*clip, *cutaway(120), *zoomed, *cutaway(90)],
        "closer_rally": [*images_of(data / "rallies" / OTHER_VENUE, 0, 3), *cutaway(120), *zoomed],
        "slow_replay": [*clip, *cutaway(45), *images_of(data / "rallies" / CLIP, 9, 13, rate=75)],
        "two_venues": [*clip, *cutaway(30), *images_of(data / "rallies" / OTHER_VENUE)],
    }
    for name, images in edits.items():
        write_video(folder / f"{name}.mp4", images, options=FAST)
    for name in ("panning", "shaking", "captioned"):
        ALTERATIONS[name].write(data / "rallies" / CLIP, RATE, folder / f"{name}.mp4")
    analysis = videoproc.analyze(folder, folder / "out", clips="none")

    def of(name):
        own = (
            [row for row in table if row.video == f"{name}.mp4"]
            for table in (analysis.rallies, analysis.strokes)
        )
        return tuple(own)

    return (
        folder,
        of,
        [
            float(row["time_s"])
            for row in rows(data / "rallies/strokes.csv")
            if row["video"] == CLIP
        ],
    )


def agree(strokes, hits_s):
    """Return how many hits are extra and how many are missed."""
    seen_s = [stroke.time_s for stroke in strokes if stroke.observed]
    matched = len(match_hits(seen_s, hits_s))
    return len(seen_s) - matched, len(hits_s) - matched


@pytest.mark.parametrize("name", ["panning", "shaking", "captioned"])
def test_a_moving_camera_or_graphics_do_no_harm(found, name):
    _, of, hits_s = found
    rallies, strokes = of(name)
    assert len(rallies) == 1
    assert sum(agree(strokes, hits_s)) <= 1


@pytest.mark.parametrize(
    ("name", "hidden_s"), [("insert", (5, 6.8)), ("dissolves", (5, 6.8)), ("wipe", (6.6, 7.5))]
)
def test_a_rally_stays_one_while_something_hides_it(found, name, hidden_s):
    _, of, hits_s = found
    (rally,), strokes = of(name)
    assert agree(strokes, hits_s)[0] == 0
    assert (
        agree(strokes, [t for t in hits_s if not hidden_s[0] - 0.2 < t < hidden_s[1] + 0.2])[1] == 0
    )
    assert "hides" in rally.review


def test_a_serve_off_screen_is_inferred(found):
    (rally,), (serve, reply, *_) = found[1]("hidden_serve")
    assert (serve.observed, serve.time_s, serve.type) == (False, None, None)
    assert reply.observed
    assert {serve.side, reply.side} == {"near", "far"}
    assert "serve not seen" in rally.review


@pytest.mark.parametrize(("name", "start_s"), [("replay", 18.7), ("slow_replay", 16.2)])
def test_a_replay_is_linked_and_not_counted(found, name, start_s):
    _, of, hits_s = found
    (rally,), strokes = of(name)
    assert agree(strokes, hits_s)[0] == 0
    assert rally.replay_start_s == pytest.approx(start_s, abs=0.2)


def test_a_long_closer_take_is_left_early_only_if_it_is_a_replay(found):
    (rally,), _ = found[1]("long_replay")
    assert 18.6 < rally.replay_start_s < 21.2
    assert 29.6 < rally.replay_end_s < 32.2
    _, strokes = found[1]("closer_rally")
    assert (
        agree(
            [s for s in strokes if s.rally == strokes[-1].rally],
            [t + 7 for t in found[2] if t < 10.7],
        )[1]
        <= 1
    )


def test_one_file_may_hold_two_venues(found):
    rallies, _ = found[1]("two_venues")
    assert [rally.replay_start_s for rally in rallies] == [None, None]


def test_shots_finds_dissolves(found, tmp_path):
    shots = videoproc.shots(found[0] / "dissolves.mp4", tmp_path).shots
    assert [shot.transition for shot in shots] == [None, "dissolve", "dissolve"]
    assert [shot.first_frame for shot in shots] == pytest.approx([0, 156, 198], abs=3)
