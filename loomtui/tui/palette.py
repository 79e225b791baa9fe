"""The command palette: every binding on the screen, by name, with its key, and every setting."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.content import Content
from textual.dom import DOMNode
from textual.screen import Screen

from loomtui.tui.main_screen import MainScreen
from loomtui.tui.settings.rows import SETTINGS
from loomtui.tui.settings.screen import SettingsScreen
from loomtui.tui.widgets.keys import Shortcut, shortcuts
from loomtui.tui.widgets.pane import Pane

# Moving a cursor through the palette would help nobody.
MOVEMENT = ("list.", "details.")


def on_screen(screen: Screen[Any]) -> Iterator[Shortcut]:
    """Those nearest the focus come first."""
    near: list[DOMNode] = screen.focused.ancestors_with_self if screen.focused else [screen, screen.app]
    return shortcuts(screen.app, [*near, *screen.walk_children()])


def area_of(shortcut: Shortcut) -> str:
    area = shortcut.id.partition(".")[0]
    return {"app": "General", "open": "Open"}.get(area, area.replace("_", " ").capitalize())


class Actions(Provider):
    def _commands(self) -> Iterator[tuple[str, Shortcut]]:
        for shortcut in on_screen(self.screen):
            action = shortcut.binding.action.partition("(")[0]
            if not shortcut.id.startswith((*MOVEMENT, "app.palette")) and shortcut.node.check_action(action, ()):
                yield f"{area_of(shortcut)}: {shortcut.binding.tooltip or shortcut.binding.description}", shortcut

    async def discover(self) -> Hits:
        for name, shortcut in self._commands():
            yield DiscoveryHit(_with_key(Content(name), shortcut), partial(self._run, shortcut), text=name)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for name, shortcut in self._commands():
            if score := matcher.match(name):
                yield Hit(score, _with_key(matcher.highlight(name), shortcut), partial(self._run, shortcut), text=name)
        for key, setting in SETTINGS.items():
            if score := matcher.match(name := f"Setting: {setting.label}"):
                yield Hit(score, matcher.highlight(name), partial(self._change, key), text=name)

    def _change(self, key: str) -> None:
        main = next(screen for screen in self.app.screen_stack if isinstance(screen, MainScreen))
        main.open_page(SettingsScreen(main.loom, change=key))

    async def _run(self, shortcut: Shortcut) -> None:
        for node in shortcut.node.ancestors_with_self:
            if isinstance(node, Pane) and not node.has_focus_within:
                await self.screen.run_action(f"pane({node.id!r})")
        await self.app.run_action(shortcut.binding.action, shortcut.node)


def _with_key(name: Content, shortcut: Shortcut) -> Content:
    return Content.assemble(name, (f"  {shortcut.keys[0]}", "dim"))
