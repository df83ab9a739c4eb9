import pytest

import videoproc
from media import DATA, SAMPLES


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
