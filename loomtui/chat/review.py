"""Shows a reply to the strategy's `on_reply`, which may rewrite it or have it written again."""

from loomtui.chat.dialogue import Dialogue
from loomtui.chat.strategy_runner import StrategyRunner
from loomtui.domain.text import one_line
from loomtui.strategy.values import Message, Retry

_MOST_RETRIES = 2


async def reviewed(runner: StrategyRunner, dialogue: Dialogue, text: str, rounds: int) -> str:
    """The text to keep. One that the strategy still sends back after the last try is kept with a warning."""
    for retries_left in range(_MOST_RETRIES, -1, -1):
        uses = tuple(use for one in dialogue.rounds for use in one.uses)
        outcome = await runner.review(Message("assistant", text, uses))
        if not isinstance(outcome, Retry):
            return text if outcome is None else outcome
        if retries_left:
            dialogue.send_back(text, outcome.reason)
            text = (await dialogue.finish(rounds)).text
        else:
            trace = dialogue.scope.trace
            trace.warn(f"This reply did not pass the check of {trace.strategy}: {one_line(outcome.reason, 300)}")
    return text
