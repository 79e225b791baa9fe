"""Gives a key from `[keys]` to its action, whatever else would have had it."""

from collections.abc import Mapping
from typing import TypeVar

from textual.binding import Binding, BindingsMap
from textual.dom import DOMNode
from textual.keys import key_to_character
from textual.screen import Screen

T = TypeVar("T")


class RemappingScreen(Screen[T]):
    """Textual remaps each widget by itself, so a list's own `j` would come before the `j` given to its pane."""

    @property
    def _binding_chain(self) -> list[tuple[DOMNode, BindingsMap]]:
        if not (keymap := self.app._keymap):
            return super()._binding_chain
        nodes = self.focused.ancestors_with_self if self.focused else [self, self.app]
        chain = [(node, _remapped(node._bindings, keymap)) for node in nodes]
        assigned = {
            binding.key: self.app._check_action_state(binding.action, node)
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


def _remapped(bindings: BindingsMap, keymap: Mapping[str, str]) -> list[Binding]:
    moved: dict[tuple[str, str], Binding] = {}
    for usual, binding in bindings:
        for key in keymap.get(binding.id or "", usual).split(","):
            moved[key, binding.action] = binding if key == usual else binding.with_key(key)
    return list(moved.values())
