"""Asks who the user is and which model to use, tests the model, and writes the config."""

import os
from contextlib import suppress
from typing import Any
from zoneinfo import available_timezones

import msgspec
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.suggester import SuggestFromList
from textual.widget import Widget
from textual.widgets import Input, Label, OptionList, Static

from loomtui.domain.errors import BadInput, LoomError
from loomtui.loom import Loom
from loomtui.models.errors import ModelError
from loomtui.models.offers import Offer, offers, served_models
from loomtui.settings.sections.models import ModelConfig
from loomtui.settings.sections.personal import MeConfig
from loomtui.tui.widgets.page import Page
from loomtui.tui.widgets.text import line, shown
from loomtui.tui.widgets.work import attempt

_READING_SECONDS = 30
_PLACEHOLDERS = {"other": "provider/model, such as anthropic/claude-haiku-4-5"}


class SetupScreen(Page):
    DEFAULT_CSS = """
    SetupScreen VerticalScroll { max-width: 100; }
    SetupScreen .field { height: 1; }
    SetupScreen .field Label { width: 16; }
    SetupScreen .field:focus-within Label { color: $primary; text-style: bold; }
    SetupScreen .field Input { width: 1fr; }
    SetupScreen .heading { margin-top: 1; text-style: bold; }
    SetupScreen OptionList { height: auto; max-height: 6; background: $background; text-wrap: nowrap; }
    SetupScreen #status { margin-top: 1; }
    """
    # With priority, keys that arrive in a burst over SSH act in the order typed.
    BINDINGS = [
        Binding("enter", "next", "Next", id="setup.next", priority=True),
        Binding("ctrl+s", "save", "Test and save", id="setup.save"),
        Binding("escape", "close", "Not now", id="setup.skip"),
        Binding("down", "move(1)", "Next field or model", show=False, id="setup.down", priority=True),
        Binding("up", "move(-1)", "Previous field or model", show=False, id="setup.up", priority=True),
    ]

    def __init__(self, loom: Loom) -> None:
        super().__init__(loom)
        self._first_run = loom.settings.first_run
        self._offers = offers(loom.settings.config.model)
        self._offer = self._offers[0]
        self._failed: tuple[ModelConfig, str] | None = None
        self.title = "Welcome to loomtui" if self._first_run else "You and your model"
        self.AUTO_FOCUS = "#name" if self._first_run else "OptionList"  # type: ignore[misc]

    def compose_body(self) -> ComposeResult:
        settings = self.loom.settings
        me, zone = settings.config.me, getattr(settings.clock.zone, "key", "")
        with VerticalScroll(can_focus=False):
            yield Static("Your name and address tell loomtui which messages are yours, or for you.")
            yield _field("Name", "name", me.name, "as it appears in your chats")
            yield _field("Mail addresses", "addresses", ", ".join(me.addresses), "sam@example.com, sam@example.org")
            yield _field(
                "Time zone", "zone", me.timezone or "", f"{zone} (this machine's)" if zone else "Europe/Berlin"
            )
            yield Static("Model", classes="heading")
            yield OptionList(*(line(offer.label) for offer in self._offers), compact=True)
            yield _field("Address", "address", "", "http://localhost:8080/v1")
            yield _field("API key", "key", "", "", password=True)
            yield _field("Model name", "model", "", "")
            yield Static(id="status")
        yield Static(shown(self.loom.store.key.whereabouts(settings.paths), "dim"))

    def on_mount(self) -> None:
        self._show_fields(self._offer)

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        if (offer := self._offers[event.option_list.highlighted or 0]) is not self._offer:
            self._show_fields(offer)

    def _show_fields(self, offer: Offer) -> None:
        self._offer = offer
        for index, each in enumerate(self._offers):
            label = line(f"{'●' if each is offer else '○'} {each.label}")
            self.query_one(OptionList).replace_option_prompt_at_index(index, label)
        for work in ("setup", "suggest"):
            self.workers.cancel_group(self, work)
        shows = {"address": offer.has_address, "key": offer.takes_key, "model": offer.kind not in ("none", "current")}
        for id, visible in shows.items():
            self.query_one(f"#{id}-field").display = visible
        self._input("address").value, self._input("model").value = offer.address, offer.model
        self._input("key").value = ""  # A key typed for one place must not go to another.
        self._input("key").placeholder = "if the server needs one" if offer.has_address else "never put in the config"
        self._input("model").placeholder = _PLACEHOLDERS.get(offer.kind, "")
        self._say("")

    def on_descendant_focus(self) -> None:
        zone = self._input("zone")
        if self.focused is zone and zone.suggester is None:
            zone.suggester = SuggestFromList(sorted(available_timezones()), case_sensitive=False)
        if self.focused is self._input("model") and self._offer.has_address and self._typed("address"):
            attempt(self, self._suggest_models(), only="suggest")

    def action_move(self, step: int) -> None:
        choices, index = self.query_one(OptionList), self._offers.index(self._offer) + step
        if self.focused is choices and 0 <= index < len(self._offers):
            choices.highlighted = index
            self._show_fields(self._offers[index])
        else:
            self._step(step)

    def action_next(self) -> None:
        """Enter moves on, and in the last field saves."""
        if self.focused is self._stops()[-1]:
            self.action_save()
        else:
            self._step(1)

    def action_save(self) -> None:
        # Behind the keys that the focused field has yet to take in.
        (self.focused or self).call_later(self._start_saving)

    def _start_saving(self) -> None:
        self.workers.cancel_group(self, "suggest")
        attempt(self, self._save(), only="setup")

    def action_close(self) -> None:
        """Skipping keeps what was typed about the user, and the screen does not come back by itself."""
        if self._first_run:
            try:
                me = self._me()
            except BadInput:
                me = {"me.name": self._typed("name")}
            try:
                self.loom.settings.update(me)
            except LoomError as error:
                self.notify(str(error), severity="error")
        self.dismiss()

    async def _suggest_models(self) -> None:
        try:
            names = list(await self._served())
        except ModelError as error:
            self._say(str(error), "$warning")
            return
        model = self._input("model")
        model.suggester = SuggestFromList(names)
        if names and not model.value:
            model.value = names[0]
            model.select_all()
        self._say(f"It serves {', '.join(names[:8])}." if names else "It has no model yet.")

    async def _served(self) -> dict[str, int | None]:
        return await served_models(self._offer, self._typed("address"), self._typed("key"))

    async def _save(self) -> None:
        try:
            changes = self._me()
            if self._offer.kind == "none":
                changes["model"] = None
            elif self._offer.kind != "current":
                changes["model"] = await self._tested_model()
            self.loom.settings.update(changes)
        except LoomError as error:
            self._say(str(error), "$error")
        else:
            self.dismiss()

    async def _tested_model(self) -> dict[str, Any]:
        """Its table for the config. A model that failed its test is taken if it is saved again unchanged."""
        key, models = self._typed("key"), self.loom.models
        config = self._offer.config(self._typed("model"), self._typed("address"), keyed=bool(key))
        if self._failed != (config, key):
            self._say(f"Testing {config.name}. A reply, a tool call and a structured answer take some seconds…")
            try:
                trial = await models.test(config, key or None)
            except ModelError as error:
                self._failed = config, key
                raise ModelError(f"{error}\nChange something, or save again to keep it as it is.") from None
            if trial.problems:
                self.notify(str(trial), severity="warning", timeout=_READING_SECONDS)
            else:
                self.notify(str(trial))
        if key:
            name = await models.key_name(config)
            place = await self.loom.secrets.set(name, key)
            overridden = f" {name} in the environment still comes first." if os.getenv(name) else ""
            self.notify(f"The API key is in the {'encrypted store' if place == 'store' else place}.{overridden}")
        fields: dict[str, Any] = {"name": config.name, "api_base": config.api_base, "key_name": config.key_name}
        with suppress(ModelError):
            if self._offer.has_address:
                fields["context_window"] = (await self._served()).get(self._typed("model"))
        return {name: value for name, value in fields.items() if value}

    def _me(self) -> dict[str, Any]:
        addresses = self._typed("addresses").replace(",", " ").split()
        if odd := next((address for address in addresses if "@" not in address.strip("@")), None):
            raise BadInput(f"{odd} is not a mail address.")
        zone = self._typed("zone")
        zone = next((name for name in available_timezones() if name.lower() == zone.lower()), zone) if zone else ""
        try:
            msgspec.convert({"timezone": zone}, MeConfig)
        except msgspec.ValidationError:
            raise BadInput(f"{zone} is not a time zone. Use a name such as Europe/Berlin.") from None
        return {"me.name": self._typed("name"), "me.addresses": addresses, "me.timezone": zone or None}

    def _stops(self) -> list[Widget]:
        """The fields in order. Unlike the focus chain, this is right before the next layout."""
        return [field for field in self.query("Input, OptionList") if field.parent and field.parent.display]

    def _step(self, step: int) -> None:
        stops = self._stops()
        at = stops.index(self.focused) + step if self.focused in stops else 0
        self.set_focus(stops[min(max(at, 0), len(stops) - 1)])

    def _input(self, id: str) -> Input:
        return self.query_one(f"#{id}", Input)

    def _typed(self, id: str) -> str:
        return self._input(id).value.strip()

    def _say(self, text: str, style: str = "") -> None:
        status = self.query_one("#status", Static)
        status.update(shown(text, style))
        if text:
            self.call_after_refresh(status.scroll_visible)


def _field(label: str, id: str, value: str, placeholder: str, *, password: bool = False) -> Horizontal:
    entry = Input(value, placeholder, id=id, password=password, compact=True)
    return Horizontal(Label(label), entry, id=f"{id}-field", classes="field")
