"""A strategy's options as a form."""

from typing import Any

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, VerticalScroll
from textual.widgets import Input, Static

from loomtui.domain.errors import BadInput
from loomtui.domain.text import inert
from loomtui.sandbox.versions import Version
from loomtui.tui.widgets.dialogs import Dialog
from loomtui.tui.widgets.text import line, shown


class _Pick(Static, can_focus=True):
    """A switch or a choice."""

    DEFAULT_CSS = "_Pick:focus { background: $row-cursor; text-style: bold; }"
    BINDINGS = [
        Binding("space,right", "step(1)", "Change", id="options.next_value"),
        Binding("left", "step(-1)", "Previous value", show=False, id="options.previous_value"),
    ]

    def __init__(self, values: tuple[str, ...], value: str) -> None:
        super().__init__(line(f"‹ {value} ›"))
        self._values, self.value = values, value

    def action_step(self, step: int) -> None:
        self.value = self._values[(self._values.index(self.value) + step) % len(self._values)]
        self.update(line(f"‹ {self.value} ›"))

    def on_click(self) -> None:
        self.action_step(1)


class OptionsForm(Dialog[dict[str, Any]]):
    DEFAULT_CSS = """
    OptionsForm VerticalScroll { height: auto; max-height: 16; }
    OptionsForm .name { width: 16; text-style: bold; }
    OptionsForm .help { padding-left: 16; }
    OptionsForm Input, OptionsForm _Pick { width: 1fr; }
    """
    BINDINGS = [
        Binding("enter", "save", "Save", priority=True, id="options.save"),
        Binding("down", "app.focus_next", "Next option", priority=True, id="options.down"),
        Binding("up", "app.focus_previous", "Previous option", show=False, priority=True, id="options.up"),
    ]

    def __init__(self, version: Version, saved: dict[str, Any]) -> None:
        super().__init__(f"Options of {version.name}, in this conversation")
        self._version = version
        self._fields: dict[str, Input | _Pick] = {}
        for name, value in version.values(saved).items():
            if isinstance(value, bool):
                self._fields[name] = _Pick(("on", "off"), "on" if value else "off")
            elif value in (choices := version.description.options[name].choices):
                self._fields[name] = _Pick(choices, str(value))
            else:
                self._fields[name] = Input(inert(str(value)), compact=True)

    def compose_body(self) -> ComposeResult:
        with VerticalScroll(can_focus=False):
            for name, option in self._version.description.options.items():
                yield HorizontalGroup(Static(line(name), classes="name"), self._fields[name])
                limits = f" ({option.expects})" if option.kind == "number" else ""
                yield Static(shown(f"{option.help}{limits}".strip(), "dim", 300), classes="help")

    def action_save(self) -> None:
        try:
            self.dismiss(self._version.parse({name: field.value for name, field in self._fields.items()}))
        except BadInput as error:
            self.complain(str(error))
