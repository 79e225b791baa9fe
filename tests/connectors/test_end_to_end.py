"""From a real mail server, through a tick, a card and the gate, to a real mail server and back."""

from datetime import timedelta

import pytest

from loomtui.domain.actions import Level, Outcome
from loomtui.domain.goals import TaskState
from tests.support.samples import NOW, mail


async def ticked(loom):
    assert "connector work" not in (await loom.loop.tick()).problems
    return await loom.cards.list()


async def test_a_mail_is_answered_once_and_the_answer_to_that_wakes_the_task(loom, cli, dovecot, smtp, work):
    frontier = loom.frontier
    await loom.connectors.set_trust("work", Level.ASK)
    dovecot.deliver(work, mail("Which start date should the contract have?", "m2", References="<m1@example.com>"))
    await ticked(loom)
    (card,) = (await cli("cards", "list", "--json")).json
    assert (card["type"], card["title"], smtp.received) == ("reply", "Contract", [])

    await cli("cards", "edit", card["id"], "--text", "1 April. Will you sign this week?")
    receipt = (await cli("cards", "approve", card["id"], "--json")).json["receipt"]
    await cli("cards", "approve", card["id"], status=None)
    assert receipt["outcome"] == "verified"
    assert "accepted it for ann@example.com" in receipt["detail"]
    assert "Read it back from your sent folder" in receipt["detail"]

    task = await frontier.add_task("Countersign the contract")
    await frontier.update(task.id, TaskState.WAITING, reply_from="ann@example.com")
    assert await ticked(loom) == []
    assert (await frontier.task(task.id)).state is TaskState.WAITING
    (sent,) = smtp.mails
    assert (sent["To"], sent["Subject"], sent["In-Reply-To"]) == ("ann@example.com", "Re: Contract", "<m2@example.com>")
    assert sent["References"].split() == ["<m1@example.com>", "<m2@example.com>"]
    assert (sent.get_content().strip(), sent["Message-ID"]) == (
        "1 April. Will you sign this week?",
        receipt["reference"],
    )

    loom.settings.clock.set(NOW + timedelta(hours=3))
    answer = {"Subject": "Re: Contract", "In_Reply_To": sent["Message-ID"], "Date": "Mon, 02 Mar 2026 12:00:00 +0100"}
    dovecot.deliver(work, mail("Signed.\n\n> Will you sign this week?", "m3", **answer))
    assert await ticked(loom) == []
    woken = await frontier.task(task.id)
    assert (woken.state, "ann@example.com replied" in woken.detail) == (TaskState.NEXT, True)
    assert len(smtp.received) == 1


@pytest.mark.parametrize(
    ("trust", "files", "drafts", "sent"), [(Level.OBSERVE, 1, 0, 0), (Level.DRAFT, 0, 1, 0), (Level.ASK, 0, 0, 1)]
)
async def test_approve_goes_only_as_far_as_trust(loom, dovecot, smtp, work, trust, files, drafts, sent):
    await loom.connectors.set_trust("work", trust)
    dovecot.deliver(work, mail())
    (card,) = await ticked(loom)
    assert (await loom.cards.approve(card.id)).receipt.outcome is Outcome.VERIFIED
    saved = list(loom.settings.paths.drafts.glob("*.eml"))
    assert (len(saved), len(dovecot.mails(work, "Drafts")), len(smtp.received)) == (files, drafts, sent)


async def test_a_refused_mail_is_a_failure_that_can_be_tried_again(loom, dovecot, smtp, work):
    await loom.connectors.set_trust("work", Level.ASK)
    dovecot.deliver(work, mail())
    (card,) = await ticked(loom)
    smtp.fault = "refuse"
    assert (await loom.cards.approve(card.id)).receipt.outcome is Outcome.FAILED
    smtp.fault = None
    assert (await loom.cards.approve(card.id)).receipt.outcome is Outcome.VERIFIED
    assert len(smtp.received) == 1
