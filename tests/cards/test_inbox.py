"""Nothing vanishes, what matters comes first, and the user's word teaches the reader."""

import pytest

from loomtui.domain.errors import BadInput
from loomtui.store import readings
from tests.support.loop import ME, advance, mail, tick, write_mail

ROTA = "Can anyone cover the front desk rota on Saturday?"
FIGURES = "The till totals for the week are in the usual folder."


async def titles(loom):
    return [card.title for card in await tick(loom)]


async def test_every_mail_from_a_person_is_listed_with_what_was_made_of_it(loom, cli):
    await mail(loom, "Can you confirm the price?", days_ago=3)
    await mail(loom, "Thanks, all received.", days_ago=2, subject="Parcel")
    await mail(loom, "Ten tips for spring.", subject="News", List_Unsubscribe="<mailto:leave@example.com>")
    (card,) = await tick(loom)
    listed = (await cli("inbox", "--json")).json
    assert [(one["subject"], one["needs"], one["card"]) for one in listed] == [
        ("Parcel", "nothing", None),
        ("Contract", "reply", card.id),
    ]
    assert [one["subject"] for one in (await cli("inbox", "--days", "1", "--all", "--json")).json] == ["News"]


async def test_a_no_reply_sender_who_needs_action_gets_a_card_with_no_draft(loom):
    text = "Your card was declined. Update your billing details or your account will be suspended."
    await mail(loom, text, subject="Payment failed", sender="Hosting <no-reply@host.example>")
    await mail(loom, "We received your payment. Thank you.", subject="Receipt", sender="no-reply@host.example")
    (card,) = await tick(loom)
    assert (card.type, card.draft) == ("action", None)
    assert (await loom.cards.approve(card.id)).standing == "verified" and await loom.memory.owed.every() == []


async def test_what_is_grave_outranks_lunch_today_and_says_why(loom):
    await mail(loom, "Lunch today?", subject="Lunch", sender="bo@example.com", days_ago=0)
    text = "We will cancel the contract and take legal action unless this is fixed. Please confirm your plan."
    await mail(loom, text, subject="Breach of contract", days_ago=3)
    first, second = await tick(loom)
    assert (first.title, second.title) == ("Breach of contract", "Lunch") and "at stake" in first.why


async def test_grave_news_gets_a_card_though_it_asks_nothing(loom):
    await mail(loom, "We are terminating the cleaning contract at the end of June.", subject="Cleaning")
    (card,) = await tick(loom)
    assert card.priority == 0 and card.why.startswith("Ana Ruiz wrote on")


async def test_i_can_raise_a_card_and_mark_a_person(loom):
    for name in ("Ana Ruiz", "Bo Lind", "Cy Oduya"):
        await mail(loom, "Which colour do you prefer?", subject=name, sender=f"{name} <{name[:2]}@example.com>")
    assert await titles(loom) == ["Ana Ruiz", "Bo Lind", "Cy Oduya"]
    assert await loom.inbox.set_important("cy") == ["cy@example.com"]
    cy, ana, _ = await tick(loom)
    assert cy.title == "Cy Oduya" and "important" in cy.why and not cy.stale
    await loom.cards.shift(ana.id, -1)
    assert await titles(loom) == ["Cy Oduya", "Bo Lind", "Ana Ruiz"]
    with pytest.raises(BadInput, match="Nobody called"):
        await loom.inbox.set_important("Zed")


async def test_not_for_me_teaches_and_undoing_it_unteaches(loom):
    await mail(loom, ROTA, subject="Rota")
    (card,) = await tick(loom)
    await loom.cards.not_for_me(card.id)
    assert await loom.memory.owed.every() == []
    await mail(loom, ROTA.replace("Saturday", "Sunday"), subject="Rota")
    await mail(loom, "Could you sign the lease by Friday?", subject="Lease")
    assert await titles(loom) == ["Lease"]
    await loom.cards.undo(card.id)
    await mail(loom, ROTA.replace("Saturday", "Monday"), subject="Rota")
    assert sorted(await titles(loom)) == ["Lease", "Rota", "Rota"]


async def test_this_needed_me_makes_a_card_and_teaches(loom):
    passed_over = await mail(loom, FIGURES, subject="Till totals")
    assert await tick(loom) == []
    card = await loom.inbox.needed_me(passed_over.id)
    assert (card.type, card.evidence) == ("reply", (passed_over.id,)) and card.draft
    await loom.cards.skip(card.id)
    advance(loom, days=7)
    await mail(loom, FIGURES + " Quiet week.", subject="Till totals")
    await mail(loom, "Thanks, all received.", subject="Parcel")
    assert await titles(loom) == ["Till totals"]
    assert (await loom.inbox.needed_me(passed_over.id)).status == "waiting"


async def test_a_task_takes_the_place_of_the_card_and_keeps_its_date(loom):
    asked = await mail(loom, "Could you sign the lease by Friday?", subject="Lease")
    await tick(loom)
    task = await loom.inbox.make_task(asked.id)
    assert (task.text, f"{task.due:%a}") == ("Lease (for Ana Ruiz)", "Fri")
    assert await tick(loom) == [] and (await loom.inbox.items())[0].outcome == "you made it a task"


async def test_a_card_closes_when_its_mail_leaves_a_maildir(loom, tmp_path):
    for part in ("cur", "new", "tmp"):
        (tmp_path / "Mail" / part).mkdir(parents=True)
    when = loom.settings.clock.now()
    archived, _ = write_mail(tmp_path / "Mail/new", when, "Can you confirm the price?", to=ME)
    write_mail(tmp_path / "Mail/new", when, "Could you sign the lease?", subject="Lease")
    loom.settings.update({"connectors.work": {"kind": "mail", "maildir": str(tmp_path / "Mail")}})
    await loom.connectors.sync()
    assert sorted(await titles(loom)) == ["Contract", "Lease"]
    archived.unlink()
    await loom.connectors.sync()
    assert [card.title for card in await loom.cards.list()] == ["Lease"]
    assert [debt.subject for debt in await loom.memory.owed.every()] == ["Lease"]


async def test_mail_that_a_ruling_kept_quiet_says_so(loom):
    await mail(loom, ROTA, subject="Rota")
    await loom.cards.not_for_me((await tick(loom))[0].id)
    later = await mail(loom, ROTA.replace("Saturday", "Sunday"), subject="Rota")
    assert await tick(loom) == []
    reading = await loom.store.read(readings.get, later.id)
    assert (reading.origin, reading.why) == ("person", "It is like mail that you said was not for you.")


async def test_this_needed_me_quotes_the_matter_with_its_date(loom):
    passed_over = await mail(loom, "Sam,\n\nThe studio lease runs out on 15 April.", subject="Studio")
    await tick(loom)
    await loom.inbox.needed_me(passed_over.id)
    (debt,) = await loom.memory.owed.every()
    assert (debt.text, f"{debt.due:%d %b}") == ("The studio lease runs out on 15 April.", "15 Apr")
