import pytest

from bench.client import call
from bench.launch import launched


@pytest.fixture(scope="package")
def address():
    """`nativecursor serve` with its defaults for a machine without a GPU."""
    with launched("--device", "cpu") as (address, _):
        yield address


@pytest.fixture
def client(address):
    with call(address) as connected:
        yield connected
