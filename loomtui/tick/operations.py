"""Lets a model or another agent ask for a tick."""

from loomtui.domain.errors import Refused
from loomtui.domain.guests import Scope
from loomtui.domain.text import count
from loomtui.operations.catalog import AnyOperation
from loomtui.operations.guest import Ticked
from loomtui.operations.operation import Arguments, operation
from loomtui.run.run import Run
from loomtui.tick.loop import TRIGGERS, Loop


def _words(done: Ticked, now: object) -> str:
    problems = "".join(f" {part} failed." for part in done.problems)
    return f"{count(len(done.cards), 'new card')}; {done.waiting} waiting.{problems}"


def tick_operations(loop: Loop) -> list[AnyOperation]:
    @operation("loop_tick", Scope.PROPOSE, words=_words, rank=95, syncs=True)
    async def tick(run: Run, args: Arguments) -> Ticked:
        """Sync the user's sources now, and look for new cards."""
        if run.trigger in TRIGGERS:
            raise Refused("A tick cannot start another.")
        done = await loop.tick(actor=run.caller.name)
        return Ticked(done.run, await run.memory.screened(done.cards), done.waiting, done.problems)

    return [tick]
