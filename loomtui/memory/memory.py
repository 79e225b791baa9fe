"""Memory's services. Each is imported and built on first use, so that a short command pays only for its own."""

from functools import cached_property
from typing import TYPE_CHECKING

from loomtui.memory.giving_way import GivingWay
from loomtui.memory.ledger import Ledger
from loomtui.settings.settings import Settings
from loomtui.store.store import Store

if TYPE_CHECKING:
    from loomtui.memory.browse import Browser
    from loomtui.memory.curation.curation import Curation
    from loomtui.memory.digests.digests import Digests
    from loomtui.memory.eraser import Eraser
    from loomtui.memory.intake import Intake
    from loomtui.memory.people import People
    from loomtui.memory.reading.owed import Debts
    from loomtui.memory.reading.reader import BuiltInReader
    from loomtui.memory.recall.recall import Recall
    from loomtui.memory.retention import Retention
    from loomtui.memory.spending import Spending
    from loomtui.memory.vectors import Vectors
    from loomtui.models.models import Models


class Memory:
    def __init__(self, settings: Settings, store: Store, models: "Models") -> None:
        self._settings = settings
        self._store = store
        self._models = models
        self.claims = Ledger(settings, store)
        self.giving_way = GivingWay()

    @cached_property
    def intake(self) -> "Intake":
        from loomtui.memory.intake import Intake

        return Intake(self._settings, self._store, self.giving_way)

    @cached_property
    def browse(self) -> "Browser":
        from loomtui.memory.browse import Browser

        return Browser(self._store, self.claims)

    @cached_property
    def people(self) -> "People":
        from loomtui.memory.people import People

        return People(self._store, self.claims, self._settings)

    @cached_property
    def eraser(self) -> "Eraser":
        from loomtui.memory.eraser import Eraser

        return Eraser(self._settings, self._store)

    @cached_property
    def vectors(self) -> "Vectors":
        from loomtui.memory.vectors import Vectors

        return Vectors(self._store, self._models)

    @cached_property
    def recall(self) -> "Recall":
        from loomtui.memory.recall.recall import Recall

        return Recall(self._settings, self._store, self.claims, self.vectors, self.giving_way)

    @cached_property
    def retention(self) -> "Retention":
        from loomtui.memory.retention import Retention

        return Retention(self._store)

    @cached_property
    def spending(self) -> "Spending":
        from loomtui.memory.spending import Spending

        return Spending(self._settings, self._store, self._models)

    @cached_property
    def curation(self) -> "Curation":
        from loomtui.memory.curation.curation import Curation

        return Curation(self._settings, self._store, self.spending, self.recall)

    @cached_property
    def reader(self) -> "BuiltInReader":
        from loomtui.memory.reading.reader import BuiltInReader

        return BuiltInReader(self._settings, self._store, self._models, self.giving_way)

    @cached_property
    def owed(self) -> "Debts":
        from loomtui.memory.reading.owed import Debts

        return Debts(self._store, self.claims)

    @cached_property
    def digests(self) -> "Digests":
        from loomtui.memory.digests.digests import Digests

        return Digests(self._store, self.spending)
