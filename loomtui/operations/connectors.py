"""How fresh the user's sources are."""

from loomtui.connectors.hub import ConnectorStatus
from loomtui.domain.guests import Scope
from loomtui.operations.operation import Arguments, operation
from loomtui.run.run import Run


@operation("connectors_status", Scope.READ, rank=85)
async def status(run: Run, args: Arguments) -> list[ConnectorStatus]:
    """The health, trust level and last sync of each connected source."""
    return await run.memory.connectors()
