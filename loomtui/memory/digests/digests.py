"""The digest service."""

import asyncio
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from pathlib import PurePath
from typing import Annotated

from msgspec import Meta

from loomtui.domain.errors import Refused
from loomtui.domain.progress import Progress, Report, unreported
from loomtui.domain.records import Entry, Layer, Voice
from loomtui.domain.text import count, one_line
from loomtui.memory import retention
from loomtui.memory.digests.extracts import extracts
from loomtui.memory.filing import file_entries
from loomtui.memory.spending import Spending
from loomtui.models.errors import MalformedOutput, ModelError, Rejected
from loomtui.models.model import Model
from loomtui.models.prompts import prompt
from loomtui.models.tokens import count_tokens
from loomtui.store import digests, privacy, records, sources
from loomtui.store.db import Db
from loomtui.store.digests import Said, Slot
from loomtui.store.index import id_of, item_of
from loomtui.store.store import Store

SOURCE, LOCAL_SOURCE = "digests", "digests:local-only"
_SENTENCES = {"day": 3, "week": 5, "month": 7}
# A month fades first, so that it takes over from its days and weeks with no gap.
_FADES_AFTER = {"day": timedelta(days=125), "week": timedelta(days=125), "month": timedelta(days=90)}
_FEWEST_RECORDS = 3
_ARRIVALS = 2000
_SLOTS = 100
_ANSWER_TOKENS = 500


@dataclass
class Summary:
    digest: Annotated[str, Meta(max_length=2000)]


@dataclass(slots=True)
class Digested:
    written: int = 0
    problems: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class _Job:
    slot: Slot
    said: list[Said]
    retention: dict[str, float]
    faded: bool  # old, and nothing in it has risen above the short tier

    @property
    def local_only(self) -> bool:
        return any(one.local_only for one in self.said)


class Digests:
    def __init__(self, store: Store, spending: Spending) -> None:
        self._store = store
        self._spending = spending

    async def run(self, report: Report = unreported, limit: int | None = 25) -> Digested:
        """Write at most `limit` digests of periods that are over, latest first. If the model fails, they stay due."""
        while await self._store.read(digests.has_arrivals):
            await self._store.write(_mark_arrivals)
        result, model = Digested(), await self._spending.model()
        while await self._store.read(digests.due, 1):
            for job in await self._store.write(_next_jobs):
                if limit is not None and result.written >= limit:
                    return result
                try:
                    text, by = await self._compose(job, model)
                except (ModelError, Refused) as error:
                    result.problems += [str(error)] if isinstance(error, ModelError) else []
                    return result
                result.written += await self._store.write(_write, job, text, by)
                report(Progress("Writing digests", result.written))
        return result

    async def _compose(self, job: _Job, model: Model | None) -> tuple[str, str | None]:
        """The text, and the model that wrote it."""
        period = job.slot.period
        since = self._spending.queue(model).since
        too_old = job.faded or (since is not None and job.said[0].time < since)
        if model and not too_old and not privacy.hides(job, remote=model.remote):
            budget = min((await model.info()).window // 2, 6000)
            messages = [
                {
                    "role": "system",
                    "content": prompt(__package__, "digest", period=period, sentences=_SENTENCES[period]),
                },
                {"role": "user", "content": await asyncio.to_thread(_transcript, job, budget)},
            ]
            try:
                if text := (await self._spending.ask(messages, Summary, max_tokens=_ANSWER_TOKENS)).digest.strip():
                    return text, model.name
            except (MalformedOutput, Rejected):
                pass  # Asking again would fail again, and an extract is better than none.
        chosen = await asyncio.to_thread(extracts, job.said, job.retention, _SENTENCES[period])
        return "\n".join(f"- {_speaker(one, dated=period != 'day')}{sentence}" for one, sentence in chosen), None


def _mark_arrivals(db: Db) -> None:
    days = {(source, thread, when.date()) for source, thread, when in digests.take_arrivals(db, _ARRIVALS)}
    starts = ((source, thread, datetime.combine(day, time(), db.now.tzinfo)) for source, thread, day in days)
    digests.mark_stale(db, {(source, thread, *span) for source, thread, day in starts for span in _spans(day)})


def _spans(day: datetime) -> Iterator[tuple[str, datetime, datetime]]:
    if 1 < day.year < 9999:
        monday, first = day - timedelta(days=day.weekday()), day.replace(day=1)
        yield "day", day, day + timedelta(days=1)
        yield "week", monday, monday + timedelta(days=7)
        yield "month", first, (first + timedelta(days=31)).replace(day=1)


def _next_jobs(db: Db) -> list[_Job]:
    """Settles at once the due periods that need no writing."""
    jobs: list[_Job] = []
    for slot in digests.due(db, _SLOTS):
        said = digests.said_in(db, slot)
        if len(said) >= _FEWEST_RECORDS and _material(db, said) == slot.material:  # So a forgotten digest stays so.
            digests.settle(db, slot, _material(db, said), slot.record)
        elif len(said) >= _FEWEST_RECORDS and _worth_writing(job := _job(db, slot, said)):
            jobs.append(job)
            if len(jobs) == 5:
                break
        else:
            records.delete(db, filter(None, [slot.record]))
            digests.drop(db, slot)
    return jobs


def _job(db: Db, slot: Slot, said: list[Said]) -> _Job:
    scores = retention.scores(db, [item_of(one.id) for one in said])
    old = db.now - slot.finish > _FADES_AFTER[slot.period]
    faded = old and all(score.tier is retention.Tier.SHORT for score in scores.values())
    return _Job(slot, said, {id_of(item): score.score for item, score in scores.items()}, faded)


def _worth_writing(job: _Job) -> bool:
    """Faded material gets one digest a month. Otherwise a longer period must hold more than one shorter."""
    if job.faded:
        return job.slot.period == "month" or job.slot.record is not None
    first, last = job.said[0].time, job.said[-1].time
    if job.slot.period == "month":
        return first.isocalendar().week != last.isocalendar().week
    return job.slot.period == "day" or first.date() != last.date()


def _material(db: Db, said: list[Said]) -> bytes:
    return db.keyed_hash([(one.id, one.local_only) for one in said])


def _write(db: Db, job: _Job, text: str, model: str | None) -> bool:
    slot, material = job.slot, _material(db, job.said)
    if not digests.unchanged(db, slot) or _material(db, digests.said_in(db, slot)) != material:
        return False  # A record came or was forgotten while this was being written.
    records.delete(db, filter(None, [slot.record]))
    source = LOCAL_SOURCE if job.local_only else SOURCE
    entry = Entry(
        text=text,
        layer=Layer.SUMMARIES,
        kind="digest",
        voice=Voice.INFERENCE,
        source_id=f"{slot.period}-{slot.number}",
        thread=slot.thread or None,
        time=job.said[-1].time,
        title=_title(job),
        meta={"period": slot.period, "start": slot.start.isoformat(), "model": model},
    )
    id = next(iter(file_entries(db, source, [entry]).ids), None) if text else None
    if id:
        sources.set_local_only(db, source, job.local_only)
        records.cover(db, id, (one.id for one in job.said))
    digests.settle(db, slot, material, id)
    return id is not None


def _title(job: _Job) -> str:
    start, first = job.slot.start, job.said[0]
    day = f"{start.day} {start:%b %Y}"
    when = {"day": day, "week": f"week of {day}", "month": f"{start:%B %Y}"}[job.slot.period]
    name = first.title or job.slot.thread or PurePath(first.source).name
    return f"{one_line(name, 80)}, {when} ({count(len(job.said), 'record')})"


def _speaker(one: Said, *, dated: bool) -> str:
    parts = [f"{one.time.day} {one.time:%b}" if dated else "", one_line(one.author or "", 40)]
    return f"{label}: " if (label := ", ".join(filter(None, parts))) else ""


def _transcript(job: _Job, budget: int) -> str:
    """All of it if it fits. If not, the records that are most firmly held."""
    lines: dict[str, str] = {}
    for one in sorted(job.said, key=lambda one: (round(job.retention[one.id], 1), len(one.opening)), reverse=True):
        line = _speaker(one, dated=True) + json.dumps(one.opening, ensure_ascii=False)
        if (budget := budget - count_tokens(line) - 1) < 0 and lines:
            break
        lines[one.id] = line
    return "\n".join(lines[one.id] for one in job.said if one.id in lines)
