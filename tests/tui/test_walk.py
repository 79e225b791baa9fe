"""The main job from end to end: files in, a cited answer out, a card ruled on, and all of it there after a restart."""

import email
import re

import pytest

from loomtui.loom import Loom
from tests.support.pilot import NARROW, WIDE, running

NOTE = "# Kyoto trip\n\nWe stay at the Sakura inn, near the river, from 4 to 9 April.\n"
MAIL = """\
From: Ana Ruiz <ana@example.com>
To: sam@example.com
Subject: Contract question
Date: Sun, 1 Mar 2026 09:00:00 +0100
Message-ID: <contract@example.com>

Sam, could you send me the signed contract by Friday?
"""


@pytest.fixture
def files(tmp_path):
    folder = tmp_path / "my files"
    folder.mkdir()
    (folder / "trip.md").write_text(NOTE)
    (folder / "ana.eml").write_text(MAIL)
    return folder


def citing(request):
    """Answers with the id that the prompt gives the passage, as a model would."""
    prompt = "\n".join(str(message["content"]) for message in request["messages"])
    cited = re.findall(r"\[r\d+\]", prompt.partition("Sakura")[0])[-1]
    return f"At the **Sakura inn** {cited}."


@pytest.mark.parametrize("size", [NARROW, WIDE], ids=["80x24", "140x40"])
async def test_the_walk(settings, gateway, model, files, size):
    settings.update({"curation.enabled": False})
    model.respond_with(citing)
    async with Loom.open(settings, gateway=gateway) as loom, running(loom, size) as app:
        await app.type(f"/add {files}")
        await app.press("enter")
        await app.sees("2 records added", "Cards 1")
        app.app.clear_notifications()

        await app.type("Where do we stay in Kyoto?")
        await app.press("enter")
        await app.sees("At the Sakura inn [r")
        await app.settled()
        await app.press("escape", "enter")
        await app.sees("near the river", "Retention")

        await app.press("2")
        await app.sees("Contract question", "save a draft")
        await app.press("a", "ctrl+s", "a")
        await app.until(lambda: list(settings.paths.drafts.glob("*.eml")))

    [saved] = settings.paths.drafts.glob("*.eml")
    assert email.message_from_bytes(saved.read_bytes())["In-Reply-To"] == "<contract@example.com>"
    async with Loom.open(settings, gateway=gateway) as loom, running(loom, size) as app:
        await app.until(lambda: app.app.main.panes[0].ready.is_set())
        await app.press("ctrl+y")
        await app.sees("Where do we stay in Kyoto?", "At the Sakura inn")
        await app.press("tab", "h")
        await app.sees("Contract question", "verified")
        await loom.loop.tick()
        assert await loom.cards.list() == []


async def test_with_no_model_the_answer_is_cited_passages(loom, files):
    await loom.memory.intake.files([files])
    async with running(loom, NARROW) as app:
        await app.type("Where do we stay in Kyoto?")
        await app.press("enter")
        await app.sees("Recall only", "Sakura inn", "[r")
