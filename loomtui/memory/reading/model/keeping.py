"""Keeps a model's answer: checks each record's acts, applies its reading, and moves the queue on. Inside a write."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal

from loomtui.domain.claims import Claim, Kind, Link, Relation
from loomtui.domain.errors import NotFound
from loomtui.domain.readings import Act, ActKind, Needs, Origin, Reading
from loomtui.domain.records import Voice
from loomtui.domain.text import one_line, storable
from loomtui.memory import people, stating
from loomtui.memory.reading import effects
from loomtui.memory.reading.model.acts import ActCheck, Dropped, Entangled
from loomtui.memory.reading.model.answer import Answer, ReportedAct, ReportedReading
from loomtui.memory.reading.model.request import Part, Request
from loomtui.memory.reading.model.window import Window
from loomtui.store import audit, claims, curation, records
from loomtui.store.db import Db


@dataclass(frozen=True, slots=True)
class Check:
    """An act that did not pass as the model gave it."""

    record: str
    act: str
    outcome: Literal["dropped", "demoted"]
    reason: str
    text: str  # the model's wording or first quote; shown, but never stored

    def __str__(self) -> str:
        said = f" “{self.text}”" if self.text else ""
        return f"{self.record}: {self.outcome} {self.act}{said}: {self.reason}."


@dataclass(slots=True)
class Kept:
    records: int = 0  # read to their end
    claims: int = 0  # made, settled or put in doubt
    checks: list[Check] = field(default_factory=list)


class Keeper:
    def __init__(self, db: Db, request: Request, answer: Answer, model: str, user: str) -> None:
        self._db = db
        self._request = request
        self._answer = answer
        self._model = model
        self._windows = {
            part.record.id: window
            for window in (Window(request, conversation, user) for conversation in request.conversations)
            for part in window.conversation.new
        }
        # The claim behind each id that the model may use. Its own ids are added as their acts are carried out.
        self._ids = {claim.id: claim.id for claim in request.known}
        self._put_off: set[str] = set()  # the model's own ids in records that will be read again
        self._links: list[tuple[Part, str, ReportedAct]] = []
        self._kept = Kept()

    def keep(self) -> Kept:
        acts = self._acts_by_record()
        reported = {reading.record: reading for reading in self._answer.readings}
        still_there = records.many(self._db, self._request.ids)
        for part in self._request.new:
            id = part.record.id
            if id not in still_there:
                continue
            try:
                if id in reported or acts[id] or not part.record.mail:
                    self._apply(part, reported.get(id, ReportedReading(id)), acts[id])
                elif not part.start:
                    self._note(id, None, "dropped", "the model left this mail out, so the built-in reading stands")
            except Entangled:
                curation.read_alone(self._db, [id])
                self._put_off.update(act.id for act in acts[id] if act.id)
                continue
            if part.is_last:
                curation.finish(self._db, [id])
                self._kept.records += 1
            else:
                curation.advance(self._db, id, part.end)
        self._link()
        for check in self._kept.checks:
            detail = {"act": check.act, "reason": check.reason}
            audit.append(self._db, self._db.now, f"curation.{check.outcome}", "curation", check.record, detail)
        return self._kept

    def _acts_by_record(self) -> dict[str, list[ReportedAct]]:
        """An act belongs to the record that it quotes. The model may have named a neighbour of that one."""
        parts = {part.record.id: part for part in self._request.new}
        acts: dict[str, list[ReportedAct]] = {id: [] for id in parts}
        for reading in self._answer.readings:
            for act in reading.acts or ():
                if reading.record not in parts:
                    self._note(self._request.ids[0], act, "dropped", "it is given to a record that was not to be read")
                    continue
                named = parts[reading.record]
                found = [self._windows[reading.record].find(quote, named) for quote in act.quotes]
                quoted = [one.part for one in found if one and one.part in parts.values()]
                acts[(named if named in quoted or not quoted else quoted[0]).record.id].append(act)
        return acts

    def _apply(self, part: Part, reported: ReportedReading, reported_acts: list[ReportedAct]) -> None:
        id, window = part.record.id, self._windows[part.record.id]
        origins: dict[Act, ReportedAct] = {}
        notes: list[tuple[ReportedAct, Literal["dropped", "demoted"], str]] = []
        for one in reported_acts:
            if one.target in self._put_off:
                raise Entangled
            check = ActCheck(one, part, window, self._claim(one.target or ""))
            try:
                origins |= dict.fromkeys(check.acts(), one)
                notes += [(one, "demoted", reason) for reason in check.demotions]
            except Dropped as reason:
                notes.append((one, "dropped", str(reason)))
        for note in notes:
            self._note(id, *note)

        reading = self._reading(part, reported, list(origins))
        origins = dict(zip(reading.acts, origins.values(), strict=True))
        applied = effects.apply(self._db, reading, continued=part.start > 0)
        self._kept.claims += len(applied.made) + len(applied.settled) + len(applied.doubted)
        for act, _ in applied.dropped:
            self._note(id, origins[act], "dropped", "the ledger refused it as empty, too long or forgotten")
        for act in reading.of_kind(ActKind.SETTLES):
            if act.sure and act.target in applied.doubted:
                self._note(id, origins[act], "demoted", "its writer cannot settle that claim, so you are asked")
        for act, claim in applied.made_by.items():
            if own_id := origins[act].id:
                self._ids.setdefault(own_id, claim)
            self._links.append((part, claim, origins[act]))
        if applied.made:
            people.merge_short_names(self._db, window.conversation.people - {"me"}, part.record)

    def _claim(self, id: str) -> Claim | None:
        """None if the model was not shown it, or if it has been forgotten meanwhile."""
        return claims.many(self._db, [self._ids[id]]).get(self._ids[id]) if id in self._ids else None

    def _reading(self, part: Part, reported: ReportedReading, acts: list[Act]) -> Reading:
        record = part.record
        reading = Reading(
            record=record.id,
            reader=self._model,
            acts=tuple(_one_value_each(acts)),
            stakes=1 if reported.stakes is None else min(max(reported.stakes, 0), 3),
            at_stake=one_line(storable(reported.at_stake or ""), 160),
        )
        if record.mail is None:
            return reading
        if record.voice is Voice.USER:
            return replace(reading, why="You wrote it.")
        if self._windows[record.id].conversation.names.get(record.mail.sender) == "me":
            return replace(reading, why="It has your own address as its sender.")
        asked = any(act.kind is ActKind.ASKS and act.owed and act.owed.by_me for act in acts)
        return replace(
            reading,
            needs=reported.needs or (Needs.REPLY if asked else Needs.NOTHING),
            why=one_line(storable(reported.why or ""), 300),
            origin=reported.origin or Origin.PERSON,
            for_me=asked or reported.for_me is not False,
        )

    def _link(self) -> None:
        """Last of all, since an act may rest on one that comes after it in the answer."""
        for part, claim, act in self._links:
            wanted = [(Relation.DEPENDS_ON, id) for id in (*(act.depends_on or ()), *filter(None, [act.goal]))]
            wanted += [(Relation.SUPPORTS, id) for id in act.supports or ()]
            wanted += [(Relation.WEAKENS, id) for id in act.weakens or ()]
            for relation, id in wanted:
                target = self._claim(id)
                if target is None or (id == act.goal and target.kind != Kind.GOAL):
                    self._note(part.record.id, act, "demoted", "a link to a claim that was not shown was left out")
                elif id != act.target:  # A new value does not rest on the one that it replaces.
                    with suppress(NotFound):
                        stating.link(self._db, Link(claim, relation, target.id))

    def _note(self, record: str, act: ReportedAct | None, outcome: Literal["dropped", "demoted"], reason: str) -> None:
        text = one_line((act.text or next(iter(act.quotes), "")) if act else "", 120)
        self._kept.checks.append(Check(record, act.act if act else "reading", outcome, reason, text))


def _one_value_each(acts: list[Act]) -> Iterator[Act]:
    """One message does not overrule itself: of its claims on one topic, only the first keeps the topic."""
    topics = set()
    for act in acts:
        if act.statement and act.statement.about in topics:
            act = replace(act, statement=replace(act.statement, about=None))
        elif act.statement and act.statement.about:
            topics.add(act.statement.about)
        yield act
