"""The user's standing rules, for the user's own front ends. No tool, strategy or agent is handed this."""

from typing import TYPE_CHECKING

from loomtui.domain.actions import Effect, Level
from loomtui.domain.authority import ANY, CLASSES, Grant, default_level
from loomtui.domain.cards import Mute
from loomtui.domain.errors import BadInput, NotFound, Refused
from loomtui.domain.text import one_line
from loomtui.store import rules

if TYPE_CHECKING:
    from loomtui.runtime.runtime import Runtime

ADJUSTABLE = [kind for kind, known in CLASSES.items() if known.effect is not Effect.CORE]


def level_key(kind: str, target: str) -> rules.Key:
    if kind not in CLASSES:
        raise BadInput(f"{one_line(kind, 60)!r} is not a class of action. Choose from: {', '.join(ADJUSTABLE)}.")
    if kind not in ADJUSTABLE:
        raise Refused(f"{kind} changes goals, decisions or authority, and so always needs your explicit instruction.")
    return rules.LEVEL, kind, one_line(target, 320).lower() or ANY


def mute_key(field: str, value: str) -> rules.Key:
    if field not in ("sender", "type") or not one_line(value):
        raise BadInput("Mute a sender, such as ann@example.com, or a type of card, such as follow-up.")
    return rules.MUTE, field, one_line(value, 320).lower()


class Authority:
    def __init__(self, runtime: "Runtime") -> None:
        self._store = runtime.store

    async def levels(self) -> list[Grant]:
        """Each class's general level, followed by its exceptions."""
        own = await self._store.read(rules.grants)
        listed: list[Grant] = []
        for kind in ADJUSTABLE:
            found = {grant.target: grant for grant in own if grant.kind == kind}
            listed += [found.pop(ANY, Grant(kind, ANY, default_level(kind), default=True)), *found.values()]
        return listed

    async def set_level(self, kind: str, level: Level | None, target: str = ANY, *, channel: str = "script") -> None:
        """`None` goes back to the default. A target is an address, `@domain`, a host or a repository."""
        await self._store.write(rules.put, level_key(kind, target), level and level.value, channel)

    async def mutes(self) -> list[Mute]:
        return await self._store.read(rules.mutes)

    async def mute(self, field: str, value: str, *, channel: str = "script") -> None:
        await self._store.write(rules.put, mute_key(field, value), "on", channel)

    async def unmute(self, field: str, value: str, *, channel: str = "script") -> None:
        if not await self._store.read(rules.get, mute_key(field, value)):
            raise NotFound(f"{one_line(value)} is not muted. `loomtui cards mutes` lists what is.")
        await self._store.write(rules.put, mute_key(field, value), None, channel)

    async def topics_to_confirm(self) -> list[str]:
        return list(await self._store.read(rules.topics_to_confirm))

    async def stop_confirming(self, topic: str, *, channel: str = "script") -> None:
        await self._store.write(rules.put, (rules.CONFIRM, "topic", topic), None, channel)
