"""Promises and requests in both directions, from mail to cards and back."""

import pytest

from tests.support.loop import advance, mail, sent_mail, tick

ANA = "ana@example.com"
THEIRS = "I'll send you the survey report by Thursday."
MINE = "I'll send you the floor plan by Thursday."


async def owed(loom):
    await tick(loom)
    return [(debt.direction, debt.text) for debt in await loom.memory.owed.every()]


async def test_their_promise_is_owed_to_me_and_is_never_my_task(loom):
    await mail(loom, THEIRS, days_ago=6)  # on a Tuesday
    (nudge,) = await tick(loom)
    (debt,) = await loom.memory.owed.every()
    assert (debt.direction, debt.person, f"{debt.due:%d %b}", debt.overdue) == ("to_me", "Ana Ruiz", "26 Feb", True)
    assert not (await loom.frontier.tree()).tasks
    assert (nudge.type, nudge.action.target) == ("follow-up", ANA) and THEIRS in nudge.why


@pytest.mark.parametrize("delivery_first", [False, True])
async def test_delivery_in_another_thread_closes_a_promise_whichever_is_read_first(loom, delivery_first):
    steps = [(THEIRS, 6, "Visit"), ("Here is the survey report.", 4, "Paperwork")]
    for text, days_ago, subject in reversed(steps) if delivery_first else steps:
        await mail(loom, text, days_ago=days_ago, subject=subject)
        await loom.memory.reader.run()
    assert await owed(loom) == [] and await loom.cards.list(every_status=True) == []


async def test_delivering_something_else_closes_nothing(loom):
    await mail(loom, THEIRS, days_ago=6)
    await mail(loom, "Here are the party photos.", days_ago=4, subject="Photos")
    assert await owed(loom) == [("to_me", THEIRS)]


async def test_where_it_is_unsure_it_asks_with_the_quote_and_does_not_nudge(loom):
    promise = await mail(loom, THEIRS, days_ago=6)
    words = "The roof turned out to be sound."
    await mail(loom, words, days_ago=4, subject="Re: Contract", In_Reply_To=promise.mail.message_id)
    (card,) = await tick(loom)
    assert card.title.startswith("Did this settle it?") and words in card.why
    await loom.cards.approve(card.id, choice=2)
    assert [card.type for card in await tick(loom)] == ["follow-up"]


async def test_a_new_promise_takes_the_place_of_the_old(loom):
    promise = await mail(loom, THEIRS, days_ago=6)
    again = "Sorry, I'll send the survey report by next Friday."
    await mail(loom, again, days_ago=1, subject="Re: Contract", In_Reply_To=promise.mail.message_id)
    assert await owed(loom) == [("to_me", again)]


@pytest.mark.parametrize(("choice", "left"), [(1, []), (2, ["26 Feb"]), (3, ["05 Mar"]), (4, [])])
async def test_my_late_promise_offers_done_a_mail_a_new_date_or_dropping_it(loom, choice, left):
    async def dates():
        return [f"{debt.due:%d %b}" for debt in await loom.memory.owed.every()]

    await sent_mail(loom, ANA, MINE, days_ago=6)
    (card,) = await tick(loom)
    assert (card.type, card.priority) == ("overdue", 0)
    assert (await loom.cards.approve(card.id, choice=choice)).standing == "verified"
    assert await dates() == left
    await loom.cards.undo(card.id)
    assert await dates() == ["26 Feb"]


async def test_saying_that_i_will_get_back_to_them_leaves_me_owing(loom):
    asked = await mail(loom, "Can you confirm the price?", days_ago=1)
    reply = {"subject": "Re: Contract", "In_Reply_To": asked.mail.message_id}
    await sent_mail(loom, ANA, "Thanks for your message. I will get back to you on it.", days_ago=0.5, **reply)
    assert await owed(loom) == [("by_me", "I will get back to you on it.")]
    advance(loom, days=5)
    assert [card.type for card in await tick(loom)] == ["promise"]
    await sent_mail(loom, ANA, "It is 40 euros a seat.", days_ago=0, **reply)
    assert await owed(loom) == [] and await loom.cards.list() == []


async def test_my_own_reminder_does_not_end_my_waiting(loom):
    id = await sent_mail(loom, ANA, "Could you send me the signed lease?", days_ago=12)
    await sent_mail(loom, ANA, "Any news on this?", days_ago=6, subject="Re: Hello", In_Reply_To=id)
    (card,) = await tick(loom)
    (debt,) = await loom.memory.owed.every()
    assert (debt.text, debt.times, card.type) == ("Could you send me the signed lease?", 2, "follow-up")


async def test_never_mind_closes_the_card(loom):
    asked = await mail(loom, "Can you send me the price list?", days_ago=1)
    (card,) = await tick(loom)
    await mail(loom, "Never mind, I found it.", subject="Re: Contract", In_Reply_To=asked.mail.message_id)
    assert await owed(loom) == [] and (await loom.cards.get(card.id)).status == "closed"
    assert (await loom.inbox.items())[-1].outcome == "the sender withdrew it"


async def test_the_command_and_the_tool_list_both_sides(loom, cli):
    await mail(loom, THEIRS, days_ago=6)
    await sent_mail(loom, ANA, MINE, days_ago=5)
    mine, theirs = (await cli("owed", "--json")).json
    assert [(one["direction"], one["person"]) for one in (mine, theirs)] == [
        ("by_me", "Ana Ruiz"),
        ("to_me", "Ana Ruiz"),
    ]
    assert mine["sources"][0]["quote"] == MINE and mine["due"].startswith("2026-02-26")
    await cli("owed", "done", mine["id"])
    assert [debt.id for debt in await loom.guest("agent").call("owed_list")] == [theirs["id"]]
    assert "not an open promise" in (await cli("owed", "drop", mine["id"], status=1)).err


async def test_words_that_answer_one_thing_raise_no_question_about_another(loom):
    words = "I'll pick up the linen tomorrow morning. Please print the allergen cards before you leave tonight."
    asked = await sent_mail(loom, ANA, words, days_ago=0.3, subject="Prep")
    await mail(loom, "Cards are printed and in the blue crate.", subject="Re: Prep", In_Reply_To=asked)
    await tick(loom)
    assert [(debt.by_me, debt.doubt) for debt in await loom.memory.owed.every()] == [(True, None)]


async def test_a_greeting_is_never_the_quote(loom):
    promise = await mail(loom, THEIRS, days_ago=6)
    words = "The roof turned out to be sound."
    await mail(loom, f"Sam,\n\n{words}", days_ago=4, subject="Re: Contract", In_Reply_To=promise.mail.message_id)
    (card,) = await tick(loom)
    assert words in card.why


async def test_a_bare_yes_is_listed_with_the_request_that_it_answers(loom):
    asked = await sent_mail(loom, ANA, "Can you count the stock by Friday?", days_ago=1, subject="Rota")
    await mail(loom, "Will do.", subject="Re: Rota", In_Reply_To=asked)
    await tick(loom)
    assert [debt.titled for debt in await loom.memory.owed.every()] == ["Can you count the stock by Friday? Will do."]


async def test_saying_that_one_cannot_is_no_promise(loom):
    await mail(loom, "I can't work tonight, I'm ill.", subject="Shift")
    assert await owed(loom) == []


@pytest.mark.parametrize(
    ("words", "late"),
    [
        ("Are you free for lunch on Thursday?", False),
        ("Would you like to join us tomorrow?", False),
        ("Could you send the lunch menu on Thursday?", True),
        ("Are you free for lunch on Thursday? And could you send me the signed contract?", True),
    ],
)
async def test_an_invitation_ends_with_its_day_and_other_requests_become_late(loom, words, late):
    await mail(loom, words)
    (card,) = await tick(loom)
    assert card.due and len(await owed(loom)) == 1
    advance(loom, days=5)
    (card,) = await tick(loom)
    assert (card.overdue, card.priority < 3, bool(await owed(loom))) == (late, late, late)
