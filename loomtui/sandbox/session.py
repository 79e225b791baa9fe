"""One run of one strategy, on a worker that it has to itself."""

from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar, cast, get_args

import msgspec

from loomtui.domain.errors import BadInput
from loomtui.domain.text import one_line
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
_TO_RETURN = {
    "build": "Return nothing. Put text in the prompt with ctx.slot(name, text), or answer with ctx.reply(text)",
    "on_reply": "Return None, other text, or Retry(reason)",
    "on_tool_call": "Return None, call.changed(...) or Refuse(reason)",
    "triage": "Return None, verdict or verdict.changed(...)",
    "judge": "Return None or a list of Proposal",
}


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
    def alive(self) -> bool:
        return self._worker.alive

    @property
    def remembers(self) -> bool:
        """Whether its state is worth keeping: even an empty one records that `setup` and `replay` have run."""
        return bool(self.state or self._scene.state or {"setup", "replay"} & self.version.description.hooks.keys())

    async def call(
        self, hook: Callable[Concatenate[Strategy, Context, P], R], /, *arguments: P.args, **_: P.kwargs
    ) -> R | None:
        """Run a hook, such as `Strategy.build`. Gives `None` if the strategy does not define it."""
        line = self.version.description.hooks.get(hook.__name__)
        if line is None and hook is not Strategy.build:  # Only `build` does anything where it is not defined.
            return None
        done = await self._invoke(hook.__name__, list(arguments), line or 1)
        result = self._checked(hook, done.value, line or 1)
        self.state = done.state
        if hook is Strategy.build:
            self.slots, self.tools = done.slots, done.tools
        return cast(R, result)

    async def call_marked(self, name: str, arguments: dict[str, Any]) -> str | None:
        """Run one of its tools or commands. Raises `BadInput` if the arguments do not fit."""
        description = self.version.description
        line = (description.tools | description.commands)[name].line
        done = await self._invoke(name, [arguments], line)
        try:
            fitted, text = msgspec.convert(done.value, tuple[bool, str | None])
        except msgspec.ValidationError as error:
            raise StrategyError(self.version.file, line, f"{name} returned the wrong thing: {error}") from None
        if not fitted:
            raise BadInput(one_line(text or "", 400))
        self.state = done.state
        return text

    async def _invoke(self, name: str, arguments: list[Any], line: int) -> wire.Done:
        file = self.version.file
        request = wire.Invoke(name, arguments, None if self._begun else self._scene)
        self._begun = True
        done = await self._worker.exchange(
            request, wire.Done, self._services, seconds=self._seconds, file=file, line=line
        )
        if len(msgspec.json.encode(done.state)) > MAX_STATE:
            raise StrategyError(file, line, f"ctx.state has grown past {MAX_STATE // 1024} KB")
        return done

    def _checked(self, hook: Callable[..., Any], value: Any, line: int) -> Any:
        _, returns = wire.signature(hook)
        problems = []
        # One at a time, since msgspec takes no union of two dataclasses.
        for allowed in get_args(returns) or (returns,):
            try:
                return msgspec.convert(value, allowed)
            except msgspec.ValidationError as error:
                problems.append(str(error))
        fix = _TO_RETURN.get(hook.__name__, "Return nothing. To keep a value, put it in ctx.state")
        # Only a fault inside the value is worth msgspec's words.
        detail = next((f" ({problem})" for problem in problems if " - at `$" in problem), "")
        shown = one_line(repr(value), 60)
        raise StrategyError(
            self.version.file, line, f"{hook.__name__} returned the wrong thing, {shown}{detail}. {fix}"
        )
