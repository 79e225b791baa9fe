"""The questions that triage asks: which one, until when, and why not."""

from collections.abc import Sequence
from datetime import datetime, time

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Input, Static

from loomtui.domain.cards import Card, Evidence
from loomtui.domain.errors import BadInput
from loomtui.domain.times import moment, parse_time
from loomtui.tui.widgets.dialogs import Choose, Dialog
from loomtui.tui.widgets.rows import RowList
from loomtui.tui.widgets.text import line, shown

_PRESETS = ("tomorrow", "in 1 hour", "in 3 hours", "in 3 days", "next monday", "in 2 weeks")
_JUST_SKIP = "skip"


class _Picker(Dialog[tuple[str, str]]):
    """A line to type on, over a list that the arrow keys move in. It answers with both."""

    BINDINGS = [
        Binding("enter", "answer", "OK", id="dialog.ok", priority=True),
        Binding("down,tab", "move(1)", "Pick", key_display="↑↓", id="dialog.next", priority=True),
        Binding("up,shift+tab", "move(-1)", "Previous", show=False, id="dialog.previous", priority=True),
    ]

    def __init__(self, title: str, placeholder: str, rows: Sequence[str]) -> None:
        super().__init__(title)
        self.input = Input(placeholder=placeholder, compact=True)
        self.list = RowList(self.draw, opens=False)
        self.list.can_focus = False
        self._rows = rows

    def compose_body(self) -> ComposeResult:
        yield self.input
        yield Static(id="reading")
        yield self.list

    def on_mount(self) -> None:
        self.list.set_rows(self._rows)

    def draw(self, key: str, width: int) -> Content:
        raise NotImplementedError

    def action_move(self, step: int) -> None:
        self.list.action_move(step)

    def action_answer(self) -> None:
        self.dismiss((self.input.value.strip(), self.list.current or ""))


def which_choice(card: Card) -> Choose:
    """Answers with the number of a choice. Each is shown with what it will do, so picking it is the user's word."""
    labels = {str(number): choice.label for number, choice in enumerate(card.choices, 1)}
    effects = [f"{number}  will {card.wording(int(number)).will}" for number in labels]
    return Choose(
        "Which?", labels, Content.assemble(shown(card.title, "bold", 300), "\n", shown("\n".join(effects), "dim"))
    )


def snooze_time(typed: str, now: datetime) -> datetime:
    when = parse_time(typed, now, default=time(9))
    if when <= now:
        raise BadInput("That is already past.")
    return when


class Later(_Picker):
    def __init__(self, what: str, now: datetime) -> None:
        super().__init__(f"Later: {what}", "Pick one, or type a time such as fri 9am", _PRESETS)
        self._now = now

    def _reading(self, typed: str) -> str:
        when = snooze_time(typed, self._now)
        return f"{when:%a} {moment(when, self._now)}"

    def draw(self, key: str, width: int) -> Content:
        return line(key, width=16) + line(self._reading(key), "dim")

    def on_input_changed(self, event: Input.Changed) -> None:
        try:
            reading = f"→ {self._reading(event.value)}"
        except BadInput:
            reading = ""
        self.query_one("#reading", Static).update(line(reading, "$success"))
        self.list.display = not event.value.strip()

    def action_answer(self) -> None:
        try:
            snooze_time(self.input.value.strip() or self.list.current or "", self._now)
        except BadInput as error:
            self.complain(str(error))
        else:
            super().action_answer()


class Reason(_Picker):
    """Its list offers each claim in the card's evidence for correction."""

    def __init__(self, what: str, claims: Sequence[Evidence]) -> None:
        self._claims = {claim.id: claim for claim in claims}
        super().__init__(f"Skip: {what}", "Why not? Or what is true instead?", [_JUST_SKIP, *self._claims])

    def draw(self, key: str, width: int) -> Content:
        if key == _JUST_SKIP:
            return Content("Keep this as the reason")
        return Content.assemble("Make it replace ", line(self._claims[key].text, "dim"))

    def action_answer(self) -> None:
        self.dismiss((self.input.value.strip(), self.list.current if self.list.current in self._claims else ""))
