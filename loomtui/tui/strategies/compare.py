"""How two strategies' prompts differ on past turns."""

from collections.abc import Iterator

from textual.app import ComposeResult
from textual.content import Content

from loomtui.chat.rehearsal import Comparison
from loomtui.domain.errors import LoomError
from loomtui.loom import Loom
from loomtui.tui.chat.inspector import token_bar
from loomtui.tui.widgets.details import Block, Details
from loomtui.tui.widgets.page import Page
from loomtui.tui.widgets.text import line, shown
from loomtui.tui.widgets.work import attempt

_STYLES = {"+": "$success", "-": "$error", "@": "dim"}
_LINES = 400  # of one turn's difference


class CompareScreen(Page):
    def __init__(self, loom: Loom, a: str, b: str) -> None:
        super().__init__(loom)
        self._names, self.title = (a, b), f"− {a}   + {b}"

    def compose_body(self) -> ComposeResult:
        yield Details()

    def on_mount(self) -> None:
        self.query_one(Details).show([Block(Content.styled("Replaying the last turns. No model is called…", "dim"))])
        attempt(self, self._compare())

    async def _compare(self) -> None:
        try:
            results = await self.loom.chat.compare(*self._names)
            blocks = [block for result in reversed(results) for block in self._blocks(result)]
        except LoomError as error:
            blocks = [Block(shown(str(error), "$warning"))]
        self.query_one(Details).show(blocks)

    def _blocks(self, result: Comparison) -> Iterator[Block]:
        yield Block(Content.assemble(("you  ", "bold $accent"), line(result.question, "bold")))
        most = max(result.a.tokens, result.b.tokens, 1)
        for sign, trace in (("−", result.a), ("+", result.b)):
            bar = token_bar(trace, max(10, (self.app.size.width - 24) * trace.tokens // most), alone=True)
            yield Block(Content.assemble(f"{sign} {trace.tokens:>6,} tokens ", bar))
            yield Block(line(", ".join(f"{slot.name} {slot.tokens:,}" for slot in trace.slots), "dim"))
            yield from (Block(shown(f"! {warning}", "$warning")) for warning in trace.warnings)
        for text in result.diff[2:_LINES] or ["The prompts are the same."]:
            yield Block(shown(text, _STYLES.get(text[:1], ""), 2000), indent=1)
        yield Block(Content(" "))
