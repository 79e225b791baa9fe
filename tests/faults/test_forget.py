"""`forget` after everything that can quote a record has done so."""

import re
import sys
from datetime import timedelta
from pathlib import Path

import pytest

from loomtui.domain.cards import Proposal
from loomtui.domain.records import Entry
from tests.support import acp_agent
from tests.support.chat import ask, note, write_build
from tests.support.loop import advance, mail, now, say, schema_of
from tests.support.readings import reading, states

SUBJECT = "Results from the xqsubject clinic"
OPENING = "Dear Sam, the xqopening results came back from the lab today."
MIDDLE = "They show a mild xqmiddle condition that needs two weeks of rest."
ASKING = "Can you confirm the xqasking appointment on Friday?"
FOOTER = "This message is confidential and meant only for the person named above."


async def tables_holding(loom, pattern):
    """The full-text index is among them, as its own tables of bytes."""

    def scan(db):
        tables = db.column("SELECT name FROM pragma_table_list WHERE schema = 'main' AND type IN ('table', 'shadow')")
        return {table for table in tables if re.search(pattern, str(db.rows(f'SELECT * FROM "{table}"')))}

    return await loom.store.read(scan)


def quoting(record):
    def respond(request):
        fields = schema_of(request)
        if fields == {"readings"}:
            return {"readings": [reading(record, states(MIDDLE, "Sam has xqclaim"))]}
        if fields == {"text", "evidence"}:
            return {"text": f"You wrote: {MIDDLE}", "evidence": []}
        return None if fields else f"As I recall: {MIDDLE}"

    return respond


async def test_no_table_holds_the_words_of_a_forgotten_mail(loom, model, tmp_path):
    (script := tmp_path / "agent.py").write_text(
        Path(acp_agent.__file__).read_text().replace("There are 42 rows.", MIDDLE)
    )
    agent = [sys.executable, str(script)]
    loom.settings.update({"agents.small": {"command": agent, "folder": str(tmp_path)}})
    record = await mail(loom, f"{OPENING}\n\n{MIDDLE}\n\n{ASKING}", subject=SUBJECT, days_ago=1)
    model.respond_with(quoting(record.id))
    in_thread = {"subject": "Later", "In_Reply_To": record.mail.message_id, "References": record.mail.message_id}
    await mail(loom, f"Any news?\n\n> {MIDDLE}", days_ago=0.9, **in_thread)
    await mail(loom, "The parking is behind the building, so do come by car.", days_ago=0.8, **in_thread)
    await loom.loop.tick()
    await loom.briefs.deliver("morning")

    write_build(loom, "hits = ctx.memory.search('lab')", "ctx.slot('e', hits)", "ctx.state['seen'] = repr(hits)")
    await ask(loom, "What did the lab say?", strategy="mine")
    await ask(loom, "And in short?", strategy="window")  # It retells without citing.
    pasted = await ask(loom, f"Explain this to me. {MIDDLE}")
    await loom.chat.save_draft(pasted.conversation, f"Also: {MIDDLE}")
    await loom.chat.rename(pasted.conversation, SUBJECT)
    (attached := tmp_path / "copy.txt").write_text(MIDDLE)
    await ask(loom, "See the file?", attachments=[await loom.chat.attachment(attached)])

    await loom.guest("coder").remember(f"The mail says: {MIDDLE}")
    card = await loom.guest("coder").propose(
        "Reschedule?", f"Because: {MIDDLE}", mail_to=["bo@example.com"], draft="Hi"
    )
    await loom.cards.approve(card.id)
    task = await say(loom, "Say what you know of the lab results", kind="task")
    await loom.cards.approve((await loom.delegations.propose(task.id, "small")).id)
    advance(loom, days=9)
    await loom.loop.tick()

    quoted_in = {"records", "claims", "quotes", "messages", "traces", "strategy_states", "conversations", "attachments"}
    quoted_in |= {"cards", "versions", "intents", "briefs", "delegations"}
    assert await tables_holding(loom, "xq") >= quoted_in
    kinds = await loom.store.read(lambda db: db.column("SELECT kind FROM records WHERE text LIKE '%xq%'"))
    assert set(kinds) >= {"mail", "turn", "digest", "report", "statement"}

    await loom.memory.eraser.forget(record.id)

    assert await tables_holding(loom, "xq(subject|opening|middle|asking|claim)") == set()
    model.respond_with(lambda _: None)
    await loom.memory.intake.files([loom.settings.paths.data / "inbox"])
    await loom.loop.tick()
    assert await tables_holding(loom, "xq(subject|opening|middle|asking|claim)") == set()
    assert (await loom.memory.claims.get(task.id)).current
    assert await loom.memory.recall.search("parking")


@pytest.mark.parametrize("quote", [FOOTER, "Cloudflare R1 is cheap", "the lab today", "rest"])
async def test_what_only_resembles_a_forgotten_record_stays(loom, quote):
    record = await note(loom, f"{OPENING} {MIDDLE} {FOOTER}")
    other = Entry(text=f"Lunch is at noon. {FOOTER}", time=now(loom) - timedelta(days=1))
    await loom.memory.intake.add("notes", [other])
    claim = await loom.guest("coder").remember(quote)
    card = await loom.cards.propose(Proposal(title="Look", why=quote))

    assert (record, (await loom.memory.eraser.forget(record)).records) == ("r1", ["r1"])

    assert (await loom.cards.get(card.id)).why == (await loom.memory.claims.get(claim.id)).text == quote


async def test_a_quote_from_text_without_spaces_goes_too(loom):
    record = await note(loom, "今日は検査の結果が届きました、軽い症状なので二週間の休養が必要です")
    await loom.cards.propose(Proposal(title="Look", why="医師によると軽い症状なので二週間の休養が必要とのこと"))

    await loom.memory.eraser.forget(record)

    assert await tables_holding(loom, "休養") == set()
