"""Gives a key from `[keys]` to its action, whatever else would have had it."""

from collections.abc import Mapping
from typing import TypeVar

from textual.binding import Binding, BindingsMap
from textual.dom import DOMNode
from textual.keys import key_to_character

from loomtui.tui.internals import BindingChain, ChainingScreen, bindings_of, can_run, keymap_in_force

T = TypeVar("T")


class RemappingScreen(ChainingScreen[T]):
    """Textual remaps each widget by itself, so a list's own `j` would come before the `j` given to its pane."""

    def binding_chain(self) -> BindingChain | None:
        if not (keymap := keymap_in_force(self.app)):
            return None
        nodes = self.focused.ancestors_with_self if self.focused else [self, self.app]
        chain = [(node, _remapped(bindings_of(node), keymap)) for node in nodes]
        assigned = {
            binding.key: can_run(node, binding.action)
            for node, bindings in chain
            for binding in reversed(bindings)
            if binding.id in keymap and (binding.priority or not (self.is_modal and node is self.app))
        }
        field = self.focused if self.focused and self.focused.check_consume_key("a", "a") else None

        def holds(node: DOMNode, binding: Binding) -> bool:
            if field and node is not field and field.check_consume_key(binding.key, key_to_character(binding.key)):
                return False  # It is text there.
            if binding.id in keymap or binding.key not in assigned:
                return True
            return node is field and not assigned[binding.key]  # An editor keeps the keys that its pane cannot use.

        return [(node, BindingsMap(one for one in bindings if holds(node, one))) for node, bindings in chain]


def _remapped(bindings: list[Binding], keymap: Mapping[str, str]) -> list[Binding]:
    moved: dict[tuple[str, str], Binding] = {}
    for binding in bindings:
        for key in keymap.get(binding.id or "", binding.key).split(","):
            moved[key, binding.action] = binding if key == binding.key else binding.with_key(key)
    return list(moved.values())
