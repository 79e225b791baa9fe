"""The class that a strategy extends.

Every public method here is a hook. To add one, add a method and call it from the host with
`session.call(Strategy.your_hook, ...)`: its annotations tell both ends of the wire what to expect.
"""

from loomtui.domain.cards import Proposal, Signal
from loomtui.domain.records import Record
from loomtui.strategy.context import Context
from loomtui.strategy.values import Refuse, ToolCall, Turn


class Strategy:
    """Decides a conversation's prompt, history, recall and tools. One instance lives for one run."""

    def build(self, ctx: Context) -> None:
        """Fill the slots of the next prompt. The only required hook."""
        raise NotImplementedError

    def after_turn(self, ctx: Context, turn: Turn) -> None:
        """The reply is complete and stored."""

    def on_tool_call(self, ctx: Context, call: ToolCall) -> ToolCall | Refuse | None:
        """The model wants a tool. Return `None` to allow it, another call to change it, or `Refuse(reason)`."""
        return None

    def on_ingest(self, ctx: Context, records: list[Record]) -> None:
        """A tick found these new records."""

    def judge(self, ctx: Context, signals: list[Signal]) -> list[Proposal] | None:
        """A tick found these signals. Return the cards to propose."""
        return None

    def setup(self, ctx: Context) -> None:
        """A conversation is about to use this strategy and has no state for it yet."""

    def replay(self, ctx: Context, turns: list[Turn]) -> None:
        """Catch up on turns that happened without this strategy, oldest first."""

    def cleanup(self, ctx: Context) -> None:
        """The conversation is switching to another strategy, or being deleted."""

    def on_error(self, ctx: Context, error: str) -> None:
        """The model failed, or another hook of this run raised."""


HOOKS = tuple(name for name in vars(Strategy) if not name.startswith("_"))
