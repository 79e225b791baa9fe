"""The projects service, and the rule that gives a new claim its project and its topic."""

from collections.abc import Sequence
from pathlib import Path

from loomtui.domain.claims import Claim, Statement
from loomtui.domain.ids import IdKind
from loomtui.domain.projects import Project, project_name
from loomtui.domain.topics import topic_of
from loomtui.memory.source_names import source_name
from loomtui.settings.settings import Settings
from loomtui.store import meta, projects, records, sources
from loomtui.store.db import Db
from loomtui.store.store import Store

_FOCUS = "projects.focus"


def project_for(db: Db, statement: Statement, joined: Claim | None) -> str | None:
    """The one that it names, or else that of the claim that it answers, or else that of the record that it quotes."""
    if named := project_name(statement.project):
        return named
    if joined and joined.project:
        return joined.project
    return projects.of_record(db, records.get(db, statement.sources[0].record)) if statement.sources else None


def topic_in(db: Db, project: str | None, about: str) -> str:
    """One topic in two projects is two topics. No typed topic holds a line break, so these keys clash with none."""
    general = topic_of(about)
    # A claim that was given its project after it was stored kept its topic, and its successor must join it there.
    if project is None or projects.last_on_topic(db, general) == project:
        return general
    return f"{project}\n{general}"


class Projects:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings = settings
        self._store = store

    async def all(self) -> list[Project]:
        return await self._store.read(projects.every)

    async def focus(self) -> str | None:
        """The project that the app shows, if it shows only one."""
        return project_name(await self._store.read(meta.get, _FOCUS))

    async def set_focus(self, name: str | None) -> None:
        await self._store.write(meta.put, _FOCUS, project_name(name))

    async def without_others(self, ids: Sequence[str], project: str) -> list[str]:
        """These ids of claims and records, less those that belong to another project."""
        elsewhere = await self._store.read(projects.elsewhere, project, ids)
        return [id for id in ids if id not in elsewhere]

    async def assign(self, source: str, project: str | None) -> None:
        """`source` is a source's id or name, a path, or a connector. It covers what is read from there later too."""
        connector = self._settings.config.connectors.get(source)
        if connector:
            kind = connector.get("kind")
            source = str(connector.get("path")) if kind == "folder" else f"{kind}:{source}"

        def mark(db: Db) -> None:
            found = sources.expected(db, source, source_name(Path(source).expanduser()), anyway=bool(connector))
            projects.mark_sources(db, [IdKind.SOURCE.number(one.id) for one in found], project_name(project))

        await self._store.write(mark)
