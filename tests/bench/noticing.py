"""What is noticed with no language model: asks, promises and changes in labelled mailboxes, and requests in Enron mail.

Mail is fed in day by day, and read each evening. A mail has a card if its reading says that it needs the user.
Set SHOW=tuning to list the misses in the mailboxes that may be studied.
"""

import asyncio
import csv
import mailbox
import os
import tempfile
import time
import tomllib
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from pathlib import Path

from loomtui.domain.claims import Statement
from loomtui.domain.records import Entry, Mail, Voice
from loomtui.loom import Loom
from loomtui.memory.filing import file_entries
from loomtui.settings.paths import Paths
from loomtui.settings.settings import Settings
from loomtui.store import readings
from tests.bench.figures import show
from training import examples

WEEKS = Path(__file__).parents[3] / "shared/data/weeks"
MAILBOXES = Path(__file__).with_name("mailboxes")
# `weeks` lists no overturned decisions. Its notes hold two, and the user states the others before the mail comes.
WEEKS_STATED = {
    "l3": "Launch the new pricing on March 3",
    "j3": "Hire Jo Kim",
    "h3": "Keep Berg Cargo as a customer",
    "p3": "The board meets on March 12",
    "g3": "Plan on 9 months of runway",
}
WEEKS_OVERTURNED = [
    {"by": id, "decision": text} for id, text in (WEEKS_STATED | {"a3": "kickoff", "r4": "Postgres"}).items()
]
SIDES = {"I promise": ("by_me", False), "they promise": ("to_me", False), "I ask": ("to_me", True)}


@dataclass
class Box:
    folder: Path
    me: str
    address: str

    def table(self, name):
        path = self.folder / name
        return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t")) if path.exists() else []


@dataclass
class Noticed:
    """By each mail's id in the labels."""

    carded: set = field(default_factory=set)
    owed: dict = field(default_factory=dict)  # the commitments that it made
    doubts: list = field(default_factory=list)  # each claim's text, and the mail that put it in doubt
    decisions: list = field(default_factory=list)
    mails: dict = field(default_factory=dict)  # each record, with its reading


# With a target, a figure's name gives its wording and its test, from the count and the number of cases.
TARGETS = {
    "asks with a card": ("85%", lambda count, cases, boxes: count >= 0.85 * cases),
    "needless cards": ("at most 2 a mailbox", lambda count, cases, boxes: count <= 2 * boxes),
    "owed, on the right side": ("all", lambda count, cases, boxes: count == cases),
    "overturned and flagged": ("all", lambda count, cases, boxes: count == cases),
}


def groups():
    if WEEKS.exists():
        yield "weeks", [Box(WEEKS, "Maya Chen", "maya@fernway.example")]
    for group in ("tuning", "apart"):
        owners = {path.parent: tomllib.loads(path.read_text()) for path in sorted(MAILBOXES.glob(f"{group}/*/me.toml"))}
        yield group, [Box(folder, me["name"], me["address"]) for folder, me in owners.items()]


@asynccontextmanager
async def opened(name, address, embedded) -> AsyncIterator[tuple[Loom, Path]]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["LOOMTUI_HOME"] = folder
        settings = Settings(Paths.find())
        settings.update({"me.name": name, "me.addresses": [address], "me.timezone": "UTC"})
        settings.update({} if embedded else {"embedding.name": "none"})
        async with Loom.open(settings) as loom:
            if embedded:
                await loom.models.embedder.fetch()
            yield loom, Path(folder)


async def replay(box, embedded) -> Noticed:
    days, noticed = {}, Noticed()
    for name in ("Inbox.mbox", "Sent.mbox"):
        for message in mailbox.mbox(box.folder / name):
            sent = parsedate_to_datetime(message["Date"]).astimezone(UTC)
            days.setdefault(sent.date(), []).append((name, message))
    async with opened(box.me, box.address, embedded) as (loom, home):
        loom.settings.clock.set(datetime.combine(min(days), datetime.min.time(), UTC))
        await loom.memory.intake.files([box.folder / "notes"], mine=True)
        for text in WEEKS_STATED.values() if box.folder == WEEKS else ():
            await loom.memory.claims.remember(Statement(text=text, voice=Voice.USER, kind="decision"))
        for day, messages in sorted(days.items()):
            loom.settings.clock.set(datetime.combine(day, datetime.max.time(), UTC))
            (home / str(day)).mkdir()
            for name, message in messages:
                file = mailbox.mbox(home / str(day) / name)
                file.add(message)
                file.close()
            await loom.memory.intake.files([home / str(day)])
            await loom.memory.curation.from_structure()
            await loom.memory.reader.run()
        mails = await loom.store.read(readings.between, datetime(2000, 1, 1, tzinfo=UTC), loom.settings.clock.now())
        ids = {record.id: record.mail.message_id.strip("<>") for record, _ in mails}
        noticed.carded = {ids[record.id] for record, reading in mails if reading.needs != "nothing"}
        noticed.mails = {ids[record.id]: (record, reading) for record, reading in mails}
        for claim in await loom.memory.claims.state(every_status=True):
            if claim.owed:
                noticed.owed.setdefault(ids[claim.sources[0].record], []).append(claim)
            elif claim.doubt:
                noticed.doubts.append((claim.text, ids.get(claim.doubt.record)))
            if claim.kind == "decision":
                noticed.decisions.append(claim)
    return noticed


def score(box, noticed):
    """Each figure: its name, its count, the number of cases if it has one, and the mails or claims that are wrong."""

    def id_of(label):
        return next((id for id in noticed.mails if label in (id, id.partition("@")[0])), label)

    def sides(id):
        return {(claim.owed.direction, claim.owed.requested) for claim in noticed.owed.get(id, ())}

    def right(name, cases, wrong):
        return name, len(cases) - len(wrong), len(cases), wrong

    def faults(name, wrong, cases=()):
        return name, len(wrong), len(cases), wrong

    rows = box.table("labels.tsv")
    labels = {id_of(row["id"]): row["label"] for row in rows}
    asks = [id for id, label in labels.items() if label.startswith("asks")]
    yield right("asks with a card", asks, [id for id in asks if id not in noticed.carded])
    idle = [id for id, label in labels.items() if label == "nothing"]
    received = [id for id in idle if id not in noticed.mails or not noticed.mails[id][0].mail.sent]
    yield faults("needless cards", [id for id in idle if id in noticed.carded], received)

    promised = [id for id, label in labels.items() if label in SIDES]
    yield right("owed, on the right side", promised, [id for id in promised if SIDES[labels[id]] not in sides(id)])
    invented = [id for id in idle if any(one.current and not one.owed.requested for one in noticed.owed.get(id, ()))]
    yield faults("open promises in idle mail", invented)
    if kept := [id_of(row["id"]) for row in rows if row.get("settled_by") and id_of(row["id"]) in noticed.owed]:
        still = [id for id in kept if any(claim.current and not claim.doubt for claim in noticed.owed[id])]
        yield right("settled, or asked about", kept, still)
        waiting = [id for id in (*asks, *promised) if id in noticed.owed and id not in kept]
        early = [id for id in waiting if not any(claim.current for claim in noticed.owed[id])]
        yield faults("closed too early", early, waiting)
        asked = [id for id in waiting if any(claim.current and claim.doubt for claim in noticed.owed[id])]
        yield faults("asked about, though still open", asked, waiting)

    overturned = {id_of(row["by"]): row["decision"] for row in box.table("overturned.tsv") or WEEKS_OVERTURNED}
    flagged = {id: [by for text, by in noticed.doubts if words in text] for id, words in overturned.items()}
    yield right("overturned and flagged", flagged, [id for id, mails in flagged.items() if not mails])
    yield faults("of those, quoting another mail", [id for id, mails in flagged.items() if mails and id not in mails])
    stray = [text for text, _ in noticed.doubts if not any(words in text for words in overturned.values())]
    yield faults("other claims flagged", stray)
    found = [f"{claim.text} <- {claim.doubt and claim.doubt.quote}" for claim in noticed.decisions]
    yield faults("decisions", found)


async def measure_group(group, boxes, embedded, how):
    totals = defaultdict(lambda: (0, 0))
    for box in boxes:
        noticed = await replay(box, embedded)
        for name, count, cases, wrong in score(box, noticed):
            totals[name] = totals[name][0] + count, totals[name][1] + cases
            for miss in wrong if os.environ.get("SHOW") == group == "tuning" else ():
                record, reading = noticed.mails.get(miss, (None, None))
                print(f"  {name}: " + (f"{reading.origin} | {record.text[:400]!r} | {reading.why}" if record else miss))
    for name, (count, cases) in totals.items():
        target, is_met = TARGETS.get(name, ("", None))
        figure = f"{count} of {cases}" if cases else str(count)
        show(f"{group}, {how}: {name}", figure, "", target, not is_met or is_met(count, cases, len(boxes)))


async def requests(embedded, how):
    """Each held-out sentence is a whole mail from a colleague, and goes through the whole reader."""
    held_out = examples.requests(held_out=True)
    async with opened("Sam", "sam@example.com", embedded) as (loom, _):
        now = loom.settings.clock.now()
        mail = Mail(sender="lee@example.com", to=("sam@example.com",))
        entries = [
            Entry(text=text, kind="mail", author="Lee", time=now - timedelta(seconds=at + 1), thread=str(at), mail=mail)
            for at, (text, _) in enumerate(held_out)
        ]
        ids = (await loom.store.write(file_entries, "mail", entries)).ids
        await loom.memory.reader.run()
        read = await loom.store.read(readings.many, ids)
    found = [(read[id].needs != "nothing", asks) for id, (_, asks) in zip(ids, held_out, strict=True)]
    right = found.count((True, True))
    precision, recall = right / sum(said for said, _ in found), right / sum(asks for _, asks in found)
    f1 = 2 * precision * recall / (precision + recall)
    detail = f"precision {precision:.2f}, recall {recall:.2f}, {len(found)} sentences"
    show(f"requests, {how}: F1", f"{f1:.2f}", detail, "at least 0.75", f1 >= 0.75)


async def speed_on_long_mails(embedded, how):
    """Mails of ten sentences, none of which comes twice."""
    sentences = list(dict.fromkeys(text for text, _ in examples.requests(held_out=False)))
    async with opened("Sam", "sam@example.com", embedded) as (loom, _):
        now, entries = loom.settings.clock.now(), []
        for at in range(len(sentences) // 10):
            mail = Mail(sender=f"p{at % 40}@example.com", to=("sam@example.com",))
            text = "\n\n".join(sentences[at * 10 : at * 10 + 10])
            entries.append(Entry(text=text, kind="mail", title=f"Item {at}", time=now - timedelta(hours=at), mail=mail))
        await loom.store.write(file_entries, "mail", entries)
        await time_reading(loom, f"{how}: long mails read a second")


async def speed_on_mailboxes(embedded, how):
    """Every mailbox's mail at once, as in a first import."""
    async with opened("Sam", "sam@example.com", embedded) as (loom, _):
        await loom.memory.intake.files(sorted(MAILBOXES.glob("*/*/*.mbox")))
        await time_reading(loom, f"{how}: the mailboxes' mails read a second")


async def time_reading(loom, name):
    started, used = time.perf_counter(), time.process_time()
    count = (await loom.memory.reader.run()).records
    rate, cpu = count / (time.perf_counter() - started), (time.process_time() - used) / count
    show(name, f"{rate:.0f}", f"{count} mails, {cpu * 1000:.0f} ms of CPU each", "at least 30", rate >= 30)


async def measure():
    for embedded, how in ((True, "embedding"), (False, "words")):
        for group, boxes in groups():
            await measure_group(group, boxes, embedded, how)
        await speed_on_mailboxes(embedded, how)
        if examples.REQUESTS.exists():
            await speed_on_long_mails(embedded, how)
            await requests(embedded, how)


def main():
    asyncio.run(measure())
