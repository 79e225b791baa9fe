"""The manual's examples are run, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
import tomllib

import pytest

from loomtui.settings.config import parse_config
from tests.support.programs import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def save_files(page, folder):
    """Those that the page tells the reader to save."""
    for name, text in re.findall(r"`([\w.]+)`:\n\n```\w+\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE):
        (folder / name).write_text(text)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "console")], ids=lambda page: page.name)
async def test_each_transcript_is_what_the_commands_print(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_files(page, tmp_path)
    for transcript in blocks(page, "console"):
        for step in transcript.split("$ loomtui ")[1:]:
            command, _, printed = step.partition("\n")
            assert (await cli(*shlex.split(command))).out == printed


@each_page
def test_each_config_example_is_valid(page):
    for example in blocks(page, "toml"):
        if "project" not in tomllib.loads(example):
            parse_config(example, page)


@each_page
def test_each_link_leads_to_a_file_and_a_heading(page):
    for target, heading in re.findall(r"\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []


SCRIPTING = ROOT / "docs" / "scripting.md"
SCRIPTS = re.findall(
    r"^```python\n(.*?)^```\n\nIt prints:\n\n```text\n(.*?)^```", SCRIPTING.read_text(), re.DOTALL | re.MULTILINE
)


@pytest.mark.parametrize(("script", "printed"), SCRIPTS, ids=range(len(SCRIPTS)))
def test_each_script_prints_what_the_guide_says(script, printed, tmp_path):
    save_files(SCRIPTING, tmp_path)

    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)

    assert done.stdout == printed
