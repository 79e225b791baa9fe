"""Settles what each mail needs, and how much it matters, before any card is made of it.

`verdict_on` is the one place where that is decided. Cards and the inbox both go by it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from loomtui.domain import threads
from loomtui.domain.claims import Claim, Kind, Status
from loomtui.domain.readings import ActKind, Needs, Outcome, Reading
from loomtui.domain.records import Record
from loomtui.domain.triage import BY_STRATEGY, YOU, StrategyVerdict, Verdict
from loomtui.settings.sections.personal import MeConfig
from loomtui.store import claims, readings, strategy_verdicts, triage, watching
from loomtui.store.db import Db
from loomtui.store.readings import Lesson

_WEIGHTY, _SLIGHT = 2.9, 0.9
_WEIGHTS = (4.0, 3.0, 1.5, 0.5)  # of the priorities that a strategy can give


@dataclass(frozen=True, slots=True)
class Asker:
    """Who is asking, and how often they have."""

    important: bool = False
    times: int = 1


@dataclass(frozen=True, slots=True)
class Triaged:
    record: Record
    reading: Reading | None  # none until it has been read
    verdict: Verdict
    outcome: str | None  # how it stopped waiting
    due: datetime | None
    ruled: datetime | None  # when the user said what it needs
    vetted: bool = False  # the loop's strategies have been shown this reading of it

    @property
    def waits(self) -> bool:
        return self.verdict.needs is not Needs.NOTHING and self.outcome is None


def verdict_on(
    reading: Reading | None, asker: Asker, lesson: Lesson | None, ruled: StrategyVerdict | None = None
) -> Verdict:
    """Each step may overrule the one before: the reader, who is asking, the strategies, and last the user."""
    if reading is None:
        verdict = Verdict(needs=Needs.NOTHING, why="It has not been read yet.")
    else:
        verdict = Verdict(needs=reading.needs, why=reading.why, by=reading.reader)
    verdict = overruled(ranked(verdict, reading, asker), ruled)
    if lesson and lesson.needs is Needs.NOTHING:
        return replace(verdict, needs=Needs.NOTHING, why="You said that it is not for you.", by=YOU)
    if lesson:
        why = "You said that it needs you." if verdict.needs is Needs.NOTHING else verdict.why
        return replace(verdict, needs=lesson.needs, why=why, by=YOU, priority=min(verdict.priority, 2), forward_to=None)
    return verdict


def overruled(verdict: Verdict, ruled: StrategyVerdict | None) -> Verdict:
    if ruled is None or ruled.strategy is None or ruled.needs is None:
        return verdict
    by = f"{BY_STRATEGY}{ruled.strategy}"
    why = ruled.why or (verdict.why if ruled.needs is verdict.needs else f"The {by} gave no reason.")
    verdict = replace(verdict, needs=ruled.needs, why=why, by=by, forward_to=ruled.forward_to)
    if ruled.priority is None:
        return verdict
    return replace(verdict, priority=ruled.priority, weight=_WEIGHTS[ruled.priority], reasons=())


def ranked(verdict: Verdict, reading: Reading | None, asker: Asker) -> Verdict:
    """By consequence, by who is asking, and by how often. A card adds its deadline, since that changes by the day."""
    weight, reasons = float(reading.stakes if reading else 1), []
    if reading and reading.at_stake and reading.stakes >= 2:
        weight += 0.9
        reasons.append(f"at stake: “{reading.at_stake}”" if reading.built_in else f"at stake: {reading.at_stake}")
    elif weight >= 2:
        reasons.append("it reads as important")
    if asker.important:
        weight = max(weight + 1, _WEIGHTY)
        reasons.append("you marked the sender as important")
    if asker.times > 1:
        weight += 0.5 * min(asker.times - 1, 3)
        reasons.append("asked twice" if asker.times == 2 else f"asked {asker.times} times")
    priority = 1 if weight >= _WEIGHTY else 2 if weight >= _SLIGHT else 3
    return replace(verdict, priority=priority, weight=weight, reasons=tuple(reasons))


def of_mails(
    db: Db,
    mails: Sequence[Record],
    me: MeConfig,
    *,
    readers_only: bool = False,
    unsaved: dict[str, StrategyVerdict] | None = None,
) -> list[Triaged]:
    """For mail that the user received, oldest first.

    `readers_only` leaves out the word of the strategies and of the user. `unsaved` is the strategies' in a dry run.
    """
    if not mails:
        return []
    ids = [record.id for record in mails]
    read, lessons, important = readings.many(db, ids), readings.lessons(db), triage.important(db)
    by_strategies = {} if readers_only else strategy_verdicts.many(db, ids) | (unsaved or {})
    put_away = triage.which_put_away(db, ids)
    drawn: dict[str, list[Claim]] = {}
    for claim in claims.quoting(db, ids):
        for quote in claim.sources:
            drawn.setdefault(quote.record, []).append(claim)
    answers = _Answers(watching.mail_from(db, me.addresses, mails[0].when))

    found = []
    unanswered: dict[str, list[Record]] = {}  # by sender
    for record in mails:
        assert record.mail
        reading, lesson, made = read.get(record.id), lessons.get(record.id), drawn.get(record.id, [])
        earlier = unanswered.setdefault(record.mail.sender, [])
        times = 1 + _times_before(record, reading, earlier)
        asker, ruled = Asker(record.mail.sender in important, times), by_strategies.get(record.id)
        verdict = verdict_on(reading, asker, None if readers_only else lesson, ruled)
        outcome = "it has left your inbox" if record.id in put_away and not lesson else _outcome(db, made)
        if answers.to(record, lesson.time if lesson else record.when):
            outcome = "you answered it"
        dates = [claim.due for claim in made if _binds_me(claim)] or [reading.due if reading else None]
        if not lesson and _day_has_passed(made):
            verdict, dates = replace(verdict, priority=3, weight=_WEIGHTS[3], reasons=()), []
        found.append(
            Triaged(
                record,
                reading,
                verdict,
                outcome,
                min(filter(None, dates), default=None),
                lesson.time if lesson else None,
                vetted=ruled is not None and reading is not None and ruled.reader == reading.reader,
            )
        )
        if found[-1].waits:
            earlier.append(record)
    return found


def _times_before(record: Record, reading: Reading | None, unanswered: list[Record]) -> int:
    chasing = reading is not None and any(act.chasing for act in reading.of_kind(ActKind.ASKS))
    return sum(threads.continues(record, earlier) for earlier in unanswered) or int(chasing and bool(unanswered))


def _day_has_passed(drawn: list[Claim]) -> bool:
    """As with an invitation to a lunch that is over. An answer would still be polite, but nothing is late."""
    requests = [claim for claim in drawn if claim.asked_of_me]
    return bool(requests) and all(claim.status is Status.EXPIRED for claim in requests)


def _binds_me(claim: Claim) -> bool:
    return claim.current and (claim.owed is None or claim.owed.by_me)


def _outcome(db: Db, drawn: list[Claim]) -> str | None:
    """Going by the claims that quote the mail."""
    requests = [claim for claim in drawn if claim.asked_of_me]
    if any(claim.current or claim.status is Status.EXPIRED for claim in requests):
        return None
    if any(claim.kind == Kind.TASK and claim.accepted and len(claim.sources) > 1 for claim in drawn):
        return "you made it a task"
    if not requests:
        return None
    if Outcome.WITHDRAWN in readings.settlers(db, requests[-1].id).values():
        return "the sender withdrew it"
    return "it is done" if requests[-1].status is Status.DONE else "you dropped it"


class _Answers:
    """The user's own mail, indexed by what it could answer. This needs no reading, so a card closes at once."""

    def __init__(self, own: Iterable[Record]) -> None:
        self._direct: dict[str | None, datetime] = {}
        self._by_recipient: dict[str, list[Record]] = {}
        for record in own:
            if record.mail is None or record.mail.bulk:
                continue
            if record.mail.in_reply_to and not threads.is_forward(record):
                self._direct[record.mail.in_reply_to] = record.when
            for address in (*record.mail.to, *record.mail.cc):
                self._by_recipient.setdefault(address, []).append(record)

    def to(self, asked: Record, since: datetime) -> bool:
        assert asked.mail
        direct = self._direct.get(asked.mail.message_id)
        if direct and (since == asked.when or direct >= since):  # The sender's clock may be ahead.
            return True
        addresses = {asked.mail.sender, asked.mail.reply_to or ""}
        written = [record for address in addresses for record in self._by_recipient.get(address, ())]
        return any(record.when >= since and threads.continues(record, asked) for record in written)
