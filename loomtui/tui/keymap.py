"""Reads `[keys]`: the spellings of a key, and which actions there are."""

import difflib
import importlib
import pkgutil
import re
from collections.abc import Iterator, Mapping

from textual.binding import Binding
from textual.keys import REPLACED_KEYS, _character_to_key, key_to_character

_MODIFIER = re.compile(r"(ctrl|control|alt|option|meta|shift|super)\s*[+-]\s*(?=.)|(\^)(?=.)", re.IGNORECASE)
_MODIFIERS = {"control": "ctrl", "^": "ctrl", "option": "alt", "meta": "alt"}
_NAMED = {
    *("escape", "enter", "tab", "space", "backspace", "delete", "insert"),
    *("up", "down", "left", "right", "home", "end", "pageup", "pagedown"),
    *(f"f{number}" for number in range(1, 25)),
}
_ALIASES = {
    "esc": "escape",
    "return": "enter",
    "del": "delete",
    "ins": "insert",
    "pgup": "pageup",
    "page_up": "pageup",
    "pgdn": "pagedown",
    "page_down": "pagedown",
}


def key_named(typed: str) -> str | None:
    """Textual's name for `Ctrl+X`, `^X`, `Esc`, `Shift+a` or `?`."""
    rest, held = typed.strip(), set()
    while found := _MODIFIER.match(rest):
        word = (found[1] or found[2]).lower()
        held.add(_MODIFIERS.get(word, word))
        rest = rest[found.end() :]
    if len(rest) == 1:
        if held == {"shift"}:  # The terminal sends the shifted character, which for a sign depends on the layout.
            return rest.upper() if rest.isalpha() else None
        key = _character_to_key(rest.lower() if "ctrl" in held else rest)
    else:
        key = rest.lower().replace(" ", "_")
        key = _ALIASES.get(key, key)
        if key not in _NAMED:
            if not key or "+" in key or not (character := key_to_character(REPLACED_KEYS.get(key, key))):
                return None
            key = _character_to_key(character)
    return "+".join([*sorted(held), key])


def _listed(keys: str) -> list[str]:
    return [","] if keys.strip() == "," else [key for key in keys.split(",") if key.strip()]


def keymap_of(keys: Mapping[str, str]) -> dict[str, str]:
    """An action that is left with no real key keeps its usual ones."""
    named = {id: ",".join(filter(None, map(key_named, _listed(typed)))) for id, typed in keys.items()}
    return {id: found for id, found in named.items() if found}


def mistakes_in(keys: Mapping[str, str]) -> list[str]:
    """This loads every screen, so call it beside the event loop."""
    known, mistakes = set(_actions()), []
    for id, typed in keys.items():
        if id not in known:
            near = difflib.get_close_matches(id, known, 1)
            mistakes.append(f"There is no action {id}. " + (f"Did you mean {near[0]}?" if near else "Help lists them."))
        mistakes += [
            f"{id}: “{key.strip()}” is not a key. Write one such as o, ctrl+x or f6."
            for key in _listed(typed)
            if not key_named(key)
        ]
    return mistakes


def _actions() -> Iterator[str]:
    package = importlib.import_module("loomtui.tui")
    for module in pkgutil.walk_packages(package.__path__, "loomtui.tui."):
        for value in list(vars(importlib.import_module(module.name)).values()):
            bindings = getattr(value, "BINDINGS", ()) if isinstance(value, type) else ()
            yield from (binding.id for binding in bindings if isinstance(binding, Binding) and binding.id)
