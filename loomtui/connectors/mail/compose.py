"""Builds the mail that an action describes."""

import re
from datetime import datetime
from email import policy
from email.message import EmailMessage
from email.utils import format_datetime, formataddr, parseaddr

from loomtui.connectors.mail.attachments import attach_files
from loomtui.connectors.mail.mailbox import MESSAGE_ID
from loomtui.connectors.protocol import message_id
from loomtui.domain.actions import Action
from loomtui.domain.errors import BadInput
from loomtui.domain.letters import ADDRESS
from loomtui.domain.text import one_line, storable

_MOST_REFERENCES = 20


class _Policy(policy.EmailPolicy):
    """The standard policy encodes a long message id as if it were prose, which breaks the thread."""

    def _fold(self, name: str, value: str, refold_binary: bool = False) -> str:
        if name in ("References", "In-Reply-To"):
            return f"{name}: " + f"{self.linesep} ".join(value.split()) + self.linesep
        return super()._fold(name, value, refold_binary)  # type: ignore[misc, no-any-return]


def address(text: str) -> str:
    bare = parseaddr(text)[1]
    if not ADDRESS.fullmatch(bare) or re.search(r"[\r\n]", text):
        raise BadInput(f"{one_line(text, 80)!r} is not a mail address.")
    return bare


def recipients(action: Action, field: str) -> list[str]:
    given = action.payload.get(field) or []
    return [address(str(one)) for one in ([given] if isinstance(given, str) else given)]


def compose(action: Action, key: str, name: str, sender: str, now: datetime) -> EmailMessage:
    payload = action.payload
    to, cc = recipients(action, "to"), recipients(action, "cc")
    # An address beyond ASCII cannot be encoded: the whole header then has to be UTF-8.
    mail = EmailMessage(_Policy(linesep="\r\n", cte_type="7bit", utf8=not "".join([sender, *to, *cc]).isascii()))
    parents = MESSAGE_ID.findall(str(payload.get("in_reply_to") or ""))[:1]
    thread = list(dict.fromkeys(MESSAGE_ID.findall(" ".join(payload.get("references") or ())) + parents))
    headers = {
        "From": sender and (formataddr((one_line(name), sender)) if sender.isascii() else sender),
        "To": ", ".join(to),
        "Cc": ", ".join(cc),
        "Subject": one_line(str(payload.get("subject") or ""), 500),
        "Date": format_datetime(now),
        "Message-ID": message_id(key, sender),
        "In-Reply-To": " ".join(parents),
        "References": " ".join(thread[:1] + thread[1:][-_MOST_REFERENCES:]),
    }
    for header, value in headers.items():
        if value:
            mail[header] = value
    mail.set_content(storable(str(payload.get("body") or "")))
    if fields := payload.get("invitation"):
        from loomtui.connectors.calendar.occurrences import invitation

        text = invitation(fields, [*to, *cc], sender, now)
        mail.add_alternative(text, subtype="calendar", params={"method": fields["method"]})
    attach_files(mail, payload.get("attachments") or ())
    return mail
