"""Rulings on what is owed. Each covers a request together with its reminders."""

from datetime import datetime
from typing import Any

import msgspec

from loomtui.actions.claims import ClaimRuling, Finish, Keep, Revoke, quoted
from loomtui.actions.kind import Means
from loomtui.domain.actions import Receipt
from loomtui.domain.claims import Claim
from loomtui.domain.times import moment
from loomtui.memory.reading import owed
from loomtui.store import claims
from loomtui.store.db import Db


class _OnDebt(ClaimRuling):
    reminders: list[str] = msgspec.field(default_factory=list)

    def claims_ruled_on(self) -> list[str]:
        return [self.action.target, *self.reminders]

    def in_words(self, db: Db) -> dict[str, str]:
        more = f", and {quoted(db, self.reminders)}" if self.reminders else ""
        return {"claim": quoted(db, [self.action.target]) + more, "reminders": ""}


class FinishDebt(_OnDebt, Finish):
    name = "owed.finish"


class DropDebt(_OnDebt, Revoke):
    name = "owed.drop"
    will = "drop {claim} from what is owed"


class KeepDebt(_OnDebt, Keep):
    name = "owed.keep"
    will = "keep {claim} open"


class MoveDebt(ClaimRuling):
    name = "owed.move"
    will = "make {claim} due on {due}; nobody is told"
    outcome = "due on the new date"

    due: datetime

    def in_words(self, db: Db) -> dict[str, str]:
        return super().in_words(db) | {"due": moment(self.due, db.now)}

    def rule(self, db: Db, id: str, me: str | None) -> None:
        owed.reschedule(db, id, self.due)

    def took(self, claim: Claim) -> bool:
        return claim.due is not None and claim.due.timestamp() == self.due.timestamp()

    async def snapshot(self, means: Means) -> Any:
        return {"due": (await means.store.read(claims.get, self.action.target)).due}

    async def revert(self, means: Means, snapshot: Any, receipt: Receipt) -> None:
        await means.store.write(owed.reschedule, self.action.target, msgspec.convert(snapshot["due"], datetime | None))
