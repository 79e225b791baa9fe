from dataclasses import replace
from datetime import timedelta
from email import message_from_bytes, policy

import pytest

from loomtui.domain.actions import Action
from loomtui.domain.errors import Refused
from loomtui.domain.records import Entry, Event, Mail, Request, Voice
from tests.support.loop import ME, World, advance, mail, now, reply_card, tick


async def answer(loom, asked, **fields):
    headers = {"sender": ME, "to": "ana@example.com", "subject": "Re: Contract", "In_Reply_To": asked.mail.message_id}
    headers = {name: value for name, value in (headers | fields).items() if value}
    return await mail(loom, "Yes, 40 euros.", days_ago=0, **headers)


async def test_a_question_makes_one_card_ever(loom):
    record = await mail(loom, "Can you confirm the price?")
    (card,) = await tick(loom)
    assert (card.type, card.title, card.evidence) == ("reply", "Contract", (record.id,))
    assert "Can you confirm the price?" in card.why and "without sending it" in card.will
    assert [again.id for again in await tick(loom)] == [card.id]
    await loom.cards.skip(card.id)
    advance(loom, days=1)
    assert await tick(loom) == []


async def test_a_question_to_a_plus_address_is_due_when_it_says(loom):
    await mail(loom, "Can you confirm the price by tomorrow?", days_ago=0, to=ME.replace("@", "+shop@"))
    (card,) = await tick(loom)
    assert card.due.date() == (now(loom) + timedelta(days=1)).date()


async def test_mail_that_needs_nothing_makes_no_card(loom):
    for fields in (
        {"to": "bob@example.com", "Cc": ME},
        {"sender": ME},
        {"List_Unsubscribe": "<mailto:leave@example.com>"},
        {"sender": "no-reply@example.com"},
        {"days_ago": 30.1},
    ):
        await mail(loom, "Can you confirm the price?", **fields)
    await mail(loom, "Hi Bob,\n\nCan you confirm?", to=f"bob@example.com, {ME}")
    await mail(loom, "Thanks, that settles it.", subject="Re: Ready to sign?")
    assert await tick(loom) == []


async def test_a_question_in_the_subject_counts(loom):
    assert (await reply_card(loom, "Thinking of noon.", subject="Lunch on Friday?")).title == "Lunch on Friday?"


@pytest.mark.parametrize("fields", [{}, {"In_Reply_To": None}])
async def test_an_answer_read_later_closes_the_card_without_a_tick(loom, fields):
    asked = await mail(loom, "Can you confirm the price?")
    (card,) = await tick(loom)
    await answer(loom, asked, **fields)
    with pytest.raises(Refused, match="answered"):
        await loom.cards.approve(card.id)
    assert (await loom.cards.get(card.id)).status == "closed"
    assert await tick(loom) == []


async def test_forwarding_it_is_no_answer(loom):
    asked = await mail(loom, "Can you confirm the price?")
    await answer(loom, asked, to="bob@example.com", subject="Fwd: Contract")
    assert len(await tick(loom)) == 1


async def test_a_second_question_in_the_thread_makes_its_card_stale(loom):
    first = await mail(loom, "Can you confirm the price?", days_ago=1)
    (card,) = await tick(loom)
    second = await mail(loom, "And the date?", subject="Re: Contract", In_Reply_To=first.mail.message_id)
    (updated,) = await tick(loom)
    assert (updated.id, updated.stale, updated.evidence) == (card.id, True, (second.id, first.id))
    with pytest.raises(Refused, match="Look at it again"):
        await loom.cards.approve(card.id)
    await loom.cards.look(card.id)
    assert (await loom.cards.approve(card.id)).action.payload["in_reply_to"] == second.mail.message_id
    assert await tick(loom) == []


async def test_approving_with_no_connector_saves_what_was_written_and_says_it_was_not_sent(loom):
    card = await reply_card(loom)
    await loom.cards.edit(card.id, "Yes: 40 €.\n\nSam")
    approved = await loom.cards.approve(card.id)
    assert "not sent" in approved.receipt.detail
    (path,) = loom.settings.paths.drafts.iterdir()
    saved = message_from_bytes(path.read_bytes(), policy=policy.default)
    assert (saved["To"], saved["Subject"]) == ("ana@example.com", "Re: Contract")
    assert saved.get_content().splitlines() == ["Yes: 40 €.", "", "Sam"]
    assert (await loom.cards.undo(card.id)).status == "waiting" and not path.exists()
    assert (await loom.cards.undo(card.id)).draft == card.draft


async def test_a_snoozed_card_comes_back_however_old_its_mail_is_by_then(loom):
    card = await reply_card(loom)
    await loom.cards.later(card.id, now(loom) + timedelta(days=30))
    advance(loom, days=29)
    assert await tick(loom) == []
    advance(loom, days=1)
    assert [back.id for back in await loom.cards.list()] == [card.id]


async def test_five_from_one_sender_are_grouped(loom):
    for number in range(4):
        await mail(loom, f"What about item {number}?", subject=f"Item {number}")
    assert len(await tick(loom)) == 4
    await mail(loom, "What about the rest?", subject="The rest")
    (group,) = await tick(loom)
    assert group.title.startswith("5 from ana@example.com") and len(group.evidence) == 5
    await loom.cards.skip(group.id)
    assert {card.status for card in await loom.cards.list(every_status=True)} == {"skipped"}
    assert (await loom.cards.undo(group.id)).status == "waiting"
    await loom.cards.approve(group.id)
    assert [card.type for card in await tick(loom)] == ["reply"] * 5
    assert not loom.settings.paths.drafts.exists()


async def test_a_mute_is_visible_and_loses_nothing(loom):
    await loom.authority.mute("sender", "Ana@example.com")
    await mail(loom, "Can you confirm the price?")
    assert await tick(loom) == []
    assert [mute.value for mute in await loom.authority.mutes()] == ["ana@example.com"]
    await loom.authority.unmute("sender", "ana@example.com")
    assert len(await loom.cards.list()) == 1


async def test_forgetting_a_mail_erases_its_card_and_draft_for_good(loom):
    card = await reply_card(loom, "Is the zanzibar figure right?", subject="Zanzibar")
    await loom.cards.edit(card.id, "The zanzibar figure stands.")
    await loom.cards.approve(card.id)
    await loom.memory.eraser.forget(card.evidence[0])
    await loom.memory.intake.files([loom.settings.paths.data / "inbox"])
    await tick(loom)
    assert await loom.cards.list(every_status=True) == []
    dump = await loom.store.read(lambda db: [db.rows(f"SELECT * FROM {t}") for t in ("versions", "intents", "audit")])
    assert "zanzibar" not in str(dump).lower()
    assert (await loom.activity.verify()).ok


async def test_my_own_unanswered_question_gets_a_follow_up(loom):
    headers = Mail(sender=ME, to=("ana@example.com",), message_id="<q@example.com>", sent=True)
    sent = Entry(text="Will you sign?", kind="mail", voice=Voice.USER, time=now(loom), title="Pilot", mail=headers)
    await loom.memory.intake.add("mail:work", [replace(sent, thread="<q@example.com>")])
    assert await tick(loom) == []
    advance(loom, days=4)
    assert [card.type for card in await tick(loom)] == ["follow-up"]
    await mail(loom, "Signed.", days_ago=0, subject="Re: Pilot", In_Reply_To="<q@example.com>")
    assert await loom.cards.list() == []


async def test_an_invitation_is_answered_as_chosen_and_a_cancelled_one_closes(loom, settings, monkeypatch):
    world = World.connect(settings, monkeypatch)
    start = now(loom) + timedelta(days=5)

    def invitation(uid, **changes):
        event = Event(
            uid, start, start + timedelta(hours=1), organizer="ana@example.com", attendees={ME: "needs-action"}
        )
        return Entry(
            text=uid, kind="event", source_id=uid, thread=uid, time=start, title=uid, event=replace(event, **changes)
        )

    await loom.memory.intake.add(
        "calendar", [invitation("demo"), invitation("lunch"), invitation("mine", attendees={})]
    )
    demo, lunch = await tick(loom)
    assert "overlaps" in demo.why
    await loom.cards.approve(demo.id, choice=3)
    assert [(one["uid"], one["answer"]) for one in world.sent] == [("demo", "declined")]
    await loom.memory.intake.add("another file", [invitation("lunch", cancelled=True, sequence=1)])
    assert (await loom.cards.get(lunch.id)).status == "closed"


async def test_a_connector_s_request_is_a_card_until_it_ends(loom):
    comment = Action("github.comment", "acme/app", {"body": ""}, "gone")
    review = Entry(text="Fix it", source_id="7", time=now(loom), request=Request("review", "asked", action=comment))
    await loom.memory.intake.add("github:code", [review])
    (card,) = await tick(loom)
    assert (card.type, card.action) == ("review", None) and "not trusted" in card.why
    await loom.memory.intake.add("github:code", [replace(review, request=Request("review", "asked", open=False))])
    assert await loom.cards.list() == []
