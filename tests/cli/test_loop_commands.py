import subprocess
import sys

from tests.support.loop import mail, reply_card, say, tick

FIELDS = {"id", "type", "title", "status", "priority", "due", "why", "evidence", "action", "draft", "stale"}


async def test_a_card_is_made_and_ruled_on_by_command(loom, cli):
    await mail(loom, "Can you \x1b[2Jconfirm?", subject="[b]Contract")
    (card,) = (await cli("tick", "--json")).json["cards"]
    assert set(card) >= FIELDS and card["title"] == "[b]Contract"
    assert "\x1b" not in (await cli("cards", "show", card["id"])).out
    snoozed = await cli("cards", "later", card["id"], "--until", "fri 9am", "--json")
    assert snoozed.json["until"] == "2026-03-06T09:00:00+01:00"
    assert len((await cli("cards", "list", "--json", env={"LOOMTUI_NOW": "2026-03-06T09:00"})).json) == 1
    assert (await cli("cards", "edit", card["id"], "--text", "-", "--json", input="Yes.")).json["draft"] == "Yes."
    assert "not sent" in (await cli("cards", "approve", card["id"])).out
    assert "already approved" in (await cli("cards", "skip", card["id"], status=1)).err
    rulings = (await cli("audit", "list", "--event", "ruling", "--json")).json
    assert {entry["detail"]["channel"] for entry in rulings} == {"command"}


async def test_wrong_usage_and_unknown_ids_are_told_apart(loom, cli):
    card = await reply_card(loom)
    await cli("cards", "later", card.id, "--until", "whenever", status=2)
    await cli("brief", "noon", status=2)
    assert "no card k99" in (await cli("cards", "approve", "k99", status=1)).err


async def test_goals_context_resume_and_brief(cli):
    assert (await cli("brief", "morning")).out == ""
    await cli("goals", "add", "Win pilots", "--success", "three paid", "--constraint", "No ads")
    await cli("goals", "task", "Call Ana", "--under", "c1", "--due", "tomorrow")
    assert "waiting" in (await cli("goals", "mark", "c3", "waiting", "--reply-from", "ana@example.com")).out
    assert {"text", "tokens", "sections"} <= set((await cli("context", "pilots", "--json")).json)
    assert "Allow at least" in (await cli("context", "pilots", "--budget", "10", status=1)).err
    assert "Win pilots" in (await cli("resume")).out


async def test_audit_verify_finds_a_changed_entry(loom, cli):
    await say(loom, "Win pilots", kind="goal")
    await cli("authority", "set", "mail.send", "draft")
    await tick(loom)
    assert (await cli("audit", "verify", "--json")).json["ok"]
    await loom.store.write(lambda db: db.run("UPDATE audit SET actor = 'model' WHERE event = 'authority.level'"))
    assert "broken" in (await cli("audit", "verify", status=1)).out


async def test_listing_cards_loads_nothing_heavy(loom):
    await reply_card(loom)
    command = [sys.executable, "-X", "importtime", "-m", "loomtui", "cards", "list"]
    loaded = {
        line.rpartition("|")[2].strip()
        for line in subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    }
    assert "loomtui.cards.cards" in loaded
    assert not loaded & {"numpy", "pydantic", "httpx", "textual", "litellm", "lxml", "cronsim"}
