"""Which mail belongs to which conversation."""

import re

from loomtui.domain.records import Record
from loomtui.domain.text import folded, one_line

_REPLY = re.compile(r"(?i)(?:(?:re|aw|sv|antw|回复) ?[:：] *){1,20}")
_FORWARD = re.compile(r"(?i)(?:fwd?|wg|tr) ?:")
_UNATTENDED = re.compile(r"(?i)(?:no|do.?not).?reply|^(?:mailer-daemon|postmaster|notifications?|bounces?)[@+-]")
_TITLE = re.compile(r"(?i)(?:dr|prof|mrs?|ms|herr|frau|mme)\.?")
_AFTER_A_NAME = re.compile(r", *(?:[JS]r|I{2,3}|Ph\.?D|M\.?D|MBA|[BM]Sc|CPA|Esq|Inc|Ltd|LLC|GmbH)\b.*")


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
    """Also of "Chen, Maya" and "Dr. Maya Chen, PhD". Empty for an address, and for "Dr. Chen"."""
    family, _, given = _AFTER_A_NAME.sub("", name.partition("<")[0]).rpartition(",")
    words = [word for word in given.split() if not _TITLE.fullmatch(word)]
    if not words or (not family and len(words) == 1 < len(given.split())):
        return ""
    return words[0] if words[0].replace("-", "").isalpha() else ""


def short_name(name: str) -> str:
    """The first name, or all of a name that has none."""
    return first_name(name) or one_line(name.partition(" <")[0], 40)
