"""The action behind a mail that a model or another agent has drafted."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from loomtui.domain.actions import Action
from loomtui.domain.errors import BadInput
from loomtui.domain.records import Record
from loomtui.domain.text import one_line
from loomtui.runtime.gate import Decision

if TYPE_CHECKING:
    from loomtui.runtime.runtime import Runtime

_ADDRESS = re.compile(r"(?:[^<>,]*<)?([^\s<>@,;]+@[^\s<>@,;]+)>?")


async def mail_action(
    runtime: "Runtime", recipients: Iterable[str], subject: str, body: str, earlier: Record | None = None
) -> Action:
    """The furthest that the user could approve: sending it, saving it in the mailbox, or saving it as a file."""
    to = [_bare(recipient) for recipient in recipients]
    payload = {
        "to": to,
        "cc": [],
        "subject": one_line(subject, 500),
        "body": body,
        "in_reply_to": None,
        "references": [],
    }
    if earlier and earlier.mail and earlier.mail.message_id:
        thread = [*earlier.mail.references, earlier.mail.message_id]
        payload |= {"in_reply_to": earlier.mail.message_id, "references": thread}
    for kind in ("mail.send", "mail.draft"):
        if connector := runtime.connectors.offering(kind, earlier.source if earlier else None):
            action = Action(kind, to[0], payload, connector)
            if (await runtime.gate.check(action)).decision is not Decision.REFUSE:
                return action
    return Action("mail.draft", to[0], payload)


def _bare(recipient: str) -> str:
    if len(recipient) <= 500 and (found := _ADDRESS.fullmatch(recipient.strip())):
        return found[1]
    raise BadInput(f"{one_line(recipient, 60)!r} is not a mail address. Search memory for it, or ask the user.")
