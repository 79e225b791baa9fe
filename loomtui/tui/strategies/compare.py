"""How two strategies' prompts differ on past turns."""

from collections.abc import Iterator

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content

from loomtui.chat.rehearsal import Comparison
from loomtui.domain.errors import LoomError
from loomtui.domain.text import count
from loomtui.loom import Loom
from loomtui.tui.chat.inspector import token_bar
from loomtui.tui.widgets.details import Block, Details
from loomtui.tui.widgets.page import Page
from loomtui.tui.widgets.text import line, shown
from loomtui.tui.widgets.work import attempt

_STYLES = {"+": "$success", "-": "$error", "@": "dim"}
_LINES = 400  # of one turn's difference


class CompareScreen(Page):
    BINDINGS = [
        Binding("a", "answers", "Answers", tooltip="Call the models, and show both answers", id="compare.answers"),
        Binding("m", "mail", "Mail", tooltip="Compare their triage of last month's mail", id="compare.mail"),
    ]

    def __init__(self, loom: Loom, a: str, b: str) -> None:
        super().__init__(loom)
        self._names, self.title = (a, b), f"− {a}   + {b}"

    def compose_body(self) -> ComposeResult:
        yield Details()

    def on_mount(self) -> None:
        self.query_one(Details).show([Block(Content.styled("Replaying the last turns. No model is called…", "dim"))])
        attempt(self, self._compare(), only="compare")

    def action_answers(self) -> None:
        self.query_one(Details).show([Block(Content.styled("Asking the models…", "dim"))])
        attempt(self, self._compare(answers=True), only="compare")

    def action_mail(self) -> None:
        attempt(self, self._compare_mail(), only="compare")

    async def _compare_mail(self) -> None:
        """A strategy that does not triage leaves the verdicts to the reader."""
        listings = [await self.loom.strategies.get(name) for name in self._names]
        ruling = ["triage" in listing.usable().description.hooks for listing in listings]
        names = [name if rules else "reader" for name, rules in zip(self._names, ruling, strict=True)]
        mails, printed = await self.loom.compare_triage(*names)
        differing = [mail for mail in mails if mail.differs]
        blocks = [Block(line(f"They differ on {len(differing)} of {count(len(mails), 'mail')}.", "bold"))]
        blocks += [Block(line(text, "dim")) for text in printed[:5]]
        for mail in differing[:_LINES]:
            blocks.append(Block(line(f"{mail.author}: {mail.subject}")))
            blocks.append(Block(line(f"− {mail.a.outcome}: {mail.a.why}", "$error"), indent=1))
            blocks.append(Block(line(f"+ {mail.b.outcome}: {mail.b.why}", "$success"), indent=1))
        self.query_one(Details).show(blocks)

    async def _compare(self, *, answers: bool = False) -> None:
        try:
            results = await self.loom.chat.compare(*self._names, answers=answers)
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
        for sign, answer in zip("−+", result.answers or (), strict=False):
            yield Block(shown(f"{sign} {answer}", "", 4000))
        for text in result.diff[2:_LINES] or ["The prompts are the same."]:
            yield Block(shown(text, _STYLES.get(text[:1], ""), 2000), indent=1)
        yield Block(Content(" "))
