"""The mail that a card starts with, before the user or a model has written it."""

from loomtui.cards.watchers.watcher import Scope
from loomtui.domain import letters, threads
from loomtui.domain.actions import Action
from loomtui.domain.records import Record
from loomtui.settings.sections.personal import MeConfig
from loomtui.store import records
from loomtui.store.db import Db


def letter(name: str, words: str, me: MeConfig) -> str:
    """A draft that is true as it stands and answers nothing, for the user or a model to fill in."""
    first = threads.first_name(name)
    greeting = f"Hi {first}," if first else "Hello,"
    return f"{greeting}\n\n{words}\n\n{me.name}".rstrip()


def reply(db: Db, scope: Scope, record: Record, body: str) -> Action:
    return scope.router.mail(db, *letters.reply(record, scope.config.me.owns, body), record.source)


def forward(db: Db, scope: Scope, record: Record, to: str) -> tuple[Action, str]:
    """Also a remark for its card, if the attachments cannot go along."""
    body = letters.forwarded_text(record, records.carried_by(db, record))
    payload: dict[str, object] = {"subject": letters.forward_subject(record), "body": body}
    return letters.with_its_files(scope.router.mail(db, to, payload, record.source), record)
