import os
from pathlib import Path

# Tests run in several processes, whose BLAS threads would only fight each other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest

import engine


def pytest_addoption(parser):
    parser.addoption("--gpu", action="store_true", help="hold a real GPU to the kernels' contract")


@pytest.fixture(scope="session", autouse=True)
def compiled_engine():
    engine.compile_all()


@pytest.fixture(scope="session")
def fixtures():
    return Path(__file__).with_name("fixtures")
