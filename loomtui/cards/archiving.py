"""Which mail a card's Archive moves, and through which connector. For use inside a read."""

from loomtui.actions.gate import Router
from loomtui.cards import drafts
from loomtui.domain.actions import Action
from loomtui.domain.errors import Refused
from loomtui.store import cards, records
from loomtui.store.db import Db

_MAILBOX = "mail:"  # how the name of a mail connector's source begins


def action_for(db: Db, router: Router, id: str) -> tuple[Action, list[str]]:
    """The action, and the records of the mails that it moves. It takes the whole thread, as mail programs do."""
    cited = drafts.mails_behind(db, cards.get(db, id))
    if not cited:
        raise Refused("This card does not come from a mail, so there is nothing to archive.")
    threads = {record.thread for record in cited if record.thread}
    mails = [*cited, *(record for thread in threads for record in records.in_thread(db, thread))]
    ids = {record.id: record.mail.message_id for record in mails if record.mail and not record.mail.sent}
    source = next((record.source for record in mails if record.source.startswith(_MAILBOX)), None)
    connector = router.gate.connectors.offering("mail.archive", source)
    if connector is None:
        raise Refused("This mail came from a file, so there is no inbox to take it out of. Skip the card instead.")
    action = Action("mail.archive", "mailbox", {"messages": sorted(filter(None, ids.values()))}, connector)
    if refusal := router.gate.refusal(db, action):
        raise Refused(refusal)
    return action, list(ids)
