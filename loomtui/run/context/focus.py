"""Whom a working context is for: their project, and the name under which they propose."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from loomtui.domain.claims import CORE_KINDS, CURRENT, Claim, Status
from loomtui.domain.goals import Tree
from loomtui.run.context.parts import STEERING
from loomtui.store import claims
from loomtui.store.db import Db

ANY_AGENT = "agent:"
_MOST_PROPOSALS = 8


@dataclass(frozen=True, slots=True)
class Focus:
    project: str | None = None
    author: str = ""  # or `ANY_AGENT`

    def admits(self, claim: Claim) -> bool:
        """Its own project's claims, and the general ones."""
        return self.project is None or claim.project in (None, self.project)

    def own_first(self, found: Iterable[Claim]) -> list[Claim]:
        admitted = filter(self.admits, found)
        return sorted(admitted, key=lambda claim: self.project is not None and claim.project is None)

    def narrowed(self, tree: Tree) -> Tree:
        """Without the goals, tasks and hypotheses of other projects, and with its own tasks first."""
        tasks = [task for task in tree.tasks if self.admits(task.claim)]
        return replace(
            tree,
            goals=tuple(goal for goal in tree.goals if self.admits(goal.claim)),
            tasks=tuple(sorted(tasks, key=lambda task: task.claim.project is None)),
            hypotheses=tuple(filter(self.admits, tree.hypotheses)),
        )

    def steering(self, db: Db) -> list[Claim]:
        """The decisions, risks and preferences that it admits: its own first, and the newest first among those."""
        return self.own_first(reversed(claims.having(db, CURRENT, STEERING)))

    def proposals(self, db: Db) -> list[Claim]:
        """The latest goals, constraints and decisions of its author's that still wait for the user's word."""
        waiting = claims.having(db, [Status.PROPOSED], CORE_KINDS) if self.author else []
        own = [claim for claim in reversed(waiting) if not claim.accepted and self._wrote(claim.author or "")]
        return self.own_first(own)[:_MOST_PROPOSALS]

    def _wrote(self, author: str) -> bool:
        return author.startswith(ANY_AGENT) if self.author == ANY_AGENT else author == self.author
