"""The Textual app: themes, keys, the loop in the background, and leaving cleanly."""

import asyncio
from collections.abc import Awaitable, Sequence
from contextlib import suppress
from typing import Any

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.filter import LineFilter, Monochrome, NoColor
from textual.notifications import SeverityLevel
from textual.screen import Screen
from textual.widgets import Static

from loomtui.domain.errors import LoomError
from loomtui.domain.ids import IdKind
from loomtui.domain.progress import Progress
from loomtui.domain.text import inert, one_line
from loomtui.loom import Loom
from loomtui.tui.internals import BaseApp
from loomtui.tui.keymap import keymap_of, mistakes_in
from loomtui.tui.main_screen import MainScreen
from loomtui.tui.status import WorkLine
from loomtui.tui.themes import THEMES, VARIABLES
from loomtui.tui.typing_ahead import KeyQueue
from loomtui.tui.widgets.messages import FilesRequested, ItemRequested, MailRequested, ThreadRequested
from loomtui.tui.widgets.text import shown
from loomtui.tui.widgets.work import Progressed, attempt, follow

_FIRST_STEP = "[b]tab[/] then [b]a[/] sends a reply · "
_TOUR = "[$warning]Try:[/] {}[b]esc j ⏎[/] opens a line · [b]?[/] lists every key"
_NOTICE_SECONDS = 15
_NO_COLOUR = NoColor()
_UNSENT = "Quit before it is sent?"


def _palette() -> Any:
    from loomtui.tui.palette import Actions

    return Actions


class LoomApp(BaseApp):
    TITLE = "loomtui"
    CSS = """
    * { scrollbar-size: 1 1; scrollbar-background: $background; scrollbar-color: $pane-border; }
    Input { scrollbar-size: 0 0; }  /* In a one-line field, a scroll bar would take the only line. */
    ToastRack { dock: top; align: right top; margin: 0; overflow-y: hidden; }
    Toast { width: 64; max-width: 62%; padding: 0 1; margin: 0 0 1 0; }
    CommandPalette SearchIcon { display: none; }
    App:nocolor CommandList > .option-list--option-highlighted { text-style: bold underline !important; }
    #notice { padding: 0 1; }
    """
    COMMANDS = {_palette}
    BINDINGS = [
        Binding("question_mark,f1", "help", "Help", show=False, id="app.help"),
        Binding("ctrl+p", "command_palette", "Palette", show=False, priority=True, id="app.palette"),
        Binding("ctrl+q", "quit", "Quit", tooltip="Quit, from anywhere", show=False, priority=True, id="app.quit"),
    ]

    def __init__(self, loom: Loom, *, badge: str | None = None, run_loop: bool = True) -> None:
        """`badge` marks the demo: it stays in the top line, with a short tour below.

        Without `run_loop`, nothing ticks unless asked.
        """
        super().__init__()
        self.loom = loom
        self.animation_level = "none"  # Over SSH, an animation is only a delay.
        self._badge = badge
        self._run_loop = run_loop
        self._checked_keys: dict[str, str] = {}
        self.key_queue = KeyQueue(self, super().on_event)
        for theme in THEMES:
            self.register_theme(theme)
        self._apply_theme()

    def get_line_filters(self) -> Sequence[LineFilter]:
        """Textual's greys turn the terminal's default colours into black on black."""
        return [_NO_COLOUR if isinstance(one, Monochrome) else one for one in super().get_line_filters()]

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return VARIABLES

    def get_default_screen(self) -> Screen[None]:
        self.main = MainScreen(self.loom, self._badge)
        return self.main

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self.key_queue.hold(event)
            self.loom.memory.giving_way.key_pressed()
        else:
            await super().on_event(event)

    def on_mount(self) -> None:
        self.run_worker(self.key_queue.release())
        self.loom.store.on_notice = self.notify
        self.on_settings_changed()
        if self.loom.settings.first_run:
            self.main.action_place("setup")
        elif self.loom.store.created:
            self.call_after_refresh(self._tell_of_the_key)
        self.call_after_refresh(self._start_background)

    def _tell_of_the_key(self) -> None:
        """Below the panes, since a toast would hide the first cards."""
        notice = Static(shown(self.loom.store.key.whereabouts(self.loom.settings.paths), "dim"), id="notice")
        for below in self.main.query(WorkLine):  # There is none if the app is already closing.
            self.main.mount(notice, before=below)
            self.set_timer(_NOTICE_SECONDS, notice.remove)

    def _start_background(self) -> None:
        if self._badge:
            below = self.main.query_one(WorkLine)
            below.advise(Content.from_markup(_TOUR.format("")))
            follow(below, self.loom, lambda: self._advise(below))
        attempt(self.main, self._serve(), only="loop")

    async def _advise(self, below: WorkLine) -> None:
        """The tour's first step holds only while the sample's reply is the first card."""
        ready = any(card.draft and card.drafter not in (None, "user") for card in (await self.loom.cards.list())[:1])
        below.advise(Content.from_markup(_TOUR.format(_FIRST_STEP if ready else "")))

    async def _serve(self) -> None:
        await self.main.chat.ready.wait()  # Loading litellm or NumPy any sooner delays the panes and the first key.
        self.loom.models.warm()
        if self._run_loop:
            await self.loom.memory.recall.warm()
            await self.loom.loop.serve(self._show_loop_progress)

    def _show_loop_progress(self, progress: Progress) -> None:
        self.post_message(Progressed("loop", progress))

    def on_settings_changed(self) -> None:
        config = self.loom.settings.config
        self.set_keymap(keymap_of(config.keys))
        if config.keys != self._checked_keys:
            self._checked_keys = config.keys
            attempt(self.main, self._check_keys(config.keys), only="keys")
        self._apply_theme()
        if config.app.theme not in self.available_themes:
            self.notify(f"There is no theme called {config.app.theme}. Pick one in the settings.", severity="warning")

    async def _check_keys(self, keys: dict[str, str]) -> None:
        await self.main.chat.ready.wait()
        if mistakes := await asyncio.to_thread(mistakes_in, keys):
            self.notify("\n".join(mistakes), title="[keys] in config.toml", severity="warning", timeout=20)

    def _apply_theme(self) -> None:
        name = self.loom.settings.config.app.theme
        # Fixed colours come out wrong, or not at all, where there are only the terminal's sixteen.
        if self.no_color or self.console.color_system == "standard":
            name = "terminal-light" if "light" in name else "terminal"
        self.theme = name if name in self.available_themes else THEMES[0].name

    def notify(
        self,
        message: str,
        *,
        title: str = "",
        severity: SeverityLevel = "information",
        timeout: float | None = None,
        markup: bool = False,
    ) -> None:
        """Never markup, since most messages carry outside text."""
        super().notify(inert(message, 1000), title=inert(title, 100), severity=severity, timeout=timeout, markup=False)

    def on_progressed(self, message: Progressed) -> None:
        for line in self.main.query(WorkLine):
            line.show(message.work, message.progress, fades=message.work == "loop")

    async def on_item_requested(self, message: ItemRequested) -> None:
        if IdKind.ENTITY.owns(message.id) or IdKind.RECORD.owns(message.id):
            from loomtui.tui.people.pages import own_page

            if await self._open(own_page(self.loom, message.id)):
                return
        while self.screen is not self.main:
            await self.screen.dismiss()
        self.main.show_item(message.id, edit=message.edit)

    async def on_mail_requested(self, message: MailRequested) -> None:
        from loomtui.tui.mail.compose import compose_screen

        await self._open(compose_screen(self.loom, message))

    async def on_thread_requested(self, message: ThreadRequested) -> None:
        from loomtui.tui.mail.thread import thread_screen

        await self._open(thread_screen(self.loom, message.id))

    async def _open(self, reading: Awaitable[Screen[None] | None]) -> bool:
        """Keys wait while a page is read, so that what is typed for it cannot rule on a card. False if none."""
        try:
            page = await reading
        except LoomError as error:
            self.notify(str(error), severity="error")
            return True
        if page:
            self.push_screen(page)
        return page is not None

    def on_files_requested(self, message: FilesRequested) -> None:
        self.main.add_files(message.typed)

    async def action_quit(self) -> None:
        attempt(self.main, self._quit(), only="quit")

    async def _quit(self) -> None:
        from loomtui.tui.widgets.dialogs import Confirm

        # A second press leaves at once, and so does a store that cannot be read.
        with suppress(LoomError):
            if self.screen.title != _UNSENT and (pending := await self.loom.cards.pending()):
                listed = "\n".join(one_line(card.title, 64) for card in pending[:8])
                note = f"Approved, but not done yet:\n{listed}\n\nIf you quit now, that happens at the next tick."
                if not await self.push_screen_wait(Confirm(_UNSENT, note)):
                    return
        self.exit()

    def action_help(self) -> None:
        from loomtui.tui.help import HelpScreen

        if not isinstance(self.screen, HelpScreen):
            self.push_screen(HelpScreen(self.loom, self.screen))
