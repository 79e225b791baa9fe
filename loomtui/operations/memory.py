"""Reading and writing memory."""

from dataclasses import replace
from datetime import datetime, time, timedelta
from typing import Annotated

from msgspec import Meta

from loomtui.authority.decision import Decision
from loomtui.domain.actions import Action
from loomtui.domain.cards import Card
from loomtui.domain.claims import CORE_KINDS, Basis, Claim, Kind, Relation, Statement
from loomtui.domain.context import WorkingContext, fenced
from loomtui.domain.errors import BadInput, Refused
from loomtui.domain.guests import Scope
from loomtui.domain.ids import IdKind
from loomtui.domain.projects import project_name
from loomtui.domain.records import Entry, Hit, Layer, Record, Voice
from loomtui.domain.reports import Line
from loomtui.domain.text import folded, one_line
from loomtui.domain.times import day
from loomtui.domain.topics import topic_of
from loomtui.memory import changes, stating
from loomtui.operations.cards import card_words
from loomtui.operations.operation import Arguments, Id, When, listed, operation, time_of
from loomtui.run.context.builder import DEFAULT_BUDGET
from loomtui.run.run import Run
from loomtui.settings.settings import Settings
from loomtui.store import cards, watching
from loomtui.store.db import Db
from loomtui.strategy.slots import cited

MOST_HITS = 1000
_PART = 6000  # characters of a long record that are read at a time
_INFERRED, _GUESSED = 0.6, 0.3  # the confidence of an inference and of a hypothesis; the user's word has 1

InProject = Annotated[str, Meta(description="Only this project; an empty text for all of them", max_length=100)]
ForProject = Annotated[str, Meta(description="By default, the one that you work in", max_length=100)]
Ids = Annotated[tuple[str, ...], Meta(max_length=20)]


def _cited_lines(found: list[Hit] | list[Claim], now: datetime) -> str:
    return listed(map(cited, found), "Nothing in memory matches.")


class Search(Arguments):
    query: str
    k: Annotated[int, Meta(ge=1, le=MOST_HITS)] = 10
    layers: tuple[Layer, ...] = ()
    author: str | None = None
    source: str | None = None
    since: When | None = None
    until: When | None = None
    as_of: When | None = None
    kind: Annotated[str, Meta(description="Such as mail, event or decision")] | None = None
    project: InProject | None = None


@operation("memory_search", Scope.READ, words=_cited_lines, rank=1)
async def search(run: Run, args: Search) -> list[Hit]:
    """Search the user's mail, notes, conversations and claims, best first. A hit marked outdated no longer holds."""
    return await run.memory.search(
        args.query,
        args.k,
        layers=args.layers,
        author=args.author,
        source=args.source,
        kind=args.kind,
        project=args.project,
        since=time_of(run, args.since, past=True),
        until=time_of(run, args.until, past=True, default=time.max),
        as_of=time_of(run, args.as_of, past=True, default=time.max),
    )


class State(Arguments):
    kind: str | None = None
    as_of: When | None = None
    all: Annotated[bool, Meta(description="Also those that no longer hold")] = False
    about: Annotated[str, Meta(description="A topic, or its beginning, such as launch/")] | None = None
    query: Annotated[str, Meta(description="Words that its text or topic must all hold")] | None = None
    basis: Basis | None = None
    author: str | None = None
    project: InProject | None = None
    limit: Annotated[int, Meta(ge=1, description="Only the latest so many")] | None = None
    brief: Annotated[bool, Meta(description="One line for each, in place of all its fields")] = False

    def matches(self, claim: Claim) -> bool:
        words = folded(f"{claim.about or ''} {claim.text}")
        return (
            self.basis in (None, claim.basis)
            and topic_of(claim.about or "").startswith(topic_of(self.about or ""))
            and folded(self.author or "") in folded(claim.author or "")
            and all(word in words for word in folded(self.query or "").split())
        )


def _state_words(found: list[Claim] | list[Line], now: datetime) -> str:
    lines = [one.text if isinstance(one, Line) else cited(one) for one in found]
    return listed(reversed(lines), "Nothing in memory matches.")


@operation("memory_state", Scope.READ, words=_state_words, rank=30)
async def state(run: Run, args: State) -> list[Claim] | list[Line]:
    """The claims that hold now, or held at a time: goals, decisions, tasks and more. A hypothesis or an inference is
    not a fact. There may be thousands, so filter, and set `brief`."""
    as_of = time_of(run, args.as_of, past=True, default=time.max)
    kinds = [args.kind] if args.kind else []
    found = await run.memory.state(as_of=as_of, every_status=args.all, kinds=kinds, project=args.project)
    if args.about or args.query or args.basis or args.author:
        found = list(filter(args.matches, found))
    found = found[-args.limit :] if args.limit else found
    return [Line(cited(claim), claim.id) for claim in found] if args.brief else found


class Read(Arguments):
    id: Annotated[Id, Meta(description="Such as c41 or r903")]
    passage: Annotated[int, Meta(ge=1, description="Of a long record, counting from 1")] | None = None


def _passage(record: Record, number: int) -> Record:
    total = max(1, -(-len(record.text) // _PART))
    if number > total:
        raise BadInput(f"{record.id} has only {total} passage{'s' * (total > 1)}.")
    text = record.text[(number - 1) * _PART : number * _PART]
    return replace(record, text=text, meta=record.meta | {"passage": number, "passages": total})


def _read_words(found: Claim | Record, now: datetime) -> str:
    if isinstance(found, Claim):
        return "\n".join([cited(found), *(f"It quotes [{one.record}]: {fenced(one.quote)}" for one in found.sources)])
    part = found if "passages" in found.meta else _passage(found, 1)
    lines = [cited(part)]
    if mail := found.mail:
        lines.append(fenced(f"From {mail.sender}, to {', '.join(mail.to)}, cc {', '.join(mail.cc) or 'nobody'}"))
    if part.meta["passages"] > 1:
        lines.append(f"(Passage {part.meta['passage']} of {part.meta['passages']}. Ask for the others by number.)")
    return "\n".join(lines)


@operation("memory_read", Scope.READ, words=_read_words, rank=12)
async def read(run: Run, args: Read) -> Claim | Record:
    """One claim with its sources, or one record."""
    found = await run.memory.read(args.id)
    return _passage(found, args.passage) if args.passage and isinstance(found, Record) else found


class Period(Arguments):
    since: Annotated[When, Meta(description="By default, a week ago")] | None = None
    until: When | None = None


def _happened(db: Db, since: datetime, until: datetime) -> list[Line]:
    lines = changes.between(db, since, until)
    for card in cards.history(db, since=since):
        if card.changed <= until and cards.rulings_of(db, card.id):
            lines.append(Line(f"Card {card.standing} on {day(card.changed, db.now)}: {one_line(card.title)}", card.id))
    for record in reversed(watching.personal_mail(db, since)):
        if record.when <= until:
            about = f"{one_line(record.author or '', 60)} on {day(record.when, db.now)}: {one_line(record.title or '')}"
            lines.append(Line(f"Mail from {about}", record.id))
    return lines


def _line_words(lines: list[Line], now: datetime) -> str:
    return listed((f"[{line.id}] {fenced(line.text)}" for line in lines), "Nothing changed in that period.")


@operation("memory_changes", Scope.READ, words=_line_words, rank=20)
async def list_changes(run: Run, args: Period) -> list[Line]:
    """What happened in a period: claims that changed, then cards that were ruled on, then mail from people."""
    now = run.settings.clock.now()
    since = time_of(run, args.since, past=True) or now - timedelta(days=7)
    return await run.memory.listing(_happened, since, time_of(run, args.until, past=True, default=time.max) or now)


class ForTask(Arguments):
    task: Annotated[str, Meta(description="What you are about to do")]
    budget: Annotated[int, Meta(ge=1, le=1_000_000, description="In tokens")] = DEFAULT_BUDGET
    project: ForProject | None = None


@operation("context_build", Scope.READ, words=lambda context, now: context.text, rank=80)
async def context(run: Run, args: ForTask) -> WorkingContext:
    """The working context for a task: goals and constraints, progress, evidence, outside state and permissions."""
    return await run.memory.context(args.task, args.budget, project=args.project)


class Remember(Arguments):
    text: Annotated[str, Meta(min_length=1, max_length=stating.MAX_LENGTH)]
    kind: Annotated[str, Meta(description=f"One of: {', '.join(Kind)}")] = Kind.NOTE.value
    about: Annotated[str, Meta(description="A topic with one value at a time, such as launch/date")] | None = None
    hypothesis: Annotated[bool, Meta(description="It is still to be tested")] = False
    sources: Annotated[tuple[str, ...], Meta(description="Ids of records", max_length=20)] = ()
    depends_on: Annotated[Ids, Meta(description="Claims that it rests on; it is reviewed if one falls")] = ()
    supports: Annotated[Ids, Meta(description="Claims that it is evidence for")] = ()
    weakens: Annotated[Ids, Meta(description="Claims that it is evidence against")] = ()
    project: ForProject | None = None


def _into_memory(settings: Settings, args: object) -> tuple[str, str]:
    return "tool.remember", "memory"


def _stored_words(claim: Claim, now: datetime) -> str:
    return f"Stored as [{claim.id}]: {claim.basis}, {claim.status}."


@operation("memory_remember", Scope.PROPOSE, reach=_into_memory, words=_stored_words, rank=4)
async def remember(run: Run, args: Remember) -> Claim:
    """Store one lasting claim, or a new task. It ranks as your inference, and never replaces the user's word."""
    named = [*args.depends_on, *args.supports, *args.weakens, *(args.sources if run.caller.guest else ())]
    for id in named:
        await run.memory.read(id)  # It must exist, and be one that the caller may see.
    rests_on = await run.memory.claims(filter(IdKind.CLAIM.owns, args.sources))
    evidence = [(Relation.SUPPORTS, id) for id in args.supports] + [(Relation.WEAKENS, id) for id in args.weakens]
    statement = Statement(
        text=args.text,
        voice=Voice.INFERENCE,
        basis=Basis.HYPOTHESIS if args.hypothesis else Basis.INFERENCE,
        kind=args.kind,
        author=run.caller.name,
        about=args.about or None,
        valid_from=run.settings.clock.now().replace(microsecond=0),
        confidence=_GUESSED if args.hypothesis else _INFERRED,
        depends_on=(*args.depends_on, *rests_on),
        evidence_for=tuple(evidence),
        project=await _project_of(run, args),
    )
    return await run.memory.remember(statement, args.sources)


async def _project_of(run: Run, args: Remember) -> str | None:
    """Where the caller happens to work must not let a claim slip past the user's general word on its topic."""
    if args.project is not None or run.caller.project is None:
        return args.project
    if args.about:
        on_topic = [claim for claim in await run.memory.state() if topic_of(claim.about or "") == topic_of(args.about)]
        general = [claim for claim in on_topic if claim.project is None]
        if general == on_topic and any(claim.voice is not Voice.INFERENCE for claim in general):
            return None
    return run.caller.project


class Retract(Arguments):
    id: Annotated[Id, Meta(description="A claim's id")]
    reason: Annotated[str, Meta(max_length=4000)] = ""


@operation("memory_retract", Scope.PROPOSE, words=card_words, rank=14)
async def retract(run: Run, args: Retract) -> Card:
    """Drop a claim or a task that no longer holds. Anything weighty becomes a card for the user."""
    claim = await run.memory.read(args.id)
    if not isinstance(claim, Claim) or claim.revoked_at:
        raise BadInput(f"{args.id} is not a claim that could still be dropped.")
    own = claim.voice is Voice.INFERENCE and claim.author == run.caller.name
    small = own or (claim.kind == Kind.TASK and not run.caller.guest)
    at_once = small and not (claim.kind in CORE_KINDS and claim.accepted)
    action = Action("claim.retract" if at_once else "claim.revoke", claim.id)
    why = f"Asked for by {run.caller.name}. {args.reason}".strip()
    verdict = await run.desk.request(action, why=why, evidence=[claim.id], title=f"Drop “{one_line(claim.text, 200)}”")
    if verdict.decision is Decision.REFUSE or verdict.card is None:
        raise Refused(verdict.reason)
    return verdict.card


class Ingest(Arguments):
    text: Annotated[str, Meta(min_length=1, max_length=200_000)]
    title: Annotated[str, Meta(max_length=300)] = ""
    project: ForProject | None = None


def _kept_words(kept: Line, now: datetime) -> str:
    return f"Stored as [{kept.id}]." if kept.id else "This is stored already."


@operation("memory_ingest", Scope.PROPOSE, reach=_into_memory, words=_kept_words, rank=90, former_name="ingest")
async def ingest(run: Run, args: Ingest) -> Line:
    """Store a longer text, such as a report, so that it can be found later. It ranks as your inference."""
    entry = Entry(
        text=args.text,
        kind="tool",
        voice=Voice.INFERENCE,
        author=run.caller.name,
        time=run.settings.clock.now(),
        title=args.title or None,
        meta={} if args.project is None else {"project": project_name(args.project)},
    )
    return Line(args.title or one_line(args.text, 80), await run.memory.keep(entry))
