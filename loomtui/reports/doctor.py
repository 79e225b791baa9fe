"""Checks every part, and says of each whether it is fine, worth knowing about, or broken."""

import asyncio
import stat
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from typing import Literal

from loomtui.connectors.hub import Connectors
from loomtui.domain.errors import LoomError
from loomtui.domain.text import count
from loomtui.memory.memory import Memory
from loomtui.models.models import Models
from loomtui.models.values import AGENT_PREFIX
from loomtui.reports.briefs import TITLES
from loomtui.sandbox.strategies import Strategies
from loomtui.settings import bug_log
from loomtui.settings.sections.loop import OptionValue
from loomtui.settings.sections.models import ModelConfig
from loomtui.settings.settings import Settings
from loomtui.store import audit, backups, index, keys
from loomtui.store.migrate import version_of
from loomtui.store.store import Store

Health = Literal["ok", "note", "broken"]
Finding = tuple[Health, str]
_PATIENCE = 90
_MODEL_PATIENCE = 300  # for several requests, to a local model that may have to load first


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    status: Health
    detail: str


class Doctor:
    def __init__(
        self,
        settings: Settings,
        store: Store,
        models: Models,
        memory: Memory,
        strategies: Strategies,
        connectors: Connectors,
    ) -> None:
        self._settings = settings
        self._store = store
        self._models = models
        self._memory = memory
        self._strategies = strategies
        self._connectors = connectors

    async def rebuild_indexes(self) -> int:
        """Returns how many records and claims were indexed. None of them is changed."""
        return await self._store.write(index.rebuild)

    async def checks(self) -> AsyncIterator[Check]:
        config = self._settings.config
        parts: dict[str, Callable[[], Awaitable[Finding]]] = {
            "store": self._file,
            "key": self._key,
            "indexes": self._indexes,
            "audit": self._audit,
            "sandbox": self._sandbox,
            "model": lambda: self._model(config.model),
            "recall": self._recall,
            "bugs": self._bugs,
        }
        for name, check in parts.items():
            yield await _checked(name, check())
        async for found in self._strategies_in_config():
            yield found
        if config.curation.model:
            yield await _checked("background model", self._model(config.curation.model))
        for name, model in config.models.items():
            yield await _checked(f"model {name}", self._model(model))
        for name in config.connectors:
            yield await _checked(f"connector {name}", _in_time(self._connector(name)))

    async def _file(self) -> Finding:
        faults, version = await self._store.maintain(
            lambda db: (backups.damage(db.connection), version_of(db.connection))
        )
        if faults:
            return "broken", f"{faults[0]}. Try `loomtui doctor --rebuild`; failing that, `loomtui restore` a backup."
        path = self._settings.paths.store
        return "ok", f"{path}, format {version}, {path.stat().st_size / 1e6:,.1f} MB, passes its integrity check."

    async def _key(self) -> Finding:
        paths = self._settings.paths
        for path in (keys.key_file(paths), paths.store):
            if path.exists() and path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
                return "note", f"Other users can reach {path}. Run: chmod 600 {path}"
        return "ok" if self._store.key.secret else "note", self._store.key.whereabouts(paths)

    async def _indexes(self) -> Finding:
        if strays := await self._store.read(index.strays):
            return "broken", f"{count(strays, 'entry', 'entries')} out of step. `loomtui doctor --rebuild` mends that."
        return "ok", "Every record and claim is indexed."

    async def _audit(self) -> Finding:
        chain = await self._store.read(audit.verify)
        if not chain.ok:
            return "broken", f"The chain breaks at entry {chain.broken_at}: the log was changed."
        return "ok", f"The chain of {count(chain.entries, 'entry', 'entries')} is whole."

    async def _sandbox(self) -> Finding:
        confinement = await self._strategies.level()
        return "ok" if confinement.name == "full" else "note", str(confinement)

    async def _strategies_in_config(self) -> AsyncIterator[Check]:
        """One check for each place that is at fault, or else one for them all."""
        loop, default = self._settings.config.loop, self._settings.config.chat.strategy
        uses: list[tuple[str, str, dict[str, OptionValue]]] = [("[chat] strategy", default, {})]
        uses += [("[loop] strategies", name, {}) for name in loop.strategies]
        uses += [(f"[loop.options.{name}]", name, options) for name, options in loop.options.items()]
        uses += [(f"[loop.jobs.{name}]", job.strategy or default, job.options) for name, job in loop.jobs.items()]
        faults = [
            f"{place}: {fault}" for place, name, options in uses if (fault := await self._fault_of(name, options))
        ]
        faults += [
            f"[loop.jobs.{name}] never runs, because a built-in brief has that name. Give the job another."
            for name in loop.jobs
            if name in TITLES
        ]
        for fault in faults:
            yield Check("strategy", "broken", fault)
        if not faults:
            yield Check("strategy", "ok", "Each one that the config names loads, and takes its options.")

    async def _fault_of(self, strategy: str, options: dict[str, OptionValue]) -> str | None:
        try:
            listing = await self._strategies.get(strategy)
            listing.usable().parse(options)
        except LoomError as error:
            return str(error)
        return f"{listing.error}. Its last good version is in use." if listing.error else None

    async def _model(self, config: ModelConfig | None) -> Finding:
        if config is None:
            return "note", "None is configured, so chat is recall only."
        if config.name.startswith(AGENT_PREFIX):
            return "note", f"{config.name} is an outside agent, which is not tried here."

        async def tried() -> Finding:
            trial = await self._models.test(config)
            return "note" if trial.problems else "ok", str(trial)

        return await _in_time(tried(), _MODEL_PATIENCE)

    async def _recall(self) -> Finding:
        note = await self._memory.recall.note()
        return ("note", note) if note else ("ok", "By keyword and by meaning.")

    async def _bugs(self) -> Finding:
        if not (logged := bug_log.entries(self._settings)):
            return "ok", "Background work has met none."
        latest, log = logged[-1].partition("\n")[0], bug_log.log_file(self._settings)
        found = f"Background work has met {count(len(logged), 'bug')}, the latest on {latest}."
        return "note", f"{found} {log} says where. It holds none of your data, so you can attach it to a report."

    async def _connector(self, name: str) -> Finding:
        return "ok", await self._connectors.test(name)


async def _in_time(finding: Awaitable[Finding], seconds: int = _PATIENCE) -> Finding:
    try:
        return await asyncio.wait_for(finding, seconds)
    except TimeoutError:
        return "broken", f"No answer within {seconds} seconds."


async def _checked(name: str, finding: Awaitable[Finding]) -> Check:
    try:
        return Check(name, *await finding)
    except LoomError as error:
        return Check(name, "broken", str(error))
