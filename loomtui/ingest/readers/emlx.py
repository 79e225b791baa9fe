"""One mail as Apple Mail keeps it: its length on a line, the mail, and then its flags as a property list."""

import re

from loomtui.ingest import limits
from loomtui.ingest.document import Document
from loomtui.ingest.formats import Found
from loomtui.ingest.mail.folders import role_of_file
from loomtui.ingest.mail.message import read_mail
from loomtui.ingest.problems import Unreadable

_FLAGS = re.compile(rb"<key>flags</key>\s*<integer>(\d{1,20})")
_ROLES = {1 << 1: "trash", 1 << 6: "drafts"}


def read(document: Document) -> Found:
    length, _, rest = document.content(limits.MESSAGE).partition(b"\n")
    if not length.strip().isdigit():
        raise Unreadable("is not an Apple Mail message: it does not start with its length")
    # The length no longer holds once a program has changed the line ends, so the list is found by its start.
    end = rest.rfind(b"<?xml") if rest.rstrip().endswith(b"</plist>") else len(rest)
    flags = _FLAGS.search(rest, end)
    flagged = next((role for bit, role in _ROLES.items() if flags and int(flags[1]) & bit), None)
    return read_mail(rest[:end], document, folder=flagged or role_of_file(document.path))
