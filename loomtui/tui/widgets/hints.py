"""The bottom line: the keys that matter where the focus is."""

from textual.binding import ActiveBinding
from textual.content import Content
from textual.screen import Screen
from textual.widget import Widget

from loomtui.tui.internals import bindings_of
from loomtui.tui.widgets.keys import key_name

# These keep their place at the right edge. The palette yields its own to any other hint.
_ALWAYS = ("app.today", "app.next_pane", "app.help", "app.palette")
_FIRST = {"enter": 0, "escape": 1}


class Hints(Widget):
    """Unlike Textual's footer it is one widget, so a change of focus mounts nothing, and no hint is cut in half."""

    DEFAULT_CSS = "Hints { height: 1; padding: 0 1; }"

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, self._bindings_changed)

    def _bindings_changed(self, screen: Screen[object]) -> None:
        self.refresh()

    def render(self) -> Content:
        hints: dict[str, Content] = {}
        focused = self.screen.focused  # Where it takes text, a sign such as + is typed and does nothing else.
        for key, active in _in_order(self.screen.active_bindings):
            binding = active.binding
            name = binding.id or binding.action
            if active.enabled and (binding.show or name in _ALWAYS) and name not in hints:
                shown = binding.key_display or key_name(self.app, key)
                label = _uncapitalised(binding.description)
                if not (len(shown) == 1 and shown.isascii() and focused and focused.check_consume_key(key, shown)):
                    hints[name] = Content.assemble((shown, "bold $primary"), " ", label, "  ")
        if sum(hint.cell_length for hint in hints.values()) > self.size.width:
            hints.pop("app.palette", None)
        right = Content("").join([hints.pop(name) for name in _ALWAYS if name in hints]).rstrip()
        left, room = Content(""), self.size.width - right.cell_length
        for hint in hints.values():
            if left.cell_length + hint.cell_length > room:
                break
            left += hint
        return left.truncate(max(room, 0), pad=True) + right


def _in_order(active: dict[str, ActiveBinding]) -> list[tuple[str, ActiveBinding]]:
    """Enter, Esc, and then as declared. Textual puts a remapped key last, where its hint would find no room."""
    nodes = dict.fromkeys(one.node for one in active.values())
    declared = [(node, binding.action) for node in nodes for binding in bindings_of(node)]
    places = {pair: place for place, pair in enumerate(dict.fromkeys(declared))}
    return sorted(
        active.items(), key=lambda one: (_FIRST.get(one[0], 2), places.get((one[1].node, one[1].binding.action), 0))
    )


def _uncapitalised(label: str) -> str:
    return label if label[1:2].isupper() else label[:1].lower() + label[1:]
