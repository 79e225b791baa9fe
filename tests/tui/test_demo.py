"""The demo, and snapshots of it. After a change that is meant, run with LOOMTUI_TEST_UPDATE_SNAPSHOTS=1."""

import os
from pathlib import Path

import pytest
import tzlocal

from loomtui.demo.story import build
from tests.support.scenes import SCENES, staged


async def test_it_tells_its_story_and_leaves_the_users_home_alone(cli, home, tmp_path):
    sample = {"LOOMTUI_HOME": (await cli("demo", "--json", "--keep", tmp_path / "demo")).json["home"]}

    claims = (await cli("state", "--all", "--json", env=sample)).json
    cards = (await cli("cards", "list", "--json", env=sample)).json

    assert any("launch is on" in claim["text"] and claim["needs_review"] for claim in claims)
    assert [(claim["supports"], claim["weakens"]) for claim in claims if claim["basis"] == "hypothesis"] == [(1, 3)]
    assert {card["type"] for card in cards} >= {"overdue", "change", "evidence", "invitation", "reply"}
    assert "Quick question" not in [card["title"] for card in cards]
    sent = (await cli("cards", "approve", cards[0]["id"], "--json", env=sample)).json
    assert (sent["title"], sent["action"]["kind"], sent["receipt"]["outcome"]) == (
        "Pilot agreement",
        "mail.send",
        "verified",
    )
    assert "go-ahead" not in (await cli("owed", env=sample)).out
    assert [path.name for path in home.iterdir()] == ["config.toml"]
    assert "not empty" in (await cli("demo", "--json", "--keep", home, status=1)).err


@pytest.fixture
def berlin(monkeypatch):
    monkeypatch.setenv("TZ", "Europe/Berlin")
    tzlocal.reload_localzone()


@pytest.mark.parametrize("name", ["narrow", "triage", "history"])
async def test_the_screen_is_as_it_was(name, tmp_path, berlin):
    snapshot = Path(__file__).with_name("snapshots") / f"{name}.txt"
    await build(tmp_path / "demo")
    async with staged(tmp_path / "demo", SCENES[name]) as app:
        if os.environ.get("LOOMTUI_TEST_UPDATE_SNAPSHOTS"):
            snapshot.write_text(app.text + "\n", "utf-8")
        assert app.text + "\n" == snapshot.read_text("utf-8")
