"""Names from release 0.1.0 that have since moved. They keep working, and new code does not use them."""

from collections.abc import Iterable
from typing import Any

from loomtui.actions.gate import Gate
from loomtui.authority.decision import Verdict
from loomtui.domain.actions import Action
from loomtui.run.run import Run
from loomtui.store.db import Db


class Runtime:
    """`loom.runtime`. Its services are now on `loom` itself."""

    def __init__(self, loom: object, gate: Gate) -> None:
        self._loom = loom
        self.gate = _Gate(gate)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loom, name)


class _Gate:
    def __init__(self, gate: Gate) -> None:
        self._gate = gate

    async def check(self, action: Action) -> Verdict:
        return await self._gate.check(action)

    def decide(self, db: Db, action: Action) -> Verdict:
        return self._gate.decide(db, action)

    async def request(
        self,
        action: Action,
        *,
        run: Run,
        proposer: str,
        why: str,
        evidence: Iterable[str] = (),
        title: str | None = None,
    ) -> Verdict:
        """Now `run.desk.request`."""
        return await run.handed_to(proposer).desk.request(action, why=why, evidence=evidence, title=title)
