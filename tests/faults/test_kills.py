"""After `kill -9`, what was acknowledged is there, nothing is doubled, and the same command finishes the job."""

import shutil
import signal
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from loomtui.domain.ids import IdKind
from loomtui.store import backups, file, index, migrate
from loomtui.store.keys import find_key
from tests.faults.killing import KILLS, LONG_RUN, Killer
from tests.faults.launcher import until
from tests.faults.stores import DECISION, assert_sound, column, files_in, opened, texts, write_log
from tests.support.loop import write_mail
from tests.support.mail_servers import PASSWORD, SmtpServer, write_certificate

pytestmark = pytest.mark.timeout(240 + 60 * KILLS)


@pytest.fixture
def killer(launcher, home, request):
    return Killer(launcher, home, seed=request.node.name)


@pytest.fixture
def inbox(settings, home, tmp_path, monkeypatch):
    """`smtp = inbox(3)`: a Maildir with three questions, and a server that takes the answers."""
    smtp = SmtpServer(certificate := write_certificate(tmp_path))
    monkeypatch.setenv("SMTP_PASSWORD", PASSWORD)

    def fill(count):
        (home / "mail" / "cur").mkdir(parents=True)
        for number in range(count):
            sent = settings.clock.now() - timedelta(hours=2, minutes=number)
            fields = {"subject": f"Order {number}", "sender": f"buyer{number}@example.com"}
            write_mail(home / "mail" / "new", sent, f"Can you confirm order {number}?", **fields)
        account = {"maildir": str(home / "mail"), "smtp": f"smtp://127.0.0.1:{smtp.port}", "ca_file": str(certificate)}
        login = {"password_command": "printenv SMTP_PASSWORD"}
        settings.update({"connectors.work": {"kind": "mail", "trust": "ask", **account, **login}})
        return smtp

    yield fill
    smtp.stop()


def assert_no_leftovers(home):
    """A half-built copy may be unencrypted, and a half-written key file holds the key."""
    assert list(home.rglob(".*")) == []


def test_in_the_first_start(killer, run, home):
    for ended in killer.everywhere("remember", DECISION):
        held = [claim["text"] for claim in run("state", "--json").json]
        assert held == [DECISION] or (held == [] and not ended.out)
        assert_sound()
        assert_no_leftovers(home)


def test_in_an_ingest(killer, run, tmp_path):
    run("remember", DECISION)
    lines = write_log(log := tmp_path / "log.jsonl", 2500)
    for _ in killer.at_random("ingest", log):
        assert_sound()
        kept = len(texts()) - 1
        assert run("ingest", log, "--json").json["added"] == len(lines) - kept
        assert texts() == sorted([DECISION, *lines])


def assert_the_conversation_goes_on(run, question):
    run("ask", "And then?", "--conversation", IdKind.CONVERSATION.of(1), "--model", "none")
    assert_sound()
    assert column("SELECT text FROM messages WHERE role = 'user'") in ([question, "And then?"], ["And then?"])
    assert column("SELECT status FROM messages WHERE role != 'user'") in (["done"], ["done"] * 2, ["stopped", "done"])
    assert column("SELECT source_id FROM records WHERE kind = 'turn' GROUP BY 1 HAVING count(*) > 1") == []


def test_in_a_turn(killer, run, used):
    with opened() as db:
        conversation = IdKind.CONVERSATION.of(db.insert("conversations", updated=0))
    for ended in killer.at_random("ask", "When do we launch?", "--conversation", conversation, "--json"):
        assert not ended.out or ended.json["text"] in texts("messages")
        assert_the_conversation_goes_on(run, "When do we launch?")
        assert set(used) < set(texts())


@pytest.mark.skipif(not LONG_RUN, reason="each kill loads litellm afresh, so it is part of the long run")
def test_in_a_turn_while_the_model_writes(killer, run, model, monkeypatch):
    answer = "Every word of this answer is kept in order. " * 20
    send = model._server.RequestHandlerClass._chunk
    monkeypatch.setattr(model._server.RequestHandlerClass, "_chunk", lambda *a, **k: (time.sleep(0.06), send(*a, **k)))
    model.respond_with(lambda _: answer)
    run("remember", DECISION)
    for _ in killer.at_random("ask", "When do we launch?", begun=lambda: model.requests and model.requests.pop()):
        assert answer.startswith(column("SELECT text FROM messages WHERE role != 'user'")[0])
        assert_the_conversation_goes_on(run, "When do we launch?")
        assert "When do we launch?" in texts("messages")


def test_in_a_tick(killer, run, inbox):
    inbox(12)
    run("remember", DECISION)
    for _ in killer.at_random("tick"):
        run("tick")
        assert_sound()
        assert sorted(card["title"] for card in run("cards", "list", "--all", "--json").json) == sorted(
            f"Order {number}" for number in range(12)
        )
        assert len(column("SELECT id FROM records WHERE kind = 'mail'")) == 12


def test_in_sending_a_mail(killer, run, inbox):
    smtp = inbox(1)
    (card,) = run("tick", "--json").json["cards"]
    run("cards", "edit", card["id"], "--text", "Confirmed.")
    for ended in killer.everywhere("cards", "approve", card["id"]):
        run("tick")
        assert_sound()
        after, sent = run("cards", "show", card["id"], "--json").json, len(smtp.received)
        receipt = after["receipt"] or {"outcome": "not approved"}
        assert sent in {"not approved": [0], "verified": [1], "unverified": [0, 1]}[receipt["outcome"]], after
        assert (after["status"] == "waiting") == (receipt["outcome"] == "not approved")
        assert receipt["outcome"] != "unverified" or "was cut off" in receipt["detail"]
        assert not ended.out or receipt["outcome"] == "verified"
        smtp.received.clear()


def test_in_a_migration(killer, run, settings, home):
    with closing(file.connect(settings.paths.store, key := find_key(settings).secret)) as connection:
        migrate.migrate(connection, list, up_to=1)
    lines = write_log(home.with_name("log.jsonl"), 2000)
    with opened() as db:
        db.run("BEGIN")
        source = db.insert("sources", name="log")
        for text in lines:
            fields = {"layer": "raw", "kind": "message", "voice": "outside", "learned": 0}
            db.insert("records", source=source, fingerprint=text.encode(), text=text, **fields)
        index.rebuild(db)
        db.run("COMMIT")
    for _ in killer.everywhere("state"):
        assert column("PRAGMA user_version") in ([1], [max(migrate.migrations())])
        run("state")
        assert_sound()
        assert (texts(), len(column("SELECT item FROM unembedded"))) == (sorted(lines), len(lines))
        assert_no_leftovers(home)
        safety = list(settings.paths.backups.iterdir())
        assert safety
        for backup in safety:
            backups.verify(backup, key)


@pytest.mark.parametrize("change", ["rotate", "move passphrase", "off --yes", "move file"])
def test_in_a_key_change(killer, run, settings, home, used, change):
    settings.update({"store.key_command": "echo open sesame"})
    if change == "move file":  # which turns encryption on
        run("key", "off", "--yes")
    for _ in killer.everywhere("key", *change.split()):
        encrypted = run("key", "--json").json["encrypted"]
        assert_sound(holding=used)
        assert_no_leftovers(home)
        assert encrypted != any(DECISION.encode() in content for content in files_in(home).values())


@pytest.mark.parametrize(("load", "copy"), [("restore", "backup.db"), ("import --replace", "export.jsonl")])
def test_in_bringing_a_copy_back(killer, run, settings, home, tmp_path, used, load, copy):
    run("remember", "Said since")
    key = find_key(settings).secret
    for _ in killer.everywhere(*load.split(), tmp_path / copy):
        run("state")
        assert_sound()
        assert_no_leftovers(home)
        aside = list(settings.paths.backups.glob("*"))
        assert texts() == sorted([*used, "Said since"]) or (texts() == used and aside)
        for backup in aside:
            with closing(file.connect(backup, key)) as connection:
                assert connection.execute("SELECT count(*) FROM records").fetchone() == (len(used) + 1,)


def test_in_the_upgrade_from_the_first_release(killer, run, home):
    release = Path(__file__).parents[1] / "store" / "released" / "0.1.0"
    for name in ("loom.db", "loom.key", "config.toml"):
        shutil.copyfile(release / name, home / name)
    before = column("PRAGMA user_version"), texts(), texts("claims")
    for _ in killer.everywhere("state"):
        assert column("PRAGMA user_version") in (before[0], [max(migrate.migrations())])
        run("state")
        assert_sound()
        assert (texts(), texts("claims")) == before[1:]
        assert_no_leftovers(home)


def test_in_reading_what_is_owed(killer, run, settings, tmp_path):
    for number in range(10):
        sent = settings.clock.now() - timedelta(days=1, minutes=number)
        words = f"I will send you the signed contract for site {number} by Friday."
        write_mail(
            tmp_path / "in", sent, words, subject=f"Site {number}", sender=f"Person {number} <p{number}@a.example>"
        )
    run("ingest", tmp_path / "in")
    for _ in killer.at_random("tick"):
        run("tick")
        assert_sound()
        assert sorted(one["address"] for one in run("owed", "--json").json) == [f"p{n}@a.example" for n in range(10)]
        assert len(texts("claims")) == 10


def test_in_editing_a_task(killer, run):
    task = run("goals", "task", "Send the deck by Tuesday", "--json").json
    for ended in killer.at_random("goals", "edit", task["id"], "--text", "Send the deck by Friday"):
        assert_sound()
        held = [(claim["text"][-7:], claim["due"][:10]) for claim in run("state", "--json").json]
        assert held == [(" Friday", "2026-03-06")] or (held == [("Tuesday", "2026-03-03")] and not ended.out)


def test_in_ticking_a_box(killer, run, home):
    (note := home / "notes" / "plan.md").parent.mkdir()
    note.write_text("# Plan\n\n- [ ] Order the sign\n")
    run("ingest", note, "--mine")
    run("tick")
    run("goals", "mark", run("goals", "list", "--json").json["tasks"][0]["id"], "done")
    (card,) = run("cards", "list", "--json").json
    for _ in killer.everywhere("cards", "approve", card["id"]):
        run("tick")
        assert_sound()
        ticked = run("cards", "show", card["id"], "--json").json["status"] == "approved"
        assert note.read_text() == f"# Plan\n\n- [{'x' if ticked else ' '}] Order the sign\n"


def test_in_forgetting_what_a_draft_quotes(killer, run, settings, inbox, tmp_path):
    secret = "The results show a mild condition that needs two weeks of rest at home."
    inbox(1)
    run(
        "ingest", write_mail(tmp_path / "in", settings.clock.now(), secret, sender="lab@a.example", to="b@a.example")[0]
    )
    (card,) = run("tick", "--json").json["cards"]
    run("cards", "edit", card["id"], "--text", f"Confirmed. {secret}")
    for _ in killer.at_random("forget", "r1", "--yes"):
        assert_sound()
        (after,) = run("cards", "list", "--json").json
        kept = secret in texts()
        assert (after["draft"], after["stale"]) == (f"Confirmed. {secret if kept else '[forgotten]'}", not kept)


def test_a_hang_up_in_the_undo_window_always_takes_the_approval_back(launcher, run, settings, inbox, monkeypatch):
    monkeypatch.delenv("LOOMTUI_NOW")
    settings.clock.set(datetime.now(UTC))
    settings.update({"loop.undo_seconds": 600})
    smtp = inbox(1)
    (card,) = run("tick", "--json").json["cards"]
    for _ in range(KILLS):
        process = launcher.start("cards", "approve", card["id"])
        until(lambda: column("SELECT id FROM intents"), "the approval", every=0.001)
        process.signal(signal.SIGHUP)
        process.signal(signal.SIGHUP)  # A closing terminal and its shell each send one.
        process.wait()
        assert column("SELECT status FROM cards") == ["waiting"] and column("SELECT id FROM intents") == []
    assert smtp.received == []
