"""The bindings that a node has, with the keys that are in force after remapping."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from textual.app import App
from textual.binding import Binding
from textual.dom import DOMNode

from loomtui.tui.internals import bindings_of, keymap_in_force


@dataclass(frozen=True, slots=True)
class Shortcut:
    id: str
    node: DOMNode
    binding: Binding
    keys: tuple[str, ...]  # as shown


def shortcuts(app: App[Any], nodes: Iterable[DOMNode]) -> Iterator[Shortcut]:
    """One for each binding id that has a description."""
    seen: set[str] = set()
    for node in nodes:
        bindings = [binding for binding in bindings_of(node) if binding.id and binding.description]
        for binding in bindings:
            if binding.id and binding.id not in seen:
                seen.add(binding.id)
                usual = ",".join(other.key for other in bindings if other.id == binding.id)
                keys = (keymap_in_force(app).get(binding.id) or usual).split(",")
                yield Shortcut(binding.id, node, binding, tuple(key_name(app, key) for key in keys))


def key_name(app: App[Any], key: str) -> str:
    name = app.get_key_display(Binding(key.strip(), ""))
    return name.upper() if name.startswith("^") or (name[0] == "f" and name[1:].isdigit()) else name


def key_for(node: DOMNode, id: str) -> str:
    """The key to name in a sentence such as "press + to add files"."""
    found = (shortcut for shortcut in shortcuts(node.app, node.ancestors_with_self) if shortcut.id == id)
    return next((shortcut.keys[0] for shortcut in found), "?")
