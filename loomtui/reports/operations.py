"""The reports that a model or another agent may ask for."""

from loomtui.domain.guests import Scope
from loomtui.domain.reports import Overview
from loomtui.operations.catalog import AnyOperation
from loomtui.operations.operation import Arguments, operation
from loomtui.reports.resume import Resumer
from loomtui.run.run import Run


def report_operations(resumer: Resumer) -> list[AnyOperation]:
    @operation("resume", Scope.READ, words=lambda overview, now: overview.text or "Nothing is stored yet.", rank=70)
    async def resume(run: Run, args: Arguments) -> Overview:
        """Where things stand: the goal, what changed, which decisions hold, the next step, and what waits."""
        return await run.memory.overview(await resumer.build())

    return [resume]
