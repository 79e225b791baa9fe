"""A chat turn, a tick, a brief and another agent's request are all runs. Only the trigger differs."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class RunEntry:
    """What the store keeps of a run. `run/run.py` has the run itself."""

    id: str
    trigger: str
    actor: str
    started: datetime
    dry: bool = False  # it may read, and nothing more
    outcome: str | None = None  # done, failed or stopped; none while it runs, or if its process died
