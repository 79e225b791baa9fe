"""The public names of the commands that read and change memory, run as real processes."""

import json
import os
import subprocess
import sys

from loomtui import __version__
from loomtui.cli.main import root
from tests.support.loop import ME, mail, now, sent_mail, tick, write_mail

CLAIM_FIELDS = {"id", "text", "kind", "basis", "status", "about", "valid_from", "valid_until", "superseded_by"}


async def test_a_decision_is_stated_changed_looked_back_on_revoked_and_forgotten(cli):
    topic = ("--kind", "decision", "--about", "launch/date", "--json")
    first = await cli("remember", "Launch on 12 March", "--from", "2026-01-05", *topic)
    second = (await cli("remember", "Launch on 9 April", *topic)).json

    assert "key is in the private file" in first.err
    assert CLAIM_FIELDS | {"needs_review", "sources"} <= set(second)
    assert first.json["valid_from"] == "2026-01-05T00:00:00+01:00"
    assert [claim["id"] for claim in (await cli("state", "--as-of", "1 Feb", "--json")).json] == [first.json["id"]]
    assert "superseded by c2" in (await cli("show", "c2")).out
    assert "c1" in (await cli("revoke", "c2")).err
    assert (await cli("forget", "c1", "--json")).json["erased"]
    assert [claim["status"] for claim in (await cli("state", "--all", "--json")).json] == ["revoked"]


async def test_one_bad_file_fails_the_command_but_not_the_rest(cli, tmp_path):
    (tmp_path / "good.txt").write_text("The \x1b[2Jhall holds eighty.")

    ran = await cli("ingest", tmp_path / "good.txt", tmp_path / "gone\x1b[2J.txt", "--json", status=1)

    assert (ran.json["added"], ran.json["updated"], ran.json["unchanged"]) == (1, 0, 0)
    assert [set(problem) for problem in ran.json["failed"]] == [{"path", "reason"}]
    assert "\x1b" not in ran.out + ran.err + (await cli("show", "r1")).out
    assert "--yes" in (await cli("forget", tmp_path / "good.txt", status=1)).err
    assert (await cli("sources", "--local-only", tmp_path, "--json")).json[0]["local_only"]


async def test_as_of_a_day_takes_in_all_of_that_day(cli):
    await cli("remember", "Launch on 9 April", "--from", "2026-02-03T15:00")
    assert len((await cli("state", "--as-of", "2026-02-03", "--json")).json) == 1


async def test_a_deleted_note_is_reported_and_stays_until_it_is_pruned(cli, tmp_path):
    (folder := tmp_path / "notes").mkdir()
    (folder / "hall.md").write_text("The hall holds eighty.")
    (folder / "food.md").write_text("Lunch is at noon.")
    await cli("ingest", folder)
    (folder / "hall.md").unlink()
    assert (await cli("ingest", folder, "--json")).json["missing"] == 1
    assert (await cli("search", "hall", "--json")).json
    await cli("ingest", folder, "--prune")
    assert not (await cli("search", "hall", "--json")).json


async def test_failure_is_1_and_wrong_usage_is_2(cli):
    assert (await cli("revoke", "c9", "--json", status=1)).json == {"error": "There is no claim c9."}
    assert "--as-of" in (await cli("state", "--as-of", "whenever", status=2)).err
    assert "--bogus" in (await cli("state", "--bogus", "--json", status=2)).json["error"]
    assert "needs a terminal" in (await cli(status=1)).err


async def test_doctor_passes_without_a_model_and_mends_an_index(cli, loom):
    await cli("remember", "The hall holds eighty")
    await loom.store.write(lambda db: db.run("DELETE FROM words WHERE rowid = -1"))

    broken = (await cli("doctor", "--json", status=1)).json["checks"]
    mended = (await cli("doctor", "--rebuild", "--json")).json["checks"]

    assert [check["name"] for check in broken if check["status"] == "broken"] == ["indexes"]
    assert {check["name"]: check["status"] for check in mended}["model"] == "note"
    assert [hit.id for hit in await loom.memory.recall.search("eighty")] == ["c1"]


async def test_a_lost_key_is_recovered_from_what_key_show_printed(cli, home):
    await cli("secret", "set", "SOME_API_KEY", input="sk-very-secret\n")
    recovery = (await cli("key", "show")).out
    (home / "loom.key").unlink()
    assert "key recover" in (await cli("state", status=1)).err

    await cli("key", "recover", input=recovery)

    assert (await cli("secret", "list", "--json")).json == [{"name": "SOME_API_KEY", "place": "store"}]
    exported = (await cli("export")).out
    assert json.loads(exported.splitlines()[0])["loomtui_export"] == 1
    assert "sk-very-secret" not in exported


def test_every_command_takes_json_and_shows_an_example():
    for name in root.list_commands(None):
        command = root.get_command(None, name)
        assert f"loomtui {name}" in command.help, name
        for leaf in getattr(command, "commands", {name: command}).values():
            assert name == "mcp" or any("--json" in parameter.opts for parameter in leaf.params), (name, leaf.name)


async def test_version_and_completion(cli):
    assert __version__ in (await cli("--version")).out
    assert "_LOOMTUI_COMPLETE" in (await cli("completion", "zsh")).out
    asked = {"_LOOMTUI_COMPLETE": "bash_complete", "COMP_WORDS": "loomtui rem", "COMP_CWORD": "1"}
    assert "remember" in (await cli(env=asked)).out


def test_short_commands_import_nothing_heavy():
    for command in (["state"], ["cards", "list"], ["today"]):
        ran = subprocess.run(
            [sys.executable, "-X", "importtime", "-m", "loomtui", *command],
            capture_output=True,
            text=True,
            env=os.environ,
        )
        imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
        assert ran.returncode == 0
        assert not imported & {"textual", "litellm", "numpy", "onnxruntime", "pydantic", "httpx", "mcp", "keyring"}
        assert not imported & {"loomtui.strategy", "loomtui.connectors.syncing", "loomtui.memory.filing"}


async def test_a_part_of_a_name_shows_the_one_person_who_has_it(cli, loom):
    for sender in ("Kate Brandt <kb@example.com>", "Ana Ruiz <ar@example.com>", "Ana Lind <al@example.com>"):
        await sent_mail(loom, sender)
        await mail(loom, "Good to meet you.", sender=sender)
    await tick(loom)
    assert "Kate Brandt" in (await cli("people", "show", "kate")).out
    assert "could be Ana Lind" in (await cli("people", "show", "Ana", status=1)).err


async def test_ingest_says_when_my_own_mail_is_not_in_a_sent_folder(cli, loom, tmp_path):
    write_mail(tmp_path / "mixed", now(loom), "I will send the list.", sender=ME, to="tom@example.com")
    write_mail(tmp_path / "mixed", now(loom), "A note to myself.", sender=ME, to=ME)
    assert "not taken as your word: 1 mail from your address" in (await cli("ingest", tmp_path / "mixed")).out
