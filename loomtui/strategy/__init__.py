"""The strategy SDK: all that a file in `strategies/` needs. `docs/strategies.md` is the guide."""

from loomtui.domain.actions import Action
from loomtui.domain.cards import Proposal, Signal
from loomtui.domain.claims import Claim
from loomtui.domain.context import WorkingContext
from loomtui.domain.conversations import Attachment, ToolUse
from loomtui.domain.records import Hit, Record
from loomtui.strategy.base import Strategy
from loomtui.strategy.context import Context
from loomtui.strategy.host import HostError
from loomtui.strategy.options import option
from loomtui.strategy.values import Findings, Message, Refuse, ToolCall, ToolInfo, Turn

__all__ = [
    "Action",
    "Attachment",
    "Claim",
    "Context",
    "Findings",
    "Hit",
    "HostError",
    "Message",
    "Proposal",
    "Record",
    "Refuse",
    "Signal",
    "Strategy",
    "ToolCall",
    "ToolInfo",
    "ToolUse",
    "Turn",
    "WorkingContext",
    "option",
]
