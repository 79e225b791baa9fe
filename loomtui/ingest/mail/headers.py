"""A mail's headers, as real mail has them: raw bytes, unknown character sets, impossible dates."""

import binascii
import re
from datetime import UTC, datetime
from email.message import Message
from email.utils import getaddresses, parsedate_to_datetime

from loomtui.domain.records import Mail
from loomtui.domain.text import one_line
from loomtui.ingest.dates import Dates
from loomtui.ingest.decoding import decode

_WORD = r"=\?([\w*.:-]{1,40})\?([bBqQ])\?([^?]{0,2000})\?="
_WORDS = re.compile(rf"{_WORD}(?:\s*{_WORD})*")
_ID = re.compile(r"<[^<>\s]{1,900}>")
_ROBOT = re.compile(r"(?:no[-_.]?reply|do[-_.]?not[-_.]?reply|mailer-daemon|postmaster|bounces?)\b")


class Headers:
    def __init__(self, message: Message) -> None:
        self._charset = message.get_content_charset()
        self._values: dict[str, list[str]] = {}
        for name, value in message.raw_items():
            self._values.setdefault(name.strip().lower(), []).append(str(value))
        self._is_report = message.get_content_type() == "multipart/report"

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def text(self, name: str) -> str:
        return decode_words(self._unfolded(self._values.get(name, [""])[0]))

    def people(self, name: str) -> list[tuple[str, str]]:
        """Each name and address. Names are decoded last, since they may hide a comma or an address."""
        people: list[tuple[str, str]] = []
        for value in map(self._unfolded, self._values.get(name, ())[:20]):
            # List archives write "ann at example.com (Ann)", and Outlook parts addresses with semicolons.
            if "@" not in value:
                value = re.sub(r"^(\S+) at (\S+\.\S+)", r"\1@\2", value)
            found = [] if value.count("(") > 200 else getaddresses([value.replace(";", ",").strip(", ")])
            found = [(decode_words(person), address) for person, address in found if "@" in address]
            people += found or [("", address) for address in re.findall(r"[\w.+'-]{1,64}@[\w.-]{1,255}", value)]
        return [(person, address.lower()) for person, address in people]

    def addresses(self, name: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(address for _, address in self.people(name)))

    def recipient_names(self) -> tuple[tuple[str, str], ...]:
        """Each address that has a name, with it. Outlook puts names in quotes, and repeats an address as its name."""
        people = (*self.people("to"), *self.people("cc"))
        names = ((address, one_line(name, 80).strip("'\" ")) for name, address in people)
        return tuple((address, name) for address, name in names if name and "@" not in name)

    def author(self) -> str | None:
        people = self.people("from") or self.people("sender")
        return (people[0][0] or people[0][1]) if people else self.text("from") or None

    def time(self, dates: Dates, now: datetime) -> datetime | None:
        """The Date header, or failing that the time at which a server received the mail."""
        received = (value.rpartition(";")[2] for value in self._values.get("received", ())[:5])
        for value in (self.text("date"), *received):
            if (time := _time(value, dates)) and 1971 <= time.year <= now.year + 10:
                return time
        return None

    def mail(self) -> Mail:
        sender = next(iter(self.addresses("from") or self.addresses("sender")), "")
        bare = self.text("message-id").strip("<> ")
        return Mail(
            sender=sender,
            to=self.addresses("to"),
            cc=self.addresses("cc"),
            reply_to=next(iter(self.addresses("reply-to")), None),
            message_id=next(iter(self._ids("message-id")), f"<{''.join(bare.split())}>" if bare else None),
            in_reply_to=next(iter(self._ids("in-reply-to")), None),
            references=self._ids("references"),
            bulk=self._is_bulk(sender),
        )

    def _is_bulk(self, sender: str) -> bool:
        return (
            self._is_report
            or any(name in self for name in ("list-id", "list-unsubscribe", "x-autoreply", "x-autorespond"))
            or self.text("precedence").lower() in ("bulk", "list", "junk", "auto_reply")
            or self.text("auto-submitted").lower() not in ("", "no")
            or _ROBOT.match(sender) is not None
        )

    def _ids(self, name: str) -> tuple[str, ...]:
        return tuple(_ID.findall(self._unfolded(self._values.get(name, [""])[0])))

    def _unfolded(self, value: str) -> str:
        if not value.isascii() or "\x1b$" in value:
            value = decode(value.encode("utf-8", "surrogateescape"), self._charset)
        return " ".join(value.split())


def decode_words(value: str) -> str:
    """Undoes RFC 2047. The standard library's version raises on an unknown character set and on bad padding."""
    return " ".join(_WORDS.sub(_decode_run, value).split()) if "=?" in value else value


def _decode_run(run: re.Match[str]) -> str:
    # One character may be split over two words, so neighbours in one character set are joined first.
    parts: list[tuple[str, bytearray]] = []
    for charset, scheme, text in re.findall(_WORD, run[0]):
        try:
            data = binascii.a2b_base64(text + "==") if scheme in "bB" else binascii.a2b_qp(text, header=True)
        except ValueError:
            data = text.encode(errors="replace")
        if parts and parts[-1][0] == charset:
            parts[-1][1].extend(data)
        else:
            parts.append((charset, bytearray(data)))
    return "".join(decode(bytes(data), charset.partition("*")[0]) for charset, data in parts)


def _time(value: str, dates: Dates) -> datetime | None:
    try:
        time = parsedate_to_datetime(value)
    except (ValueError, OverflowError, IndexError):
        return dates.maybe(value)
    if "-0000" in value:  # UTC, from a sender who keeps their zone to themselves.
        return time.replace(tzinfo=UTC)
    # The mail parser knows neither PM nor zones such as CET.
    return time if time.tzinfo else dates.maybe(value) or dates.maybe(time)
