"""One exchange with an outside agent, in which each thing that it asks leave for becomes a card."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from loomtui.domain.actions import Action, Outcome
from loomtui.domain.cards import Card, CardStatus
from loomtui.domain.errors import NotFound
from loomtui.domain.text import one_line
from loomtui.run.run import Caller, Run
from loomtui.settings.paths import make_private_folder
from loomtui.settings.sections.agents import PRESETS, AgentConfig
from loomtui.settings.settings import Settings
from loomtui.store.secrets import Secrets

if TYPE_CHECKING:
    from loomtui.clients.acp import Update


def agent_config(settings: Settings, name: str) -> AgentConfig:
    config = settings.config.agents.get(name, AgentConfig())
    if not config.command and name not in PRESETS:
        known = ", ".join(sorted({*PRESETS, *settings.config.agents} - {name}))
        raise NotFound(f"No agent is called {one_line(name, 40)}. Give [agents.NAME] a `command`, or choose: {known}.")
    return config


def caller_for(settings: Settings, name: str) -> Caller:
    return Caller(f"agent:{name}", remote=agent_config(settings, name).remote, guest=True)


async def talk(
    run: Run, secrets: Secrets, name: str, prompt: str, on_card: Callable[[Card], object] | None
) -> AsyncGenerator["Update", None]:
    """Without `on_card` nobody would learn that the agent waits, so what it asks is declined."""
    from loomtui.clients.acp import AcpAgent

    config = agent_config(run.settings, name)
    if config.folder:
        folder = Path(config.folder).expanduser()  # noqa: ASYNC240  (reads only the environment)
    else:
        make_private_folder(folder := run.settings.paths.data / "agents" / name)
    environment = {secret: await secrets.get(secret) or "" for secret in config.secrets}
    agent = AcpAgent(name, config.command or PRESETS[name], folder.absolute(), environment, config.timeout)
    asked = 0

    async def permit(title: str, particulars: dict[str, Any]) -> bool:
        nonlocal asked
        if on_card is None:
            return False
        asked += 1  # Part of the payload, so that asking the same twice needs two approvals.
        action = Action("agent.permission", name, {"step": title, **particulars, "request": asked})
        why = f"{name} has stopped to ask, and waits for your ruling."
        verdict = await run.desk.request(action, why=why, title=f"{name}: {title}")
        if verdict.card is None:
            return False
        on_card(verdict.card)
        return await _approved(run, verdict.card.id)

    async with aclosing(agent.prompt(prompt, permit)) as updates:
        async for update in updates:
            yield update


async def _approved(run: Run, id: str) -> bool:
    try:
        card = await run.desk.wait(id)
    finally:
        await asyncio.shield(run.desk.withdraw(id, "the agent no longer waits for this"))
    return (
        card.status is CardStatus.APPROVED and card.receipt is not None and card.receipt.outcome is not Outcome.FAILED
    )
