"""`scripts/install.py`, with a stand-in for Python whose pip lacks the wheels that a test names."""

import subprocess
import sys

import pytest

from tests.support.programs import ROOT

PYTHON = """#!/bin/sh
case "$*" in
  -c*) echo {version} ;;
  "-m venv"*) /bin/mkdir -p .venv/bin && /bin/cp "$0" .venv/bin/python ;;
  *{fails_on}*) echo "{noise}ERROR: No matching distribution found for onnxruntime==1.32" >&2; exit 1 ;;
  *) echo "{version} $*" >> installed ;;
esac
"""


@pytest.fixture
def install(tmp_path):
    def run(**pythons):
        for name, (version, fails_on, noise) in pythons.items():
            program = tmp_path / name.replace("_", ".")
            program.write_text(PYTHON.format(version=version, fails_on=fails_on, noise=noise))
            program.chmod(0o755)
        command = [sys.executable, ROOT / "scripts/install.py", "run"]
        ran = subprocess.run(command, cwd=tmp_path, env={"PATH": str(tmp_path)}, capture_output=True, text=True)
        log = tmp_path / "installed"
        return ran, log.read_text() if log.exists() else ""

    return run


def test_a_machine_without_the_locked_wheels_gets_versions_that_exist(install):
    ran, installed = install(python3=("3 12", "requirements.lock", ""))
    assert ran.returncode == 0 and installed.endswith(":all: --editable .\n")


def test_a_python_that_is_too_new_gives_way_to_an_older_one(install):
    ran, installed = install(python3=("3 15", "install", ""), python3_13=("3 13", "nothing", ""))
    assert ran.returncode == 0 and installed.startswith("3 13") and "--require-hashes" in installed


def test_where_no_version_exists_one_line_says_why(install, tmp_path):
    ran, _ = install(python3=("3 15", "install", ""))
    (line,) = ran.stderr.splitlines()
    assert ran.returncode == 1 and "onnxruntime has no wheel for Python 3.15" in line
    assert not (tmp_path / ".venv").exists()


def test_a_network_that_is_down_is_not_taken_for_a_missing_wheel(install):
    ran, _ = install(python3=("3 12", "install", "WARNING: Retrying. "))
    assert ran.returncode == 1 and "Retrying" in ran.stderr and "no wheel" not in ran.stderr
