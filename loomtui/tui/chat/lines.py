"""The small texts around the composer."""

from typing import NamedTuple

from textual.content import Content
from textual.geometry import Size

from loomtui.domain.conversations import ChatMessage, Conversation
from loomtui.domain.reports import Resume
from loomtui.loom import Loom
from loomtui.tui.widgets.text import line

WELCOME = """\
Ask about anything in memory, and the answer cites its sources.

- `/connect` connects your mail and calendar
- `/add PATH` reads notes, mail or documents
- `/remember goal: …` states what you are after
- `/` lists every command"""

NOTHING_TO_RESUME = "There is nothing to resume yet. State a goal with `/remember goal: …`."

_COMPLETIONS = 7
_BESIDE_A_NOTE, _BELOW_THE_MESSAGES = 5, 5


class Completion(NamedTuple):
    text: str  # what the composer would then hold
    label: str
    help: str = ""


def glance(resume: Resume, pane: Size) -> str:
    """As much of it as a chat pane of this size shows at once."""
    if not pane:  # It is hidden behind another.
        return resume.at_a_glance().text
    return resume.at_a_glance(pane.width - _BESIDE_A_NOTE, pane.height - _BELOW_THE_MESSAGES).text


def facts_line(loom: Loom, conversation: Conversation, last: ChatMessage | None, doing: str, stop: str) -> Content:
    if doing:
        hint = f"{stop} goes to the card, and again stops" if doing.endswith("ruling") else f"{stop} stops"
        return Content.assemble(line(f"● {doing}…", "$warning"), (f"  {hint}", "dim"))
    configured = loom.settings.config.model
    model = conversation.model or (configured.name if configured else "none")
    facts = [loom.chat.strategy_of(conversation), "no model" if model == "none" else model]
    if conversation.project:
        facts.insert(0, f"in {conversation.project}")
    if last and last.details.window:
        facts.append(f"{last.details.prompt_tokens:,} / {last.details.window:,} tokens")
    if conversation.cost:
        facts.append(f"${conversation.cost:.3f}")
    return line(" · ".join([*facts, conversation.title]), "dim")


def completion_lines(found: list[Completion], chosen: int) -> Content:
    start = max(0, chosen - _COMPLETIONS + 1)
    width = 19 if found[0].help else None
    lines = [
        Content.assemble(
            "▸ " if index == chosen else "  ", line(label, "bold $primary" * (index == chosen), width), (help, "dim")
        )
        for index, (_, label, help) in enumerate(found[start : start + _COMPLETIONS], start)
    ]
    if len(found) > _COMPLETIONS:
        lines.append(Content.styled(f"  ↑↓ {chosen + 1} of {len(found)}", "dim"))
    return Content("\n").join(lines)
