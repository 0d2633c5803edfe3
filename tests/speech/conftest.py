import pytest

from bench.client import call
from bench.launch import launched


@pytest.fixture(scope="package")
def address():
    """`nativecursor serve` for a machine without a GPU, with as many slots on a slow one."""
    with launched("--device", "cpu", model_max_sessions=16) as (address, _):
        yield address


@pytest.fixture
def client(address):
    with call(address) as connected:
        yield connected
