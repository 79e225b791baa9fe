"""Which mail belongs to which conversation."""

import re

from loomtui.domain.records import Record
from loomtui.domain.text import folded, one_line

_REPLY = re.compile(r"(?i)(?:(?:re|aw|sv|antw|回复) ?[:：] *){1,20}")
_FORWARD = re.compile(r"(?i)(?:fwd?|wg|tr) ?:")
_UNATTENDED = re.compile(r"(?i)(?:no|do.?not).?reply|^(?:mailer-daemon|postmaster|notifications?|bounces?)[@+-]")


def subject(record: Record) -> str:
    """Without its "Re:"."""
    title = one_line(record.title or "", 300)
    return title[prefix.end() :] if (prefix := _REPLY.match(title)) else title


def is_forward(record: Record) -> bool:
    return _FORWARD.match(record.title or "") is not None


def opens_thread(record: Record) -> bool:
    replying = (record.mail and record.mail.in_reply_to) or _REPLY.match(record.title or "")
    return not replying and not is_forward(record)


def continues(later: Record, earlier: Record) -> bool:
    if later.mail is None or earlier.mail is None:
        return False
    id = earlier.mail.message_id
    if (later.thread and later.thread == earlier.thread) or (
        id and id in (later.mail.in_reply_to, *later.mail.references)
    ):
        return True
    # Some programs drop the threading headers.
    return bool(_REPLY.match(later.title or "")) and folded(subject(later)) == folded(subject(earlier))


def is_unattended(address: str) -> bool:
    """Whether nobody reads what is sent to it."""
    return _UNATTENDED.search(address) is not None


def sender_name(record: Record) -> str:
    name = one_line((record.author or "").partition("<")[0], 60).strip('" ')
    return name or (record.mail.sender if record.mail else "")


def first_name(name: str) -> str:
    """Also of "Chen, Maya". Empty for an address."""
    first = next(iter(name.rpartition(",")[2].split()), "")
    return first if first.replace("-", "").isalpha() else ""
