"""The strategy SDK: all that a file in `strategies/` needs. `docs/strategies.md` is the guide.

A strategy extends `Strategy` (`base.py`), and may mark methods as tools or commands (`marks.py`). Each is handed a
`Context` (`context.py`), whose parts (`services.py`, `model.py`, `rows.py`) turn every call into a question to the
host (`host.py`). What passes between the two is in `values.py` and `slots.py`.
"""

from loomtui.domain.actions import Action
from loomtui.domain.cards import Choice, Proposal, Signal
from loomtui.domain.claims import Claim
from loomtui.domain.context import WorkingContext
from loomtui.domain.conversations import Attachment, ToolUse
from loomtui.domain.records import Hit, Record
from loomtui.strategy.base import Strategy
from loomtui.strategy.context import Context
from loomtui.strategy.host import HostError
from loomtui.strategy.marks import command, tool
from loomtui.strategy.model import Model
from loomtui.strategy.options import option
from loomtui.strategy.rows import Row
from loomtui.strategy.values import Findings, Mail, Message, Refuse, Retry, ToolCall, ToolInfo, Turn, Verdict

__all__ = [
    "Action",
    "Attachment",
    "Choice",
    "Claim",
    "Context",
    "Findings",
    "Hit",
    "HostError",
    "Mail",
    "Message",
    "Model",
    "Proposal",
    "Record",
    "Refuse",
    "Retry",
    "Row",
    "Signal",
    "Strategy",
    "ToolCall",
    "ToolInfo",
    "ToolUse",
    "Turn",
    "Verdict",
    "WorkingContext",
    "command",
    "option",
    "tool",
]
