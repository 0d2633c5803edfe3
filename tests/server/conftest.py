import pytest

from tests.scripted import ScriptedBackbone, write_head
from tests.serving import serving


@pytest.fixture(scope="session")
def head_file(tmp_path_factory):
    return write_head(tmp_path_factory.mktemp("head") / "scripted.pt")


@pytest.fixture
def backbone():
    return ScriptedBackbone()


@pytest.fixture
def server(backbone, head_file):
    with serving(lambda _: backbone, text_progress={"native_head_path": head_file}) as running:
        yield running


@pytest.fixture
def client(server):
    with server.call() as connected:
        yield connected
