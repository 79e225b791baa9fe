"""The full screens. A row here gives a screen its key, its line in help and its entry in the palette."""

import importlib
from dataclasses import dataclass
from typing import Any

from textual.screen import Screen

from loomtui.loom import Loom


@dataclass(frozen=True, slots=True)
class Place:
    key: str
    description: str
    screen: str  # "module:Class" under tui/, imported when first opened

    def build(self, loom: Loom) -> Screen[Any]:
        module, _, name = self.screen.partition(":")
        screen: Screen[Any] = getattr(importlib.import_module(f"loomtui.tui.{module}"), name)(loom)
        return screen


PLACES = {
    "goals": Place("T", "Goals and tasks", "goals.screen:GoalsScreen"),
    "calendar": Place("E", "Calendar and events", "calendar.screen:AgendaScreen"),
    "people": Place("P", "People and projects", "memory.people:PeopleScreen"),
    "sources": Place("F", "Files and other sources", "memory.sources:SourcesScreen"),
    "strategies": Place("S", "Strategies", "strategies.screen:StrategiesScreen"),
    "connectors": Place("C", "Connectors", "connectors.screen:ConnectorsScreen"),
    "agents": Place("O", "Outside agents", "agents.screen:AgentsScreen"),
    "authority": Place("A", "Authority", "authority.screen:AuthorityScreen"),
    "audit": Place("L", "Audit log, activity and spending", "audit.screen:AuditScreen"),
    "settings": Place("comma", "Settings", "settings.screen:SettingsScreen"),
    "setup": Place("M", "Choose a model", "setup.screen:SetupScreen"),
}
