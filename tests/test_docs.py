"""The manual's commands, run in the order of its pages, and its lists held against the code."""

import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import fields
from importlib.util import find_spec

import numpy as np
import pytest
from typer.testing import CliRunner

import videoproc
from media import ROOT, SAMPLE, SAMPLES
from test_cluster import cluster
from test_motion import KINDS, performed, save
from videoproc.cli import app

PAGES = [
    ROOT / "README.md",
    *(ROOT / f"docs/{name}.md" for name in ("usage", "models", "motion", "clusters")),
]
EVERY_PAGE = [ROOT / "README.md", ROOT / "NOTICE.md", *ROOT.glob("docs/*.md")]


def blocks(language, page):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def test_the_commands_run(rally, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("matches", "labels", "out/final.mp4"):
        (tmp_path / folder).mkdir(parents=True)
    shutil.copy(SAMPLE, "matches/final.mp4")
    shutil.copy(rally, "matches/semi.mp4")
    labels = (SAMPLES / "strokes.csv").read_text().replace(SAMPLE.name, "final.mp4")
    (tmp_path / "labels/strokes.csv").write_text(labels)
    (tmp_path / "matches/final.toml").write_text(*blocks("toml", PAGES[1]))
    (tmp_path / "out/final.mp4/corrections.csv").write_text(*blocks("csv", PAGES[1]))
    rng = np.random.default_rng(0)
    for kind in KINDS:
        save(tmp_path / f"recordings/{kind}/ann_1.csv", performed([kind] * 4, rng))
    for name in ("drill.csv", "walk.csv"):
        save(tmp_path / name, performed(KINDS, rng))

    with cluster(tmp_path, 1) as (address, _):
        for page in PAGES:
            text = "".join(blocks("sh", page)).replace("tcp://127.0.0.1:8786", address)
            if not find_spec("torch"):
                text = text.replace("train out -o", "train out --model svm -o")
            for line in re.findall(r"^videoproc (.*)", text, re.MULTILINE):
                done = CliRunner().invoke(app, words := shlex.split(line, comments=True))
                assert done.exit_code == 0, (words, done.output, done.exception)
            for script in blocks("python", page):
                subprocess.run([sys.executable, "-c", script], check=True)
    assert videoproc.load("out").rallies[2].winner == "Red"


@pytest.mark.parametrize("page", EVERY_PAGE, ids=lambda page: page.name)
def test_links_and_named_jobs_exist(page):
    text = page.read_text("utf-8")
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
        path = page.parent / target if target else page
        assert path.exists(), target
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in path.read_text("utf-8").lower(), (
            anchor
        )
    assert all((ROOT / job).exists() for job in re.findall(r"\bjobs/[\w/]+\.\w+", text))


def test_every_column_is_described():
    text = (ROOT / "docs/outputs.md").read_text("utf-8")
    for kind in (videoproc.Video, videoproc.Rally, videoproc.Stroke, videoproc.Shot):
        assert [field.name for field in fields(kind) if f"`{field.name}`" not in text] == []
