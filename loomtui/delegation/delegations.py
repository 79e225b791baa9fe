"""Hands a task to an outside agent, follows it, and stops it."""

import shutil
from dataclasses import dataclass

from loomtui.delegation.talking import caller_for
from loomtui.domain.actions import Action
from loomtui.domain.cards import Card
from loomtui.domain.errors import Refused
from loomtui.domain.guests import Delegation, DelegationState
from loomtui.domain.text import one_line
from loomtui.memory.goals.tree import WORK
from loomtui.memory.memory import Memory
from loomtui.run.run import Runs
from loomtui.settings.sections.agents import PRESETS
from loomtui.settings.settings import Settings
from loomtui.store import delegations
from loomtui.store.db import Db
from loomtui.store.store import Store


@dataclass(frozen=True, slots=True)
class KnownAgent:
    name: str
    command: tuple[str, ...]
    installed: bool


class Delegations:
    def __init__(self, settings: Settings, store: Store, memory: Memory, runs: Runs) -> None:
        self._settings = settings
        self._store = store
        self._memory = memory
        self._runs = runs

    def agents(self) -> list[KnownAgent]:
        """The configured ones, then the presets."""
        configured = self._settings.config.agents
        commands = {name: config.command or PRESETS.get(name, ()) for name, config in configured.items()}
        commands |= {name: command for name, command in PRESETS.items() if name not in commands}
        return [KnownAgent(name, words, bool(words and shutil.which(words[0]))) for name, words in commands.items()]

    async def propose(self, task_id: str, agent: str) -> Card:
        """The card whose approval hands the task over. Its draft is the brief, which may be edited first."""
        receiver, task = caller_for(self._settings, agent), await self._memory.claims.get(task_id)
        if task.kind not in WORK or not task.current:
            raise Refused(f"{task_id} is not an open task that you have approved: it is a {task.kind}, {task.status}.")
        if self._runs.preview(receiver).memory.hides(task):
            raise Refused(f"{task_id} comes from a local-only source, so it is not handed to {agent}.")
        async with self._runs.start("delegation") as run:
            verdict = await run.handed_to("you").desk.request(
                Action("agent.delegate", agent, {"task": task.id, "body": task.text}),
                why=f"You chose {agent} for this task. It will be given the working context.",
                evidence=[task.id],
                title=f"Hand to {agent}: {one_line(task.text, 80)}",
            )
        if verdict.card is None:
            raise Refused(verdict.reason)
        return verdict.card

    async def recent(self) -> list[Delegation]:
        return await self._store.read(delegations.recent)

    async def cancel(self, card: str) -> None:
        """From any process. The one that runs the agent ends it."""
        await self._store.write(_ask_to_stop, card)


def _ask_to_stop(db: Db, card: str) -> None:
    found = delegations.find(db, card)
    if found is None or found.state not in (DelegationState.RUNNING, DelegationState.STOPPING):
        raise Refused(f"No agent is working on {card}.")
    delegations.set_state(db, card, DelegationState.STOPPING)
