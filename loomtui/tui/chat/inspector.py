"""Shows exactly what one turn sent, and why."""

from collections.abc import Iterator
from itertools import cycle

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Static

from loomtui.chat.trace import SlotReport, Trace, as_json
from loomtui.domain.text import count, inert
from loomtui.loom import Loom
from loomtui.tui.widgets.details import Block, Details
from loomtui.tui.widgets.messages import ItemRequested
from loomtui.tui.widgets.page import Page
from loomtui.tui.widgets.tabs import tab_strip
from loomtui.tui.widgets.text import line, shown

_MARKS = list(zip("█▓▒▚▞▆▄", cycle(("$primary", "$success", "$accent", "$warning", "$secondary")), strict=False))
_SHOWN = 200_000  # characters of a prompt


def token_bar(trace: Trace, width: int, *, alone: bool = False) -> Content:
    """Each slot's part of the window. Its sign tells it apart where there is no colour."""
    whole = max(trace.window - trace.reply_room, trace.tokens, 1)
    # In a large window the prompt would be a sliver, so the bar is then of the prompt alone.
    whole = whole if trace.tokens * 5 > whole and not alone else max(trace.tokens, 1)
    room = max(1, width - len(trace.slots))
    sizes = [slot.tokens and max(1, round(room * slot.tokens / whole)) for slot in trace.slots]
    parts = [(sign * size, style) for size, (sign, style) in zip(sizes, cycle(_MARKS))]
    free = "·" * (width - sum(sizes)) if whole > trace.tokens else ""
    return Content.assemble(*parts, (free, "dim")).truncate(width)


def _slots(trace: Trace, width: int) -> Iterator[Block]:
    options = ", ".join(f"{name} = {value}" for name, value in trace.options.items())
    yield Block(Content.assemble(line(f"{trace.strategy}@{trace.version}", "bold"), "  ", line(options, "dim")))
    usage, waited = trace.usage, sum(call.seconds for call in trace.calls if call.kind == "model")
    facts = [trace.model or "no model: recall only"]
    if trace.seconds:
        facts.append(f"{trace.seconds:.2f} s (recall {trace.recall_seconds:.2f}, model {waited:.2f})")
    if usage.tokens:
        facts += [f"{usage.input:,} in, {usage.output:,} out", f"${usage.cost:.4f}"]
    yield Block(line(" · ".join(facts)))
    yield from (Block(shown(f"! {warning}", "$warning")) for warning in trace.warnings)
    yield Block(Content(" "))
    yield Block(token_bar(trace, width))
    room = f"About {trace.tokens:,} tokens of {trace.window:,}; {trace.reply_room:,} are kept for the reply."
    yield Block(Content.styled(room, "dim"))
    yield Block(Content(" "))
    yield Block(Content.styled(f"  {'slot':<16}{'tokens':>7}{'priority':>10}  kept", "dim"))
    for slot, mark in zip(trace.slots, cycle(_MARKS)):
        yield Block(Content.assemble(mark, " ", line(slot.name, width=16), *_slot_facts(slot)), indent=37)


def _slot_facts(slot: SlotReport) -> Iterator[str | Content]:
    yield f"{slot.tokens:>7,}{'' if slot.priority is None else slot.priority:>10}  "
    if not slot.why:
        yield Content.styled("all" if slot.items else "empty", "dim")
        return
    lost = f" Left out: {', '.join(slot.dropped[:12])}{'…' * (len(slot.dropped) > 12)}" if slot.dropped else ""
    yield shown(f"{slot.kept} of {slot.items}, trimmed from {slot.wanted:,}: {slot.why}.{lost}", "$warning")


def _prompt(trace: Trace, width: int) -> Iterator[Block]:
    for text in inert(trace.prompt, _SHOWN).split("\n"):
        yield Block(shown(text or " ", "bold $primary" * text.startswith("── "), _SHOWN))
    for tool in trace.tools:
        yield Block(line(f"── tool {tool['function']['name']}", "bold $primary"))
        yield Block(shown(as_json(tool["function"]), "dim"))


def _recalled(trace: Trace, width: int) -> Iterator[Block]:
    prompt = trace.prompt
    for one in trace.recalled:
        score = "" if one.score is None else f"score {one.score:.2f}"
        facts = " · ".join(filter(None, ["sent" if f"[{one.id}]" in prompt else "not sent", score, one.why]))
        yield Block(Content.assemble(line(facts, "$secondary"), "\n", line(one.text)), one.id, one.id)
    yield from (Block(line(f"left out: {one.why}", "dim"), one.id) for one in trace.left_out)


def _calls(trace: Trace, width: int) -> Iterator[Block]:
    for call in trace.calls:
        spent = f" · {count(call.usage.tokens, 'token')} · ${call.usage.cost:.4f}" if call.usage.tokens else ""
        yield Block(Content.assemble(line(call.name, "bold"), (f"  {call.seconds:.2f} s{spent}", "dim")), call.kind)
        if call.request:
            yield Block(shown(call.request, "dim"), "asked")
        yield Block(shown(call.result), "gave")
        yield Block(Content(" "))


def _log(trace: Trace, width: int) -> Iterator[Block]:
    return (Block(shown(text or " "), indent=2) for text in trace.logs)


_VIEWS = {"slots": _slots, "prompt": _prompt, "recalled": _recalled, "calls": _calls, "log": _log}


class Inspector(Page):
    DEFAULT_CSS = "Inspector #tabs { margin-bottom: 1; link-style: none; }"
    BINDINGS = [
        Binding("right_square_bracket,right,tab", "turn(1)", "Next view", id="inspector.next"),
        Binding("left_square_bracket,left,shift+tab", "turn(-1)", "Previous view", show=False, id="inspector.previous"),
        Binding("y", "copy", "Copy the prompt", id="inspector.copy"),
        Binding("ctrl+t", "close", "Close the inspector", show=False, id="inspector.close"),
    ]

    def __init__(self, loom: Loom, trace: Trace, title: str) -> None:
        super().__init__(loom)
        self.trace, self.title = trace, title
        self._view = "slots"

    def compose_body(self) -> ComposeResult:
        yield Static(id="tabs")
        yield Details()

    def on_resize(self) -> None:
        self.action_view(self._view)

    def action_view(self, name: str) -> None:
        self._view, trace = name, self.trace
        counts = {"recalled": len(trace.recalled), "calls": len(trace.calls), "log": len(trace.logs)}
        labels = {view: f"{view} {counts[view]}" if view in counts else view for view in _VIEWS}
        self.query_one("#tabs", Static).update(tab_strip(labels, name, "screen.view"))
        blocks = list(_VIEWS[name](trace, self.size.width - 6))
        self.query_one(Details).show(blocks or [Block(Content.styled("Nothing in this turn.", "dim"))])

    def action_turn(self, step: int) -> None:
        names = list(_VIEWS)
        self.action_view(names[(names.index(self._view) + step) % len(names)])

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(inert(self.trace.prompt))
        self.notify("Copied the prompt to the terminal's clipboard.")

    def on_details_followed(self, event: Details.Followed) -> None:
        self.app.post_message(ItemRequested(event.link))
