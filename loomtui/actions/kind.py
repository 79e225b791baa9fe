"""What a kind of action is."""

import asyncio
import json
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import msgspec

from loomtui.authority.decision import level_of
from loomtui.authority.rules import Authority
from loomtui.connectors.hub import Connectors
from loomtui.domain.actions import Action, Actor, Effect, Level, Receipt
from loomtui.domain.cards import Card, Wording
from loomtui.domain.errors import LoomError
from loomtui.domain.text import one_line
from loomtui.memory.memory import Memory
from loomtui.models.models import Models
from loomtui.settings.sections.loop import LoopConfig
from loomtui.settings.settings import Settings
from loomtui.store import rules
from loomtui.store.db import Db
from loomtui.store.store import Store

if TYPE_CHECKING:
    from loomtui.sandbox.strategies import Strategies


@dataclass(frozen=True, slots=True)
class Means:
    """What an action is carried out with. The parts that are slow to import are functions, and built on first use."""

    settings: Settings
    store: Store
    models: Models
    memory: Memory
    connectors: Connectors
    authority: Authority
    strategies: Callable[[], "Strategies"]
    tools: Callable[[], Actor]
    agents: Callable[[], Actor]


class ActionKind(msgspec.Struct, kw_only=True):
    """An action, with its payload checked. A subclass's fields are the fields of the payload that it reads."""

    name: ClassVar[str]  # stored with each action, so it never changes
    effect: ClassVar[Effect]
    will: ClassVar[str]  # what Approve does; `{target}`, `{recipients}` and the payload's fields are filled in
    always_a_card: ClassVar[bool] = False  # even where it runs unasked, so that the user sees it and can undo it
    automatable: ClassVar[bool] = True  # whether loomtui may offer to stop asking for it
    fallback_level: ClassVar[Level] = Level.OBSERVE  # the highest level at which it is not done

    action: Action

    @classmethod
    def outline(cls) -> str:
        """`will` for no action in particular, with capitals for what is filled in."""
        named = re.sub(r"\{(\w+)\}", lambda field: field[1].upper(), cls.will)
        return named.replace("this as ", "").replace("this ", "a ")

    def describe(self, db: Db) -> str:
        """The card's "Will" line."""
        action = self.action
        fields = defaultdict(lambda: "?", {name: _shown(value) for name, value in action.payload.items()})
        # Never cut short: an approval must show everyone whom it reaches.
        everyone = ", ".join(one_line(one, 320) for one in action.recipients or [action.target])
        fields.update(target=_shown(action.target), recipients=everyone)
        fields.update(self.in_words(db))
        words = self.will.format_map(fields)
        return f"{words} (through {_shown(action.connector)})" if action.connector else words

    def deed(self) -> str:
        """What it is called once it is done, such as "your mail to ana@example.com". It quotes none of its text."""
        return f"what you approved for {one_line(self.action.target, 80)}"

    def in_words(self, db: Db) -> dict[str, str]:
        """Fields of `will` that read better than they are stored, such as a claim's text in place of its id."""
        return {}

    def wording(self, db: Db) -> Wording:
        """With the rest of the payload, whole, since an approval covers all of it. The draft is shown apart."""
        told = {"body", "in_reply_to", "references", "uid", *self.in_words(db)}
        if "{recipients}" in self.will:
            told.add("to")
        particulars = [
            (name, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
            for name, value in self.action.payload.items()
            if name not in told and value not in (None, "", [], {}) and f"{{{name}}}" not in self.will
        ]
        return Wording(self.describe(db), tuple(particulars))

    def claims_ruled_on(self) -> list[str]:
        """Its card always shows these, whatever the proposer chose to cite."""
        return []

    def check(self, db: Db) -> None:
        """Raises if it cannot go ahead as it stands."""

    def may_run_unasked(self, db: Db) -> bool:
        """A limit of its own, which holds even where the user's levels say `auto`."""
        return True

    def needs_instruction(self, db: Db) -> bool:
        """Whether its card must be approved singly, and confirmed."""
        return level_of(self.action, self.effect, rules.grants(db)) is Level.EXPLICIT

    def leave_to_skip_the_card(self) -> tuple[str, Action] | None:
        """A title and a change of settings to offer, if a level is not the way to stop being asked about it."""
        return None

    def actor(self, means: Means) -> Actor:
        """Who carries it out: by default, its connector."""
        if not self.action.connector:
            raise LoomError(f"No connector is set up for {self.name}. `loomtui connect` adds one.")
        return means.connectors.actor(self.action.connector)

    async def act(self, means: Means, key: str) -> Receipt:
        return await self.actor(means).act(self.action, key)

    async def verify(self, means: Means, key: str) -> Receipt:
        return await self.actor(means).verify(self.action, key)

    async def snapshot(self, means: Means) -> Any:
        """Taken before acting, stored as JSON with the intent, and handed to `revert`."""
        return None

    async def revert(self, means: Means, snapshot: Any, receipt: Receipt) -> None:
        """Takes back what was done, as far as that is possible. An outbound action is never reverted."""

    def follow_up(self, db: Db, card: Card, config: LoopConfig) -> None:
        """What follows once it is done, such as a task that now waits for a reply."""


async def remove_saved_file(means: Means, receipt: Receipt) -> None:
    """Takes back an action that left a file among the drafts."""
    if receipt.reference and Path(receipt.reference).parent == means.settings.paths.drafts:
        await asyncio.to_thread(Path(receipt.reference).unlink, missing_ok=True)


def _shown(value: Any) -> str:
    return one_line(", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value))
