"""Asks for a new connector's settings. It closes only once the connection has worked and is saved."""

from typing import Any

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Input, Label, Static

from loomtui.connectors import kinds, providers
from loomtui.connectors.fields import Field, fields_of, table_from
from loomtui.domain.errors import LoomError
from loomtui.loom import Loom
from loomtui.tui.widgets.dialogs import Dialog
from loomtui.tui.widgets.text import line, shown
from loomtui.tui.widgets.work import attempt


class ConnectorForm(Dialog[tuple[str, str]]):
    """Answers with the connector's name and what its test found."""

    AUTO_FOCUS = ".first Input"
    DEFAULT_CSS = """
    ConnectorForm #fields { height: auto; max-height: 11; }
    ConnectorForm .field { height: 1; }
    ConnectorForm .field Label { width: 18; }
    ConnectorForm .field Input { width: 1fr; }
    ConnectorForm .rare { display: none; }
    ConnectorForm.everything .rare { display: block; }
    ConnectorForm #help { height: auto; min-height: 2; margin-top: 1; }
    """
    BINDINGS = [
        Binding("enter", "save", "Test and save", id="connector_form.save", priority=True),
        Binding("tab,down", "app.focus_next", "Next field", id="connector_form.next", priority=True),
        Binding(
            "shift+tab,up",
            "app.focus_previous",
            "Previous field",
            show=False,
            id="connector_form.previous",
            priority=True,
        ),
        Binding("ctrl+r", "everything", "More settings", id="connector_form.more", priority=True),
    ]

    def __init__(self, loom: Loom, kind: str) -> None:
        super().__init__(f"Add a connector: {kind}")
        self._loom = loom
        self._kind = kind
        self._fields = fields_of(kind)
        self._help = {field.key: f"{field.help}." for field in self._fields}
        self._testing = False

    def compose_body(self) -> ComposeResult:
        taken = self._loom.settings.config.connectors
        free = next(name for n in range(1, 1000) if (name := f"{self._kind}{n if n > 1 else ''}") not in taken)
        with VerticalScroll(id="fields", can_focus=False):
            self._help["-name"] = "What to call this connector."
            yield _row("name", Input(free, name="-name", compact=True))
            yield from (self._field(field) for field in self._fields if field.example is not None)
            if label := kinds.load(self._kind).secret_label:
                self._help["-secret"] = f"{label}. It is kept in the keyring or the encrypted store, not in the config."
                yield _row("secret", Input(placeholder=label.lower(), name="-secret", password=True, compact=True))
            yield from (self._field(field) for field in self._fields if field.example is None)
        yield Static(id="help")

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        name = event.widget.name or ""
        advice = self._provider_advice() if name == "-secret" else ""
        self.query_one("#help", Static).update(shown(advice) if advice else shown(self._help.get(name, ""), "dim"))

    def _provider_advice(self) -> str:
        try:
            return providers.advice_for(self._table())
        except LoomError as error:
            return str(error)

    def _table(self) -> dict[str, Any]:
        typed = {box.name: box.value for box in self.query(Input) if box.name and not box.name.startswith("-")}
        return table_from(self._kind, typed, self._loom.settings.config.me.addresses)

    def action_everything(self) -> None:
        self.toggle_class("everything")

    def action_save(self) -> None:
        if not self._testing:
            self._testing = True
            attempt(self, self._save())

    def _field(self, field: Field) -> Horizontal:
        role = "first" if field is self._fields[0] else "rare" if field.example is None else ""
        return _row(field.key, Input(placeholder=field.example or field.default, name=field.key, compact=True), role)

    async def _save(self) -> None:
        typed = {box.name or "": box.value for box in self.query(Input)}
        name, secret = typed["-name"].strip(), typed.get("-secret")
        self.query_one("#problem").display = False
        self.query_one("#help", Static).update(line("Testing the connection…", "$accent"))
        try:
            found = await self._loom.connectors.add(name, self._table(), secret, channel="app")
        except LoomError as error:
            self.query_one("#help", Static).update(line("Nothing was saved."))
            self.complain(str(error))
        else:
            self.dismiss((name, found))
        finally:
            self._testing = False


def _row(label: str, box: Input, role: str = "") -> Horizontal:
    return Horizontal(Label(line(label, "dim")), box, classes=f"field {role}")
