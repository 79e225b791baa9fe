import sys
from contextlib import aclosing

import psutil
import pytest

from loomtui.domain.errors import NotFound, Refused
from loomtui.domain.records import Voice
from tests.support import acp_agent
from tests.support.claims import say
from tests.support.pilot import NARROW, running


@pytest.fixture
def folder(settings, tmp_path):
    """Where the agent `small` works."""
    settings.update({"agents.small": {"command": [sys.executable, acp_agent.__file__], "folder": str(tmp_path)}})
    return tmp_path


async def hand_over(loom, text, agent="small"):
    card = await loom.delegations.propose((await say(loom, text, kind="task")).id, agent)
    assert card.status == "waiting"
    return (await loom.cards.approve(card.id, wait=False)).id


async def once(loom, look):
    async with aclosing(loom.store.changes()) as changes:
        async for _ in changes:
            if found := await look():
                return found
    return None


def gone(folder):
    return not psutil.pid_exists(int((folder / "pid").read_text()))


async def test_the_agent_gets_the_context_and_its_report_comes_back_as_an_inference(loom, folder, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-mine")
    await say(loom, "Never spend more than 500", kind="constraint")

    card = await loom.cards.settled(await hand_over(loom, "Count the rows"))

    assert "Never spend more than 500" in (folder / "prompt").read_text()
    assert "OPENAI_API_KEY" not in (folder / "environment").read_text()
    assert (card.receipt.outcome, card.receipt.result) == ("unverified", "There are 42 rows.")
    report = await loom.memory.claims.get(card.receipt.reference)
    assert (report.basis, report.author) == ("inference", "agent:small")
    assert gone(folder)


@pytest.mark.parametrize(("ruling", "answer"), [("approve", "allow_once"), ("skip", "reject_once")])
async def test_what_it_asks_leave_for_is_a_card(loom, folder, ruling, answer):
    work = await hand_over(loom, "ASK first")

    [question] = await once(loom, loom.cards.list)
    assert question.title == "small: Count the rows"
    assert question.action.payload["raw_input"] == {"command": "wc -l rows.csv"}
    await getattr(loom.cards, ruling)(question.id)

    assert (await loom.cards.settled(work)).receipt.result == f"The answer was {answer}."


@pytest.mark.parametrize(("task", "cause"), [("DIE", "exited with status 3"), ("HANG", "silent")])
async def test_an_agent_that_dies_or_hangs_is_a_failure_and_leaves_nothing(loom, folder, task, cause):
    loom.settings.update({"agents.small.timeout": 6 if task == "HANG" else 300})

    card = await loom.cards.settled(await hand_over(loom, task))

    assert (card.status, card.receipt.outcome) == ("failed", "failed")
    assert cause in card.receipt.detail
    assert not (folder / "pid").exists() or gone(folder)
    assert [claim.voice for claim in await loom.memory.claims.state()] == [Voice.USER]


async def test_stopping_it_from_another_process_withdraws_its_question(loom, folder, cli):
    work = await hand_over(loom, "ASK first")
    [question] = await once(loom, loom.cards.list)

    await cli("agent", "cancel", work)

    assert "You stopped small" in (await loom.cards.settled(work)).receipt.detail
    assert (await loom.cards.get(question.id)).status == "closed"
    assert gone(folder)


async def test_the_app_hands_over_shows_progress_and_stops(loom, folder):
    await say(loom, "SLOW work", kind="task")
    async with running(loom, NARROW) as app:
        await app.press("tab", "O", "n")
        for question, key in (("Which task?", "enter"), ("To whom?", "1"), ("Hand c1 to small?", "y")):
            await app.sees(question)
            await app.press(key)
        await app.sees("small starts once")
        app.app.clear_notifications()
        await app.sees("running", "Starting.")
        await app.press("x")
        await app.sees("failed")
    assert (folder / "cancelled").exists()


async def test_only_an_approved_task_goes_and_only_to_a_known_agent(loom, folder):
    proposed = await say(loom, "Do it", Voice.INFERENCE, kind="task", tentative=True)
    with pytest.raises(Refused, match="proposed"):
        await loom.delegations.propose(proposed.id, "small")
    with pytest.raises(NotFound, match="claude-code, codex, hermes, openclaw, opencode"):
        await loom.delegations.propose(proposed.id, "nobody")

    loom.settings.update({"agents.absent.command": [str(folder / "no-such-program")]})
    assert "Is it installed?" in (await loom.cards.settled(await hand_over(loom, "Try", "absent"))).receipt.detail


async def test_an_agent_can_stand_in_for_the_model_and_its_question_is_ruled_on_in_the_chat(loom, folder):
    loom.settings.update({"model.name": "agent/small"})
    await say(loom, "Never spend more than 500", kind="constraint")
    assert loom.models.background() is None

    unattended = await loom.chat.send((await loom.chat.new()).id, "ASK about the rows")
    assert unattended.text == "Starting. The answer was reject_once."
    assert "Never spend more than 500" in (folder / "prompt").read_text()

    async with running(loom) as app:
        await app.type("ASK again")
        await app.press("enter")
        await app.sees("Waiting for your ruling", "wc -l rows.csv")
        await app.press("escape", "a")
        await app.sees("The answer was allow_once.")
