"""Installs loomtui into .venv for `make`, or says in one line why this machine cannot run it.

    python3 scripts/install.py run|dev [PYTHON]

The locked versions come first. Where one of them has no wheel, as on Intel Macs and macOS 13, the newest versions that
have one are taken from the ranges in pyproject.toml. Where no version has one, another installed Python is tried.
Nothing is compiled. This file must itself run on an old Python, so it uses nothing new.
"""

import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

VENV = Path(".venv")
OLDEST = (3, 11)
OTHER_PYTHONS = ["python3.14", "python3.13", "python3.12", "python3.11"]
LOCKS = {"run": "requirements.lock", "dev": "tests/requirements.lock"}
PROJECT = {"run": ".", "dev": ".[dev]"}


class NoWheel(Exception):
    """Names the package."""


def pip_install(*arguments):
    command = [str(VENV / "bin/python"), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    ran = subprocess.run([*command, "--only-binary", ":all:", *arguments], stderr=subprocess.PIPE, text=True)
    if ran.returncode == 0:
        return
    missing = re.search(r"No matching distribution found for ([\w.-]+)", ran.stderr)
    # pip says the same when it cannot reach the index at all.
    if missing and "Retrying" not in ran.stderr:
        raise NoWheel(missing.group(1))
    sys.exit(ran.stderr.strip())


def install(purpose):
    try:
        pip_install("--require-hashes", "--no-deps", "-r", LOCKS[purpose])
    except NoWheel as package:
        print(f"The locked {package} has no wheel for this machine. Looking for versions that have one.", flush=True)
        pip_install("--editable", PROJECT[purpose])
    else:
        pip_install("--no-deps", "--editable", ".")


def version_of(python):
    """None for a Python that is not there or does not run."""
    if not shutil.which(python):
        return None
    ran = subprocess.run([python, "-c", "import sys; print(*sys.version_info[:2])"], capture_output=True, text=True)
    return tuple(map(int, ran.stdout.split())) if ran.returncode == 0 else None


def why_not(package, version):
    machine = f"{platform.system()} {platform.mac_ver()[0]}".strip().replace("Darwin", "macOS")
    if sys.platform == "linux" and platform.libc_ver()[0] != "glibc":
        machine, advice = (
            "Linux without glibc",
            "Use a system or container with glibc, such as Debian.",
        )
    else:
        advice = "Install an older Python, such as 3.13, and run make again."
    python = "Python {}.{}".format(*version)
    cause = f"{package} has no wheel for {python} on {machine} ({platform.machine()})"
    return f"loomtui cannot be installed: {cause}. {advice}"


def main(purpose, chosen=None):
    if present := version_of(str(VENV / "bin/python")):  # It may hold the user's own packages, so it is kept.
        try:
            return install(purpose)
        except NoWheel as package:
            sys.exit(f"{why_not(package, present)} Remove .venv first.")

    reasons, tried = [], set()
    for python in [chosen] if chosen else ["python3", *OTHER_PYTHONS]:
        version = version_of(python)
        if version is None or version < OLDEST or version in tried:
            continue
        tried.add(version)
        if subprocess.run([python, "-m", "venv", str(VENV)]).returncode:
            shutil.rmtree(VENV, ignore_errors=True)
            sys.exit(f"{python} cannot make a virtual environment. On Debian and Ubuntu, install python3-venv.")
        try:
            return install(purpose)
        except NoWheel as package:
            shutil.rmtree(VENV)
            reasons.append(why_not(package, version))
    sys.exit(reasons[0] if reasons else "loomtui needs Python 3.11 or newer: make run PYTHON=/path/to/python3.13")


if __name__ == "__main__":
    main(*sys.argv[1:])
