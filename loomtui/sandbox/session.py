"""One run of one strategy, on a worker that it has to itself."""

from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar, cast, get_args

import msgspec

from loomtui.sandbox.errors import StrategyError
from loomtui.sandbox.process import Services, WorkerProcess
from loomtui.sandbox.versions import Version
from loomtui.sandbox.worker import wire
from loomtui.strategy import Context, Strategy
from loomtui.strategy.slots import Slot
from loomtui.strategy.values import Scene

P = ParamSpec("P")
R = TypeVar("R")

MAX_STATE = 256 * 1024


class Session:
    def __init__(self, version: Version, worker: WorkerProcess, scene: Scene, services: Services, seconds: float):
        self.version = version
        self.state = scene.state
        self.slots: list[Slot] = []
        self.tools: tuple[str, ...] = ()
        self._worker, self._services, self._seconds = worker, services, seconds
        self._scene = scene
        self._begun = False

    def has(self, hook: Callable[..., Any]) -> bool:
        return hook.__name__ in self.version.description.hooks and self._worker.alive

    @property
    def remembers(self) -> bool:
        """Whether its state is worth keeping: even an empty one records that `setup` and `replay` have run."""
        return bool(self.state or self._scene.state or {"setup", "replay"} & self.version.description.hooks.keys())

    async def call(
        self, hook: Callable[Concatenate[Strategy, Context, P], R], /, *arguments: P.args, **_: P.kwargs
    ) -> R | None:
        """Run a hook, such as `Strategy.build`. Gives `None` if the strategy does not define it."""
        file, line = self.version.file, self.version.description.hooks.get(hook.__name__)
        if line is None:
            return None
        request = wire.Invoke(hook.__name__, list(arguments), None if self._begun else self._scene)
        self._begun = True
        done = await self._worker.exchange(
            request, wire.Done, self._services, seconds=self._seconds, file=file, line=line
        )
        if len(msgspec.json.encode(done.state)) > MAX_STATE:
            raise StrategyError(file, line, f"ctx.state has grown past {MAX_STATE // 1024} KB")
        result = self._checked(hook, done.value, line)
        self.state = done.state
        if hook is Strategy.build:
            self.slots, self.tools = done.slots, done.tools
        return cast(R, result)

    def _checked(self, hook: Callable[..., Any], value: Any, line: int) -> Any:
        _, returns = wire.signature(hook)
        problems = []
        # One at a time, since msgspec takes no union of two dataclasses.
        for allowed in get_args(returns) or (returns,):
            try:
                return msgspec.convert(value, allowed)
            except msgspec.ValidationError as error:
                problems.append(str(error))
        raise StrategyError(self.version.file, line, f"{hook.__name__} returned the wrong thing: {problems[0]}")
