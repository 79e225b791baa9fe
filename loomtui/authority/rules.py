"""The user's standing rules, for the user's own front ends. No tool, strategy or agent is handed this."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from loomtui.authority.decision import DEFAULT_LEVELS
from loomtui.domain.actions import Effect, Level
from loomtui.domain.authority import ANY, Grant
from loomtui.domain.cards import Mute
from loomtui.domain.errors import BadInput, NotFound, Refused
from loomtui.domain.text import one_line
from loomtui.store import rules
from loomtui.store.store import Store


@dataclass(frozen=True, slots=True)
class KindOutline:
    """A kind of action, as the user is shown it when they set its level."""

    effect: Effect
    words: str  # such as "send a mail to RECIPIENTS"
    drafts: bool  # at the level `draft`, a draft is saved in its place


def mute_key(field: str, value: str) -> rules.Key:
    if field not in ("sender", "type") or not one_line(value):
        raise BadInput("Mute a sender, such as ann@example.com, or a type of card, such as follow-up.")
    return rules.MUTE, field, one_line(value, 320).lower()


class Authority:
    def __init__(self, store: Store, kinds: Callable[[], Mapping[str, KindOutline]]) -> None:
        self._store = store
        self._kinds = kinds

    @property
    def kinds(self) -> Mapping[str, KindOutline]:
        """Every kind of action, by name. Finding those of installed connectors takes a moment, so it is done late."""
        return self._kinds()

    @property
    def adjustable(self) -> list[str]:
        return [name for name, kind in self.kinds.items() if kind.effect is not Effect.CORE]

    def level_key(self, kind: str, target: str) -> rules.Key:
        if kind not in self.kinds:
            choices = ", ".join(self.adjustable)
            raise BadInput(f"{one_line(kind, 60)!r} is not a class of action. Choose from: {choices}.")
        if kind not in self.adjustable:
            raise Refused(
                f"{kind} changes goals, decisions or authority, so it always needs your explicit instruction."
            )
        return rules.LEVEL, kind, one_line(target, 320).lower() or ANY

    async def levels(self) -> list[Grant]:
        """Each class's general level, followed by its exceptions."""
        own = await self._store.read(rules.grants)
        listed: list[Grant] = []
        for kind in self.adjustable:
            default = Grant(kind, ANY, DEFAULT_LEVELS[self.kinds[kind].effect], default=True)
            found = {grant.target: grant for grant in own if grant.kind == kind}
            listed += [found.pop(ANY, default), *found.values()]
        return listed

    async def set_level(self, kind: str, level: Level | None, target: str = ANY, *, channel: str = "script") -> None:
        """`None` goes back to the default. A target is an address, `@domain`, a host or a repository."""
        await self._store.write(rules.put, self.level_key(kind, target), level and level.value, channel)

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
