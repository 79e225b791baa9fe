"""The bottom line: the keys that matter where the focus is."""

from textual.content import Content
from textual.screen import Screen
from textual.widget import Widget

from loomtui.tui.widgets.keys import key_name

# These keep their place at the right edge. A narrow screen has room for the first two.
_ALWAYS = ("app.next_pane", "app.help", "app.palette")
_ROOMY = 100


class Hints(Widget):
    """Unlike Textual's footer it is one widget, so a change of focus mounts nothing, and no hint is cut in half."""

    DEFAULT_CSS = "Hints { height: 1; padding: 0 1; }"

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, self._bindings_changed)

    def _bindings_changed(self, screen: Screen[object]) -> None:
        self.refresh()

    def render(self) -> Content:
        hints: dict[str, Content] = {}
        for key, active in self.screen.active_bindings.items():
            binding = active.binding
            name = binding.id or binding.action
            if active.enabled and (binding.show or name in _ALWAYS) and name not in hints:
                shown = binding.key_display or key_name(self.app, key)
                label = binding.description[:1].lower() + binding.description[1:]
                hints[name] = Content.assemble((shown, "bold $primary"), " ", label, "  ")
        fixed = [hints.pop(name) for name in _ALWAYS if name in hints]
        right = Content("").join(fixed if self.size.width >= _ROOMY else fixed[:2]).rstrip()
        left, room = Content(""), self.size.width - right.cell_length
        for hint in hints.values():
            if left.cell_length + hint.cell_length > room:
                break
            left += hint
        return left.truncate(max(room, 0), pad=True) + right
