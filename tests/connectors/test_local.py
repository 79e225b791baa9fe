"""The folder and Git connectors."""

import os
import subprocess

import pytest

from loomtui.domain.actions import Action, Outcome
from loomtui.domain.claims import Quote, Statement
from loomtui.domain.errors import LoomError
from loomtui.domain.records import Voice
from tests.support.programs import program

_ZOE = {"NAME": "Zoë", "EMAIL": "zoe@example.com", "DATE": "2026-03-01T09:00:00Z"}


@pytest.fixture
async def notes(loom, tmp_path):
    folder = tmp_path / "notes"
    folder.mkdir()
    await loom.connectors.add("notes", {"kind": "folder", "path": str(folder), "mine": True})
    return folder


async def test_a_folder_follows_edits_moves_and_deletions(loom, notes, sync, stored):
    (notes / "plan.md").write_text("# Launch\n\nWe launch in April.\n\n# Price\n\nTen euros.")
    (notes / "old.txt").write_text("Soon gone.")
    assert [(await sync()).added, (await sync()).added] == [3, 0]
    launch = next(one for one in await stored() if "April" in one.text)
    assert launch.voice is Voice.USER
    said = Statement(text="Launch in April", voice=Voice.USER, sources=(Quote(launch.id, "We launch in April."),))
    claim = await loom.memory.claims.remember(said)

    (notes / "plan.md").rename(notes / "moved.md")
    (notes / "old.txt").unlink()
    await sync()
    assert [one.source for one in await stored()] == [str(notes / "moved.md")] * 2
    assert not (await loom.memory.claims.get(claim.id)).needs_review

    (notes / "moved.md").write_text("# Launch\n\nWe launch in May.\n\n# Price\n\nTen euros.")
    await sync()
    assert sorted(one.text for one in await stored()) == ["# Launch\n\nWe launch in May.", "# Price\n\nTen euros."]
    assert (await loom.memory.claims.get(claim.id)).needs_review


async def test_a_folder_that_is_away_loses_nothing(loom, notes, sync, stored):
    (notes / "a.md").write_text("Kept.")
    await sync()
    notes.rename(notes.with_name("unmounted"))
    assert "There is no folder" in (await loom.connectors.sync())[0].error
    assert len(await stored()) == 1


async def test_a_note_stays_inside_its_folder_and_is_not_read_back_as_news(loom, notes, sync):
    actor, write = loom.connectors.actor("notes"), Action("note.write", "", {"title": "../../Plan", "body": "Text"})
    assert (await actor.verify(write, "key")).outcome is Outcome.FAILED
    await actor.act(write, "key")
    await actor.act(write, "key")

    (note,) = (notes / "loomtui").iterdir()
    assert note.read_text() == "# ../../Plan\n\nText\n"
    assert (await actor.verify(write, "key")).outcome is Outcome.VERIFIED
    assert (await sync()).added == 0


async def test_git_reads_each_commit_once_across_branches_and_rewrites(loom, tmp_path, sync, stored):
    repo = tmp_path / "repo"
    who = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in _ZOE.items()}

    def git(*arguments):
        env = os.environ | who | {"GIT_CONFIG_GLOBAL": os.devnull}
        subprocess.run([program("git"), "-C", repo, *arguments], check=True, capture_output=True, env=env)

    repo.mkdir()
    git("init")
    await loom.connectors.add("app", {"kind": "git", "path": str(repo)})
    assert (await sync()).added == 0
    (repo / "préis.py").write_text("")
    git("add", ".")
    git("commit", "-m", "Add pricing\n\nTen euros a seat.")
    git("switch", "-c", "side")
    git("commit", "--allow-empty", "-m", "Try")
    assert [(await sync()).added, (await sync()).added] == [2, 0]
    first = (await stored())[0]
    assert (first.text, first.author) == ("Add pricing\n\nTen euros a seat.\n\nFiles: préis.py", "Zoë")
    assert first.time.isoformat() == "2026-03-01T10:00:00+01:00"

    git("commit", "--allow-empty", "--amend", "-m", "Try again")
    git("reflog", "expire", "--expire=now", "--all")
    git("gc", "--prune=now")
    assert (await sync()).added == 1


async def test_git_says_why_a_folder_will_not_do(loom, tmp_path):
    program("git")
    with pytest.raises(LoomError, match="Git failed in"):
        await loom.connectors.add("app", {"kind": "git", "path": str(tmp_path / "absent")})
