"""Things outside the project that some tests need."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SHARED_DATA = ROOT.parent / "shared" / "data"


def program(name):
    """The path of a system program. Without it the test skips, except in CI, which installs them all."""
    if path := shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin:/usr/local/sbin"):
        return path
    if os.environ.get("LOOMTUI_TEST_REQUIRE_PROGRAMS"):
        pytest.fail(f"{name} is not installed")
    pytest.skip(f"needs the system program {name}")


def shared_data(name):
    if not (SHARED_DATA / name).exists():
        pytest.skip(f"needs other people's files in ../shared/data/{name}")
    return SHARED_DATA / name
