"""The claims service. Inside a write, call `stating`, `rulings` and `standing` directly."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime
from typing import TypeVar

from loomtui.domain import topics
from loomtui.domain.claims import CURRENT, Basis, Claim, Kind, Link, Relation, Statement, Status
from loomtui.domain.errors import BadInput
from loomtui.domain.projects import project_name
from loomtui.domain.records import Voice
from loomtui.memory import rulings, standing, stating
from loomtui.settings.settings import Settings
from loomtui.store import audit, claims
from loomtui.store.db import Db
from loomtui.store.store import Store

T = TypeVar("T")


class Ledger:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings = settings
        self._store = store

    @property
    def kinds(self) -> tuple[str, ...]:
        return (*map(str, Kind), *self._settings.config.memory.kinds)

    async def catch_up(self) -> None:
        """Make stored statuses right for this moment. Costs one indexed read when time has changed nothing."""
        if await self._store.read(claims.unsettled_topics):
            await self._store.write(standing.catch_up)

    async def get(self, id: str) -> Claim:
        await self.catch_up()
        return await self._store.read(claims.get, id)

    async def on_topic(self, id: str) -> list[Claim]:
        """Every claim on the same topic as this one, earliest first."""
        return topics.in_order(await self._store.read(claims.on_topic, (await self.get(id)).topic))

    async def state(
        self,
        *,
        as_of: datetime | None = None,
        known_at: datetime | None = None,
        every_status: bool = False,
        kinds: Iterable[str] = (),
        project: str | None = None,
    ) -> list[Claim]:
        """The claims that hold, or held at `as_of`. With `known_at`, going only by what had been learned by then."""
        if name := project_name(project):
            every = await self.state(as_of=as_of, known_at=known_at, every_status=every_status, kinds=kinds)
            return [claim for claim in every if claim.project == name]
        await self.catch_up()
        statuses, wanted = frozenset(Status) if every_status else CURRENT, [kind.strip().lower() for kind in kinds]
        for kind in wanted:
            # Claims outlast a kind that is taken out of the config.
            if kind not in self.kinds and not await self._store.read(claims.any_of_kind, kind):
                raise self._no_such_kind(kind)
        if (at := as_of or known_at) is None:
            return await self._store.read(claims.having, statuses, wanted)
        then = await self._store.read(lambda db: topics.as_of(claims.having(db), at, known_at))
        found = [claim for claim in then if claim.status in statuses and (not wanted or claim.kind in wanted)]
        return sorted(found, key=lambda claim: int(claim.id[1:]))

    async def remember(self, statement: Statement) -> Claim:
        kind = statement.kind.strip().lower()
        if kind not in self.kinds:
            raise self._no_such_kind(statement.kind)
        author = statement.author or (self._me if statement.voice is Voice.USER else None)
        return await self._store.write(stating.state, replace(statement, kind=kind, author=author))

    def _no_such_kind(self, kind: str) -> BadInput:
        return BadInput(f"{kind!r} is not a kind of claim. Choose from: {', '.join(self.kinds)}.")

    async def link(self, claim: str, relation: Relation, target: str) -> None:
        await self._store.write(stating.link, Link(claim, relation, target))

    async def correct(self, id: str, text: str) -> Claim:
        """Replace a claim with the user's own wording. The old one stays in its history."""
        return await self._rule("corrected", id, lambda db: rulings.restate(db, id, text, self._me))

    async def reinstate(self, id: str) -> Claim:
        """A value that is true again becomes a new claim."""
        text = (await self.get(id)).text
        return await self._rule("reinstated", id, lambda db: rulings.restate(db, id, text, self._me))

    async def dispute(self, id: str, text: str) -> Claim:
        """Set a rival beside a claim, without deciding between them."""

        def add_rival(db: Db) -> Claim:
            kind = claims.get(db, id).kind
            return stating.state(db, Statement(text=text, voice=Voice.USER, author=self._me, kind=kind, disputes=id))

        return await self._rule("disputed", id, add_rival)

    async def revoke(self, id: str) -> Claim:
        return await self._rule("revoked", id, lambda db: rulings.revoke(db, id))

    async def accept(self, id: str) -> Claim:
        return await self._rule("accepted", id, lambda db: rulings.accept(db, id))

    async def finish(self, id: str) -> Claim:
        return await self._rule("done", id, lambda db: rulings.finish(db, id))

    async def reviewed(self, id: str) -> Claim:
        return await self._rule("reviewed", id, lambda db: rulings.reviewed(db, id))

    async def set_basis(self, id: str, basis: Basis) -> Claim:
        return await self._rule("basis", id, lambda db: rulings.set_basis(db, id, basis))

    async def snapshot(self, id: str) -> list[rulings.Snapshot]:
        """Take this before a ruling, to be able to `restore` it."""
        return await self._store.read(rulings.snapshot, id)

    async def restore(self, snapshots: list[rulings.Snapshot]) -> None:
        await self._rule("restored", snapshots[0].id, lambda db: rulings.restore(db, snapshots))

    @property
    def _me(self) -> str | None:
        return self._settings.config.me.name or None

    async def _rule(self, what: str, id: str, ruling: Callable[[Db], T]) -> T:
        def rule_and_audit(db: Db) -> T:
            result = ruling(db)
            audit.append(db, db.now, f"claim.{what}", "user", id)
            return result

        return await self._store.write(rule_and_audit)
