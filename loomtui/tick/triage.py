"""Has the loop's strategies rule on the mail that has been read, and compares how two of them would.

The mail watcher makes no card of a mail until it has such a verdict, so none shows for a moment and then goes.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta

from loomtui.cards import verdicts
from loomtui.cards.verdicts import Triaged
from loomtui.chat.hooks import TickHooks
from loomtui.chat.triaging import Triaging
from loomtui.domain import threads
from loomtui.domain.errors import BadInput, LoomError
from loomtui.domain.triage import INBOX_DAYS, StrategyVerdict, Verdict
from loomtui.run.run import Run
from loomtui.sandbox.on_ticks import on_ticks
from loomtui.settings import locks
from loomtui.settings.sections.personal import MeConfig
from loomtui.store import strategy_verdicts, triage
from loomtui.store.db import Db
from loomtui.store.store import Store

READER = "reader"  # in a comparison, stands for no strategy at all
_MODEL_CALLS = 100  # in one tick, so that a backlog never holds up the next
_AHEAD = timedelta(days=1)  # A sender's clock may be fast.


@dataclass(frozen=True, slots=True)
class Ruled:
    verdicts: dict[str, StrategyVerdict]
    problems: list[str]
    backlog: bool = False


@dataclass(frozen=True, slots=True)
class TriagedTwice:
    """One mail, as each of two strategies would treat it."""

    id: str
    subject: str
    author: str
    time: datetime
    a: Verdict
    b: Verdict
    differs: bool


async def rule_on_new_mail(store: Store, hooks: TickHooks, run: Run) -> Ruled:
    """Also on recent mail that was ruled on before a strategy was edited. A dry run stores nothing."""
    with locks.attempt(locks.lock_file(run.settings.paths, "triage")) as mine:
        if not mine and not run.dry:  # Another process is at it.
            return Ruled({}, [])
        triaging = Triaging(hooks, run)
        await triaging.load(on_ticks(run.settings.config))
        mails = await store.read(_unruled, run.settings.config.me, triaging.rules)
        ruled = await triaging.rule(mails, None if run.dry else _MODEL_CALLS)
        if run.dry:
            hooks.printed += [_change(mail, ruled[mail.record.id]) for mail in mails if ruled[mail.record.id].strategy]
        elif ruled:
            await store.write(strategy_verdicts.put, ruled)
        return Ruled(ruled, triaging.problems, len(ruled) < len(mails))


async def compare(store: Store, hooks: TickHooks, run: Run, a: str, b: str, days: int) -> list[TriagedTwice]:
    """Every mail of the last `days`, newest first. `run` is dry."""
    mails = await store.read(_as_read, run.settings.config.me, days)
    sides = []
    for name in (a, b):
        triaging = Triaging(hooks, run)
        await triaging.load([] if name == READER else [name])
        if name != READER and not triaging.problems and not triaging.any:
            raise BadInput(f"{name} has no triage hook. To compare with no rule at all, give the name {READER}.")
        ruled = await triaging.rule(mails)
        if triaging.problems:
            raise LoomError("\n".join(triaging.problems))
        sides.append([verdicts.overruled(mail.verdict, ruled[mail.record.id]) for mail in mails])
    return [
        TriagedTwice(
            *(mail.record.id, mail.record.title or "(no subject)", threads.sender_name(mail.record), mail.record.when),
            *(one, other, one.outcome != other.outcome),
        )
        for mail, one, other in zip(mails, *sides, strict=True)
    ]


def _unruled(db: Db, me: MeConfig, rules: str) -> list[Triaged]:
    wanted = strategy_verdicts.unruled(db, db.now - timedelta(days=INBOX_DAYS), db.now + _AHEAD, rules)
    return [mail for mail in _as_read(db, me, INBOX_DAYS) if mail.record.id in wanted] if wanted else []


def _as_read(db: Db, me: MeConfig, days: int) -> list[Triaged]:
    """Received mail with the readers' verdicts, newest first."""
    mails = [one for one in triage.inbound(db, db.now - timedelta(days=days), db.now + _AHEAD, bulk=True) if one.mail]
    return [mail for mail in reversed(verdicts.of_mails(db, mails, me, readers_only=True)) if mail.reading]


def _change(mail: Triaged, ruled: StrategyVerdict) -> str:
    after = verdicts.overruled(mail.verdict, ruled)
    return f"{ruled.strategy}: {mail.record.id} “{mail.record.title or ''}”: {mail.verdict.outcome} → {after.outcome}"
