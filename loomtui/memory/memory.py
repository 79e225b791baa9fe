"""Memory's services. Each is imported and built on first use, so that a short command pays only for its own."""

from functools import cached_property
from typing import TYPE_CHECKING

from loomtui.memory.ledger import Ledger
from loomtui.models.models import Models
from loomtui.settings.settings import Settings
from loomtui.store.store import Store

if TYPE_CHECKING:
    from loomtui.memory.browse import Browser
    from loomtui.memory.eraser import Eraser
    from loomtui.memory.intake import Intake
    from loomtui.memory.people import People


class Memory:
    def __init__(self, settings: Settings, store: Store, models: Models) -> None:
        self._settings = settings
        self._store = store
        self._models = models
        self.claims = Ledger(settings, store)

    @cached_property
    def intake(self) -> "Intake":
        from loomtui.memory.intake import Intake

        return Intake(self._settings, self._store)

    @cached_property
    def browse(self) -> "Browser":
        from loomtui.memory.browse import Browser

        return Browser(self._store, self.claims)

    @cached_property
    def people(self) -> "People":
        from loomtui.memory.people import People

        return People(self._store, self.claims)

    @cached_property
    def eraser(self) -> "Eraser":
        from loomtui.memory.eraser import Eraser

        return Eraser(self._settings, self._store)
