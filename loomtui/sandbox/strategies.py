"""The catalog: which strategies there are, which version of each is live, and sessions to run them in."""

import asyncio
import itertools
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from loomtui.domain.errors import BadInput, NotFound
from loomtui.sandbox.errors import StrategyError
from loomtui.sandbox.files import Files
from loomtui.sandbox.pool import Pool
from loomtui.sandbox.process import Services
from loomtui.sandbox.session import Session
from loomtui.sandbox.versions import Version, Versions, version_of
from loomtui.sandbox.worker.wire import Confinement, Load
from loomtui.settings.paths import write_private
from loomtui.settings.settings import Settings
from loomtui.strategy.values import Scene

DEFAULT = "recall"


@dataclass(frozen=True, slots=True)
class Listing:
    name: str
    path: Path
    bundled: bool
    live: Version | None  # the file as it is or, if that is broken, the last version that loaded
    error: StrategyError | None = None

    def usable(self) -> Version:
        if self.live is None:
            assert self.error is not None
            raise self.error
        return self.live


class Strategies:
    """Files are read at each use, so a save is live at the next turn whether or not anything watches."""

    def __init__(self, settings: Settings, folder: Path | None = None) -> None:
        self._settings = settings
        self.files = Files(folder or settings.paths.strategies)
        self._versions = Versions(settings.paths.data / "strategy-versions")
        self._pool = Pool(settings)
        self._seen: dict[Path, tuple[Load, Listing]] = {}
        self._locks: defaultdict[Path, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def level(self) -> Confinement:
        """The confinement really in force. `str()` of it is a line for the user."""
        return await self._pool.confinement()

    async def all(self) -> list[Listing]:
        return [await self.get(name) for name in self.files.names()]

    async def get(self, name: str) -> Listing:
        """`NAME`, or `NAME@VERSION` for an earlier version."""
        name, _, wanted = name.partition("@")
        listing = await self._listing(self.files.find(name))
        if not wanted:
            return listing
        versions = self.versions(name)
        if found := next((version for version in versions if version.id.startswith(wanted)), None):
            return replace(listing, live=found, error=None)
        raise NotFound(f"{name} has no version {wanted!r}. It has: {', '.join(v.id for v in versions) or 'none'}.")

    async def fallback(self) -> Version:
        """The bundled default, even where the user's folder shadows it."""
        return (await self._listing(self.files.bundled / f"{DEFAULT}.py")).usable()

    def versions(self, name: str) -> list[Version]:
        """Those that loaded, newest first."""
        return self._versions.of(name)

    async def having(self, name: str, hook: Callable[..., Any]) -> Version | None:
        """The live version if it defines `hook`. No worker starts for a file that never mentions it."""
        path = self.files.find(name)
        code = self.files.code(path)
        earlier = [version.all_source for version in self.versions(name)[:1]]
        if not any(hook.__name__ in source for source in (code.source, *code.modules.values(), *earlier)):
            return None
        live = (await self._listing(path)).usable()
        return live if hook.__name__ in live.description.hooks else None

    async def save(self, name: str, source: str) -> Listing:
        """Write the user's copy of `name`, broken or not."""
        await asyncio.to_thread(write_private, self.files.own(name), source)
        return await self.get(name)

    def remove(self, name: str) -> Path:
        """Set the user's file aside, and return where it is now. A bundled one of that name comes back."""
        path = self.files.find(name)
        if path.parent == self.files.bundled:
            raise BadInput(f"{name} is bundled, and you have no copy of it.")
        if name == self._settings.config.chat.strategy and not (self.files.bundled / path.name).is_file():
            raise BadInput(f"{name} is the default strategy. Make another one the default first.")
        if name in self._settings.config.loop.strategies and not (self.files.bundled / path.name).is_file():
            raise BadInput(f"{name} runs on ticks. Take it out of [loop] strategies first.")
        names = (path.with_name(f"{path.name}.removed{number or ''}") for number in itertools.count())
        return path.rename(next(free for free in names if not free.exists()))

    @asynccontextmanager
    async def session(self, version: Version, scene: Scene, services: Services) -> AsyncIterator[Session]:
        scene = replace(scene, options=dict(version.values(scene.options)))
        async with self._pool.lease(version.code, remote=scene.remote or scene.model.remote) as worker:
            yield Session(version, worker, scene, services, self._settings.config.sandbox.seconds)

    async def close(self) -> None:
        await self._pool.close()

    async def _listing(self, path: Path) -> Listing:
        name, bundled = path.stem, path.parent == self.files.bundled
        async with self._locks[path]:
            code = None
            try:
                code = self.files.code(path)
                if (seen := self._seen.get(path)) and seen[0] == code:
                    return seen[1]
                listing = Listing(name, path, bundled, await self._load(path, code))
            except StrategyError as error:
                earlier = self._seen[path][1].live if path in self._seen else None
                listing = Listing(name, path, bundled, earlier or next(iter(self.versions(name)), None), error)
            if code is not None:
                self._seen[path] = code, listing
            return listing

    async def _load(self, path: Path, code: Load) -> Version:
        description, now = await self._pool.describe(code), self._settings.clock.now()
        version = Version(path.stem, version_of(code), code.file, code.source, description, now, code.modules)
        newest = self.versions(version.name)[:1]
        # A shadowed bundled file, loaded as the fallback, must not become the last good version of the user's.
        if path == self.files.find(version.name) and [(kept.id, kept.file) for kept in newest] != [
            (version.id, str(path))
        ]:
            await asyncio.to_thread(self._versions.keep, version)
        return version
