"""Listing what is owed."""

from datetime import datetime

from loomtui.domain.context import fenced
from loomtui.domain.guests import Scope
from loomtui.domain.owed import Debt
from loomtui.memory.reading import owed
from loomtui.operations.operation import Arguments, listed, operation
from loomtui.run.run import Run


def _line(debt: Debt, now: datetime) -> str:
    side = "the user owes" if debt.by_me else "owed to the user"
    words = " | ".join(filter(None, [debt.person, debt.subject, debt.text]))
    return f"[{debt.id}] ({side}, {debt.how}, {debt.timing(now)}) {fenced(words, 400)}"


def _words(debts: list[Debt], now: datetime) -> str:
    return listed((_line(debt, now) for debt in debts), "Nothing is owed, either way.")


@operation("owed_list", Scope.READ, words=_words, rank=12)
async def list_owed(run: Run, args: Arguments) -> list[Debt]:
    """Open promises and requests: what the user owes to whom, and what others owe the user, with due dates."""
    debts = run.memory.shown(await run.memory.listing(owed.debts))
    run.memory.note(id for debt in debts for id in debt.claims)
    return debts
