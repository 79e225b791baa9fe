"""Every strategy, with what it does and whether it loads."""

from collections.abc import Iterator

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Static

from loomtui.domain.times import moment
from loomtui.loom import Loom
from loomtui.sandbox.strategies import Listing
from loomtui.tui.strategies.compare import CompareScreen
from loomtui.tui.strategies.editor import EditorScreen
from loomtui.tui.widgets.details import Block, Details
from loomtui.tui.widgets.dialogs import Ask, Choose, Confirm
from loomtui.tui.widgets.editor import edit_file
from loomtui.tui.widgets.page import Page
from loomtui.tui.widgets.rows import RowList
from loomtui.tui.widgets.text import line, shown
from loomtui.tui.widgets.work import FOLLOWING, attempt


class StrategiesScreen(Page):
    TITLE = "Strategies"
    DEFAULT_CSS = """
    StrategiesScreen RowList { height: auto; max-height: 40%; }
    StrategiesScreen Details { border-top: solid $pane-border; }
    """
    BINDINGS = [
        Binding("n", "do('new')", "New", tooltip="Write a new strategy", id="strategies.new"),
        Binding("u", "do('use')", "Use", tooltip="Use it in the open conversation", id="strategies.use"),
        Binding("d", "do('default')", "Default", tooltip="Make it the default", id="strategies.default"),
        Binding("t", "do('ticks')", "Ticks", tooltip="Run it on ticks, or stop that", id="strategies.ticks"),
        Binding("c", "do('compare')", "Compare", tooltip="Compare it with another", id="strategies.compare"),
        Binding("x", "do('remove')", "Remove", tooltip="Remove it, or your edit of it", id="strategies.remove"),
        Binding("ctrl+o", "do('outside')", "$EDITOR", tooltip="Edit it in $EDITOR", id="strategies.outside"),
        Binding("e", "do('edit')", "Edit it here", show=False, id="strategies.edit"),
    ]

    def __init__(self, loom: Loom) -> None:
        super().__init__(loom)
        self._listings: dict[str, Listing] = {}
        self._rows, self._details, self._level = RowList(self._draw, verb="Edit"), Details(), Static()

    def compose_body(self) -> ComposeResult:
        yield from (self._rows, self._details, self._level)

    def on_mount(self) -> None:
        self._rows.set_rows([], empty=Content.styled("Loading…", "dim"))
        attempt(self, self._watch(), only=FOLLOWING)

    async def _watch(self) -> None:
        await self._reload(self.loom.settings.config.chat.strategy)
        level = await self.loom.strategies.level()
        self._level.update(shown(f"Sandbox: {level}", "dim" if level.name == "full" else "$warning"))
        async for _ in self.loom.strategies.files.changes():
            await self._reload()

    async def _reload(self, at: str | None = None) -> None:
        self._listings = {listing.name: listing for listing in await self.loom.strategies.all()}
        self._rows.set_rows(list(self._listings), at=at)
        self.on_row_list_moved()

    def _draw(self, name: str, width: int) -> Content:
        listing, default = self._listings[name], name == self.loom.settings.config.chat.strategy
        ticking = self.loom.settings.config.loop.strategies
        role = f"tick {ticking.index(name) + 1}" if name in ticking else "bundled" if listing.bundled else "yours"
        owner = line("default" if default else role, "dim", 9)
        summary = listing.live.description.summary if listing.live else ""
        said = (
            line(f"✗ line {listing.error.line}: {listing.error.problem}", "$error") if listing.error else line(summary)
        )
        return Content.assemble(line(name, width=17), owner, said)

    def on_row_list_moved(self) -> None:
        if self._rows.current:
            self._details.show(list(_described(self._listings[self._rows.current])))

    def on_row_list_opened(self) -> None:
        self.action_do("edit")

    def action_do(self, what: str) -> None:
        if self._rows.current:
            attempt(self, getattr(self, f"_{what}")(self._rows.current))

    async def _edit(self, name: str) -> None:
        await self.app.push_screen_wait(EditorScreen(self.loom, name))
        await self._reload(name)

    async def _outside(self, name: str) -> None:
        edit_file(self.app, self.loom.strategies.files.editable(name))
        await self._reload()

    async def _new(self, _: str) -> None:
        question = Ask("Name the new strategy", placeholder="focused", check=self.loom.strategies.files.create)
        if name := await self.app.push_screen_wait(question):
            await self._edit(name)

    async def _use(self, name: str) -> None:
        await self.loom.chat.set_strategy((await self.loom.chat.current()).id, name)
        self.notify(f"The open conversation now uses {name}.")

    async def _default(self, name: str) -> None:
        self.loom.settings.update({"chat.strategy": name})
        await self._reload()

    async def _ticks(self, name: str) -> None:
        before = self.loom.settings.config.loop.strategies
        after = [other for other in before if other != name] if name in before else [*before, name]
        self.loom.settings.update({"loop.strategies": after or None})
        await self._reload()

    async def _remove(self, name: str) -> None:
        note = "Your file is set aside. A bundled strategy of that name comes back."
        if not self._listings[name].bundled and not await self.app.push_screen_wait(Confirm(f"Remove {name}?", note)):
            return
        self.notify(f"The file is now {self.loom.strategies.remove(name)}")
        await self._reload()

    async def _compare(self, name: str) -> None:
        earlier = self.loom.strategies.versions(name)[1:6]
        now = self.loom.settings.clock.now()
        choices = {str(version): f"{name} as it was on {moment(version.loaded, now)}" for version in earlier}
        choices |= {other: other for other in self._listings if other != name}
        if other := await self.app.push_screen_wait(Choose(f"Compare {name} with", choices)):
            await self.app.push_screen(CompareScreen(self.loom, other, name))


def _described(listing: Listing) -> Iterator[Block]:
    if listing.live and listing.live.description.summary:
        yield Block(line(listing.live.description.summary), "Does")
    yield Block(shown(str(listing.path)), "File")
    if listing.error:
        yield Block(shown(f"Line {listing.error.line}: {listing.error.problem}", "$error"), "Broken")
    if live := listing.live:
        yield Block(line(live.id + ", the last that loaded" * bool(listing.error)), "Version")
        described = live.description
        commands = [f"/{command}" for command in described.commands]
        for label, names in (("Hooks", described.hooks), ("Tools", described.tools), ("Commands", commands)):
            if names:
                yield Block(line(", ".join(names)), label)
        for index, (name, option) in enumerate(live.description.options.items()):
            text = Content.assemble(line(f"{name} = {option.default!r}"), "  ", line(option.help, "dim"))
            yield Block(text, " " if index else "Options")
