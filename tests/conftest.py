import shutil

import pytest

import videoproc
from media import DATA, NAMES, SAMPLE, SAMPLES
from rendering.encoding import images_of, write_video
from videoproc.results.exports import FORMATS


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip(f"the real footage is not at {DATA}")
    return DATA


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The output folder and the records of a default run over the rendered sample."""
    out = tmp_path_factory.mktemp("demo")
    return out, videoproc.analyze(SAMPLES, out)


@pytest.fixture(scope="session")
def rally(tmp_path_factory):
    """A short video of the sample's last rally."""
    path = tmp_path_factory.mktemp("rally") / "a.mp4"
    options = {"preset": "ultrafast", "g": "45"}
    return write_video(path, images_of(SAMPLE, 44, 53), options=options)


@pytest.fixture(scope="session")
def named(tmp_path_factory):
    """The sample under an awkward name, with awkwardly named players, all clips and all exports."""
    folder = tmp_path_factory.mktemp("named")
    video = shutil.copy(SAMPLE, folder / "=決勝 #1 100%: a&b.mp4")
    video.with_suffix(".toml").write_text("near = '{}'\nfar = '{}'".format(*NAMES), "utf-8")
    return (
        video,
        folder / "out",
        videoproc.analyze(video, folder / "out", clips="all", export=FORMATS),
    )


@pytest.fixture
def copied(named, tmp_path):
    """A copy of the named run's output folder, to run into again."""
    return shutil.copytree(named[1], tmp_path / "out")
