"""Strategies that rule on mail."""

from loomtui.domain.readings import Needs
from tests.support.chat import write_strategy
from tests.support.loop import mail

ASKS = "Could you send me the signed contract by Friday?"
LEAD = "Lee <lee@leads.example>"


def rule(loom, changes, name="mine", when="mail.address.endswith('@leads.example')"):
    body = f"def triage(self, ctx, mail, verdict):\n    if {when}: return verdict.changed({changes})"
    write_strategy(loom, body, name)
    loom.settings.update({"loop.strategies": [*dict.fromkeys([*loom.settings.config.loop.strategies, name])]})


async def test_a_quieted_mail_never_has_a_card(loom):
    rule(loom, "needs='nothing', why='Cold mail.'")
    cold = await mail(loom, ASKS, sender=LEAD, subject="Demo")
    await mail(loom, ASKS)
    await loom.memory.reader.run()
    await loom.briefs.run("morning")  # It looks for new mail too, before any tick.
    assert await loom.cards.list(every_status=True) == []

    assert not (await loom.loop.tick()).problems
    assert [card.title for card in await loom.cards.list(every_status=True)] == ["Contract"]
    items = {item.subject: (item.needs, item.decided_by) for item in await loom.inbox.items()}
    assert items == {"Demo": ("nothing", "strategy mine"), "Contract": ("reply", "built-in")}
    assert [debt.subject for debt in await loom.memory.owed.every()] == ["Contract"]
    assert (await loom.inbox.needed_me(cold.id, Needs.REPLY)).title == "Demo"
    assert len(await loom.memory.owed.every()) == 2


async def test_a_tick_says_when_the_latest_save_does_not_load(loom):
    rule(loom, "needs='nothing'")
    await loom.loop.tick()
    rule(loom, "needs='nothing'", when="(")
    await mail(loom, ASKS, sender=LEAD)
    ticked = await loom.loop.tick()
    assert "mine.py, line" in ticked.problems["triage"] and "last good version" in ticked.problems["triage"]
    assert ticked.waiting == 0


async def test_each_gets_the_verdict_of_the_one_before(loom):
    rule(loom, "needs='reply', why='A lead.'", "first")
    rule(loom, "priority=0, forward_to='sales@example.com'", "second", when="verdict.why == 'A lead.'")
    await mail(loom, "Our newsletter for March.", sender=LEAD, List_Id="<news.leads.example>")
    (card,) = (await loom.loop.tick()).cards
    assert (card.priority, card.action.target) == (0, "sales@example.com")
    assert "newsletter for March" in card.draft and "strategy second says: A lead." in card.why
    assert [item.decided_by for item in await loom.inbox.items()] == ["strategy second"]


async def test_a_failing_rule_hides_no_mail_and_an_edit_applies_to_recent_mail(loom):
    rule(loom, "needs='never'")
    await mail(loom, ASKS, sender=LEAD)
    ticked = await loom.loop.tick()
    assert "mine.py, line 6: ValueError: needs is one of" in ticked.problems["triage"] and len(ticked.cards) == 1
    rule(loom, "needs='nothing'")
    assert (await loom.loop.tick()).waiting == 0
    loom.settings.update({"loop.strategies": None})
    assert (await loom.loop.tick()).waiting == 1


async def test_a_dry_run_and_a_comparison_store_no_verdict(loom):
    rule(loom, "needs='nothing'", when="print(mail.subject) or 'leads' in mail.address")
    await mail(loom, ASKS, sender=LEAD, subject="Demo")
    await mail(loom, ASKS)
    dry = await loom.loop.tick(dry=True)
    assert [proposal.title for proposal in dry.would_make] == ["Contract"]
    assert "mine: Demo" in dry.printed and dry.printed[-1].endswith("→ nothing")
    mails, _ = await loom.compare_triage("reader", "mine")
    assert [(one.subject, one.a.needs, one.b.needs) for one in mails if one.differs] == [("Demo", "reply", "nothing")]
    assert {item.decided_by for item in await loom.inbox.items()} == {"built-in"}


async def test_rules_in_plain_english_are_asked_once_for_each_mail(loom, model):
    judged = {"applies": True, "why": "Leads can wait.", "needs": "nothing", "urgency": "low"}
    model.respond_with(lambda body: judged if "Leads can wait" in str(body["messages"][0]) else None)
    loom.settings.update({"loop.strategies": ["triage"], "loop.options.triage.rules": "Leads can wait."})
    await mail(loom, ASKS, sender=LEAD)
    await loom.loop.tick()
    asked = len(model.requests)
    await loom.loop.tick()
    assert await loom.cards.list(every_status=True) == [] and len(model.requests) == asked
    assert [item.why for item in await loom.inbox.items()] == ["Leads can wait."]


async def test_every_tick_reports_a_misspelt_strategy_even_with_no_news(loom):
    rule(loom, "needs='nothing'")
    await mail(loom, ASKS, sender=LEAD)
    await loom.loop.tick()
    loom.settings.update({"loop.strategies": ["mien"]})
    for dry in (False, False, True):
        assert (await loom.loop.tick(dry=dry)).problems["strategy"].count("There is no strategy 'mien'") == 1
    loom.settings.update({"loop.strategies": ["mine"]})
    mended = await loom.loop.tick()
    assert (mended.problems, mended.waiting) == ({}, 0)
