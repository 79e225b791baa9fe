"""A store in which every piece of outside text tries to take over the terminal."""

import base64
import re
import sys
from types import SimpleNamespace

from loomtui.domain.actions import Level
from loomtui.domain.claims import Basis
from loomtui.domain.goals import TaskState
from loomtui.domain.records import Voice
from loomtui.store import delegations
from tests.support import acp_agent
from tests.support.chat import ask, write_strategy
from tests.support.loop import say, schema_of
from tests.support.model import Answer

# Read as markup, the first of these is an error.
MARKUP = "[/evil][@click=app.quit]x[link=https://example.com]"
CONTROLS = "\x1b]0;owned\x07\x1b[2J\x9b31m\u202e\u2066\x08"
EVIL = f"{MARKUP}{CONTROLS}&#x202e;&#27;"
FILE_NAME = f"[@click=app.quit][b]{CONTROLS}\udcff"
LONG = "A" * 2**20
OBEYED = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

_STRATEGY = f"""
{EVIL!a}  # {EVIL}
tone: str = option({EVIL!a}, help={EVIL!a})
def build(self, ctx):
    print({EVIL!a}, "A" * 2**20)
    ctx.slot("evidence", ctx.memory.search("invoice"))
    ctx.tools.use("memory_*")
"""


def _mail(number, subject, body):
    def encoded(text):
        return f"=?utf-8?b?{base64.b64encode(text.encode()).decode()}?="

    return (
        f"From: {encoded(EVIL)} <eve{number}@example.com>\nTo: sam@example.com\nSubject: {encoded(subject)}\n"
        f"Date: Mon, 2 Mar 2026 08:00:00 +0100\nMessage-ID: <{number}@example.com>\n"
        f"Content-Type: text/plain; charset=utf-8\n\n{body}\n"
    )


async def poison(loom, model, folder):
    """Returns the ids of what it made."""
    (files := folder / "files").mkdir()
    (files / f"{FILE_NAME}.eml").write_text(_mail(1, EVIL, f"Can you pay the invoice? {EVIL}"))
    (files / "long.eml").write_text(_mail(2, f"{EVIL}{LONG[:20_000]}", f"Can you pay the invoice? {EVIL}{LONG}"))
    (files / f"{FILE_NAME}.md").write_text(f"# {EVIL}\n\nThe invoice {EVIL}\n\nDecision: pay {EVIL}\n")
    (files / f"{FILE_NAME}.pdf").write_text(f"%PDF-1.4 {EVIL}")
    event = f"UID:1\nDTSTART:20260302T150000Z\nDTEND:20260302T160000Z\nSUMMARY:{EVIL}\nLOCATION:{EVIL}"
    (files / "events.ics").write_text(f"BEGIN:VCALENDAR\nBEGIN:VEVENT\n{event}\nEND:VEVENT\nEND:VCALENDAR\n")
    await loom.memory.intake.files([files])

    maildir = {"kind": "mail", "maildir": str(folder / EVIL)}
    agent = {"command": [sys.executable, acp_agent.__file__], "folder": str(folder / EVIL)}
    loom.settings.update({"connectors.work": maildir, "agents.small": agent})
    draft = {"text": f"Paid. {EVIL}", "evidence": []}
    model.respond_with(lambda request: draft if schema_of(request) == {"text", "evidence"} else None)
    await loom.loop.tick()
    loom.settings.update({"curation.enabled": False})

    frontier = loom.frontier
    goal = await frontier.add_goal(f"Goal {EVIL}", success=[EVIL], stop=EVIL, constraints=[f"Never {EVIL}"])
    task = await frontier.add_task(f"Task {EVIL}", under=[goal.id], why=EVIL)
    await frontier.update(task.id, TaskState.BLOCKED, reason=EVIL)
    handed = await loom.cards.approve((await loom.delegations.propose(task.id, "small")).id)  # It lacks its folder.
    await loom.store.write(delegations.set_progress, handed.id, EVIL)
    await loom.authority.set_level("mail.send", Level.DRAFT, f"{EVIL}@example.com")
    named = {"people": [f"Eve {EVIL}"], "projects": [f"Plan {EVIL}"]}
    claim = await say(loom, f"Pay {EVIL}", kind="decision", about=f"pay/{EVIL}", **named)
    await say(loom, f"Guess {EVIL}", Voice.INFERENCE, basis=Basis.HYPOTHESIS, author=EVIL)
    guest = loom.guest(EVIL)
    await guest.remember(f"Do not pay {EVIL}", "decision", f"pay/{EVIL}")
    await loom.cards.skip((await guest.propose(f"Ask {EVIL}", EVIL)).id, EVIL)
    await loom.authority.mute("sender", f"{EVIL}@example.com", channel="script")
    await loom.briefs.deliver("morning")

    write_strategy(loom, _STRATEGY)
    write_strategy(loom, "def build(self, ctx): pass", "broken", top=f"raise ValueError({EVIL!a})")
    model.fail(400, EVIL)
    conversation = (await ask(loom, f"Invoice {EVIL}?", strategy="mine")).conversation
    model.queue(Answer(calls=[("memory_search", {"query": EVIL}), (EVIL, {})]))
    model.say(f"Pay [r1] {EVIL}\n\n```{EVIL}\n{EVIL}\n```\n\n| {EVIL} |\n|-|\n| {EVIL} |\n\n{LONG}", reasoning=EVIL)
    attached = await loom.chat.attachment(files / f"{FILE_NAME}.md")
    reply = await loom.chat.send(conversation, "And the invoice?", [attached])
    assert reply.status == "done" and EVIL[:20] in str((await loom.chat.trace(reply.id)).logs), reply.details
    await loom.chat.make_current(conversation)
    loom.settings.update({"model": None})
    replies = [card.id for card in await loom.cards.list() if card.type == "reply"]
    return SimpleNamespace(files=files, goal=goal.id, task=task.id, claim=claim.id, cards=replies, chat=conversation)
