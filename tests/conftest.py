import os
import sys
from pathlib import Path

# Tests run in several processes, whose BLAS threads would only fight each other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest

import engine

_MAIN = sys.modules["__main__"]


def pytest_runtest_setup():
    # Streamlit leaves its last script as __main__, which a spawned Dask worker would run again.
    sys.modules["__main__"] = _MAIN


def pytest_addoption(parser):
    parser.addoption("--gpu", action="store_true", help="hold a real GPU to the kernels' contract")


@pytest.fixture(scope="session", autouse=True)
def compiled_engine():
    engine.compile_all()


@pytest.fixture(scope="session")
def fixtures():
    return Path(__file__).with_name("fixtures")
