"""A reading, whoever made it, is carried out on the claims; a later one takes its place."""

from datetime import datetime, timedelta

import pytest

from loomtui.domain.claims import Direction, Owed, Statement
from loomtui.domain.readings import Act, ActKind, Outcome, Reading
from loomtui.domain.records import Entry, Mail, Voice
from loomtui.memory.filing import file_entries
from loomtui.memory.reading import effects
from loomtui.store import readings

WRITTEN = datetime.fromisoformat("2026-02-23T09:00:00+01:00")
FROM_INES = Owed(Direction.TO_ME, "Ines", "ines@kiln.example")
PROMISE = "The glaze samples go out on Thursday."


@pytest.fixture
def read(loom):
    """Files a mail if `source` is text, and applies a reading with these acts to it."""

    async def read(source, *acts, sender="ines@kiln.example", reader="built-in", days=0):
        if not source.startswith("r") or " " in source:
            sent = sender == "sam@example.com"
            entry = Entry(
                text=source,
                kind="mail",
                voice=Voice.USER if sent else Voice.OUTSIDE,
                author=sender,
                time=WRITTEN + timedelta(days=days),
                mail=Mail(sender=sender, sent=sent),
            )
            (source,) = (await loom.store.write(file_entries, "mail", [entry])).ids
        return source, await loom.store.write(effects.apply, Reading(record=source, reader=reader, acts=acts))

    return read


def promise(text=PROMISE, **more):
    return Act(kind=ActKind.PROMISES, quotes=(text,), **{"owed": FROM_INES} | more)


def settles(text, target, **more):
    return Act(kind=ActKind.SETTLES, quotes=(text,), target=target, **more)


async def test_a_promise_knows_who_owes_it_and_is_not_my_work(loom, read):
    record, _ = await read(PROMISE, promise(due=WRITTEN + timedelta(days=3)))
    (claim,) = await loom.memory.claims.state()
    assert (claim.kind, claim.basis, claim.owed, claim.due.day) == ("commitment", "inference", FROM_INES, 26)
    assert (claim.my_work, claim.titled) == (False, f"Ines promised you: {PROMISE}")
    assert (await loom.store.read(readings.get, record)).acts[0].owed == FROM_INES


async def test_the_same_words_in_two_mails_are_two_commitments(loom, read):
    await read(PROMISE, promise())
    await read(PROMISE, promise(), days=1)
    assert len(await loom.memory.claims.state()) == 2


async def test_nobody_else_can_promise_in_my_name(loom, read):
    await read(PROMISE, promise(owed=Owed(Direction.BY_ME, "Ines")), reader="a model")
    assert not (await loom.memory.claims.state())[0].my_work


async def test_an_act_with_an_invented_quote_is_dropped_and_reported(loom, read):
    record, applied = await read("Lovely weather.", promise())
    assert [reason for _, reason in applied.dropped] == [f"That quote is not in {record}."]
    assert not await loom.memory.claims.state()


@pytest.mark.parametrize(("outcome", "status"), [(Outcome.DONE, "done"), (Outcome.WITHDRAWN, "revoked")])
async def test_the_other_party_can_settle_it(loom, read, outcome, status):
    (id,) = (await read(PROMISE, promise()))[1].made
    await read("That is that.", settles("That is that.", id, outcome=outcome), days=1)
    assert [claim.status for claim in await loom.memory.claims.state(every_status=True)] == [status]


async def test_a_stranger_can_only_raise_a_doubt_which_goes_when_their_mail_is_forgotten(loom, read):
    (id,) = (await read(PROMISE, promise()))[1].made
    record, _ = await read("All sent.", settles("All sent.", id), sender="x@else.example", reader="a model")
    claim = await loom.memory.claims.get(id)
    assert (claim.status, claim.needs_review, claim.doubt.quote) == ("active", True, "All sent.")
    await loom.memory.eraser.forget(record)
    claim = await loom.memory.claims.get(id)
    assert (claim.needs_review, claim.doubt) == (False, None)


async def test_a_doubt_that_was_dismissed_is_not_raised_again(loom, read):
    claim = await loom.memory.claims.remember(Statement(text="Fire on Fridays", voice=Voice.USER, kind="decision"))
    change = Act(kind=ActKind.CHANGES, quotes=("Firing moves to Monday.",), target=claim.id)
    record, applied = await read("Firing moves to Monday.", change)
    assert applied.doubted == [claim.id]
    await loom.memory.claims.reviewed(claim.id)
    await read(record, change, reader="a model")
    assert not (await loom.memory.claims.get(claim.id)).needs_review


async def test_a_models_reading_takes_back_what_the_built_in_one_did(loom, read):
    (id,) = (await read(PROMISE, promise()))[1].made
    text = "Here it is. I will be glad when winter ends."
    acts = (settles("Here it is.", id), promise("I will be glad when winter ends."))
    record, _ = await read(text, *acts, days=1)
    await read(record, reader="a model")
    assert [(claim.id, claim.status) for claim in await loom.memory.claims.state(every_status=True)] == [(id, "active")]
    await read(record, *acts)
    assert (await loom.store.read(readings.get, record)).reader == "a model"


async def test_a_reworded_promise_stays_settled(loom, read):
    record, applied = await read(PROMISE, promise())
    await read("Posted today.", settles("Posted today.", applied.made[0]), days=1)
    await read(record, promise(statement=Statement(text="Send glaze samples", voice=Voice.OUTSIDE)), reader="a model")
    found = await loom.memory.claims.state(every_status=True)
    assert [(claim.text, claim.status) for claim in found] == [("Send glaze samples", "done")]


async def test_what_the_user_dropped_does_not_come_back_in_other_words(loom, read):
    record, applied = await read(PROMISE, promise())
    await loom.memory.claims.revoke(applied.made[0])
    await read(record, promise(statement=Statement(text="Send glaze samples", voice=Voice.OUTSIDE)), reader="a model")
    assert not await loom.memory.claims.state()


async def test_an_old_promise_makes_no_commitment(loom, read):
    await read(PROMISE, promise(), days=-200)
    assert not await loom.memory.claims.state()


async def test_one_sentence_can_bind_both_sides(loom, read):
    text = "I'll fire the pots once you send the glaze."
    ask = Act(kind=ActKind.ASKS, quotes=(text,), owed=Owed(Direction.BY_ME, "Ines", "ines@kiln.example"))
    await read(text, promise(text), ask)
    assert sorted(claim.owed.direction for claim in await loom.memory.claims.state()) == ["by_me", "to_me"]
