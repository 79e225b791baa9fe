"""Finds the lines with which a mail program introduces an older mail, and reads from them who wrote it and when.

There are three shapes: an attribution ("On Monday, Ann wrote:"), a block of headers, and a banner of dashes.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from loomtui.ingest.mail import phrases

_LONGEST = 400  # characters of a line that are looked at
_MOST_HEADER_LINES = 120  # A long list of recipients is wrapped over many.
_ZONE = r" ?(?:GMT|UTC)?[+-]\d{1,2}:?(?:\d\d)?| (?-i:[A-Z]{1,3}T|UTC)\b"
_CLOCK = rf"\d\d?(?::\d\d){{1,2}}(?: ?[ap]\.? ?m\b\.?| ?Uhr)?(?:{_ZONE})?"
_DAY = r"\d{1,4}[/.-]\d{1,2}[/.-]\d{2,4}"
_HAS_CLOCK = re.compile(r"\d:\d\d|\b(?:klo|kl\.) \d")
_END_OF_DATE = re.compile(rf".*(?:(?<![\d:+-]){_CLOCK}|(?<!\d){_DAY}|\b(?:19|20)\d\d\b|\bklo? ?\.? \d+\.\d\d)", re.I)
_STAMP = re.compile(rf"(?:\bon )?(?<!\d)({_DAY},? {_CLOCK})", re.IGNORECASE)
_ADDRESS = re.compile(
    r"[<\[(]{1,2} ?(?:mailto:|SMTP:)?([^\s<>\[\]()@]{1,64}@[^\s<>\[\]()]{1,200})(?: ?<mailto:[^<>]{1,270}>)? ?[>\])]+"
)
_FIELD = re.compile(r"\*{0,2}([^\W\d][^:：*]{0,24}?)\*{0,2} ?[:：]\*{0,2} ?(.*)")
# Lotus Notes may set the sender and the date in a column to the left of the headers.
_TWO_COLUMNS = re.compile(r"[\s|]*+(\S.{0,60}?)[\s|]{3,}+((?:To|cc|Subject):.*)")
_LOTUS_LABEL = re.compile(r" (?:To|cc|Subject):")
_RUN_TOGETHER = re.compile(r" To: .* Subject:(.*)")
_RULE = re.compile(r"[-_=*—─ +|>]{5,}")
_EDGE_OF_BOX = re.compile(r">-{9,}\|")
_BANNER = re.compile(r"[-_=—]{2,}+ ?(\w.*?) ?[-_=—]{2,}")
_HAS = re.compile(r"^\W*(?:hat|heeft|użytkownik|uživatel|пользователь) ")  # words beside a name that are not part of it
_BARE_LABELS = {"To": "To:", "cc": "cc:", "Subject": "Subject:"}  # Later versions of Lotus Notes write no colon.
_GROUPWISE = re.compile(r">>> (.+) >>>")


@dataclass(frozen=True, slots=True)
class Intro:
    start: int = 0
    end: int = 0  # the first line after it
    author: str = ""
    date: str = ""  # as written
    subject: str = ""
    forward: bool = False

    def joined(self, below: "Intro") -> "Intro":
        """As one intro: a banner and the headers under it, or a quotation's intro and the one inside it."""
        author, date = below.author or self.author, below.date or self.date
        return Intro(self.start, below.end, author, date, below.subject or self.subject, self.forward or below.forward)


def is_marked(line: str) -> bool:
    line = line.strip()[:_LONGEST]
    return line.startswith(">") and not (_GROUPWISE.fullmatch(line) or _EDGE_OF_BOX.fullmatch(line))


def intros(written: list[str]) -> list[Intro]:
    """Those among the lines that have no `>`, in order."""
    lines = [">" if is_marked(line) else _plain(line) for line in written]
    if all(label in lines for label in _BARE_LABELS):
        lines = [_BARE_LABELS.get(line, line) for line in lines]
    found: list[Intro] = []
    at = 0
    while at < len(lines):
        floor = found[-1].end if found else 0
        intro = None
        if lines[at] not in ("", ">"):
            intro = _banner(lines, at) or _headers(lines, written, at, floor) or _attribution(lines, at, floor)
        if intro is None:
            at += 1
            continue
        start = intro.start
        while start > floor and not lines[start - 1]:
            start -= 1
        if found and start == floor and not found[-1].author:
            intro = found.pop().joined(intro)
        else:
            intro = replace(intro, start=start)
        found.append(intro)
        at = intro.end
    return found


def _plain(line: str) -> str:
    """Without the box that Lotus Notes may draw around its headers."""
    line = " ".join(line[:_LONGEST].split())
    return "" if _RULE.fullmatch(line) else line.strip("| ")


def _banner(lines: list[str], at: int) -> Intro | None:
    line = lines[at]
    if named := _GROUPWISE.fullmatch(line):
        stamp = _STAMP.search(named[1])
        return stamp and Intro(at, at + 1, _person(named[1][: stamp.start()]), stamp[1])
    if line.endswith((":", "：")) and len(line) < 50 and phrases.FORWARDED.search(line):  # Apple Mail has no dashes.
        below = next((line for line in lines[at + 1 : at + 4] if line), "")
        if below == ">" or _field(below)[0] == "sender":
            return Intro(at, at + 1, forward=True)
    if not line.startswith(("--", "__", "==", "——")):
        return None
    for end in (at + 1, at + 2):  # It may be wrapped.
        if banner := _BANNER.fullmatch(" ".join(lines[at:end])):
            if phrases.FORWARDED.search(banner[1]) and not banner[1].lower().startswith("end "):
                return Intro(at, end, forward=True)
            return Intro(at, end) if phrases.ORIGINAL.match(banner[1]) else None
    return None


def _field(line: str) -> tuple[str | None, str]:
    """The role of a header line's label, and its value."""
    found = _FIELD.fullmatch(line) if ":" in line or "：" in line else None
    return (phrases.LABELS.get(found[1].casefold(), "unknown"), found[2]) if found else (None, line)


def _header_lines(lines: list[str], written: list[str], at: int) -> Iterator[tuple[int, str | None, str, str]]:
    """Each line's number, role and value, and what stands in a column to its left."""
    for number in range(at, min(at + _MOST_HEADER_LINES, len(lines))):
        if lines[number] == ">":
            return
        columns = (
            _TWO_COLUMNS.fullmatch(written[number][:_LONGEST].rstrip()) if _LOTUS_LABEL.search(lines[number]) else None
        )
        if columns:
            yield number, *_field(" ".join(columns[2].split())), columns[1]
        else:
            yield number, *_field(lines[number]), ""


def _headers(lines: list[str], written: list[str], at: int, floor: int) -> Intro | None:
    """Outlook and Lotus Notes mark nothing: the older mail simply begins, with its headers."""
    if ":" not in lines[at] and "：" not in lines[at]:
        return None
    if (
        " To: " in lines[at]
        and (stamp := _STAMP.search(lines[at]))
        and (rest := _RUN_TOGETHER.match(lines[at], stamp.end()))
    ):
        return Intro(at, at + 1, _person(lines[at][: stamp.start()]), stamp[1], rest[1].strip())
    fields: dict[str, str] = {}
    beside, end, last = [], at, ""
    for number, role, value, left in _header_lines(lines, written, at):
        if role and role != "unknown" and (role not in fields or role in ("copy", "other")):
            fields[role], end, last = value, number + 1, role
            beside.append(left)
        elif not fields:
            return _foreign_headers(lines, at)
        elif value and number == end and lines[number - 1] == "Subject:" and written[number - 1].strip() == "Subject":
            fields["subject"], end = value, number + 1
        elif role in fields or number - end > 3 or (value and "subject" in fields and last not in ("to", "copy")):
            break
        elif value and number == end and "subject" not in fields:  # The line above goes on.
            fields[last], end = f"{fields[last]} {value}"[:_LONGEST], number + 1
            beside.append(value)
        elif value and ("subject" in fields or "date" in fields):
            break
    sender, subject = fields.get("sender", ""), fields.get("subject", "")
    after_banner = floor > 0 and not any(lines[max(floor, at - 4) : at])
    # An itinerary has "From:", "To:" and "Date:" too, but neither a subject nor an address.
    if sender and "date" in fields and ("subject" in fields or "@" in sender or after_banner):
        return Intro(at, end, _person(sender), fields["date"], subject)
    if "subject" in fields and "to" in fields:
        intro = _lotus(lines, at, floor, " ".join([sender, *beside]), has_sender=bool(sender) or bool(beside[0]))
        if intro or "@" in sender or after_banner or ("copy" in fields and not fields["copy"]):
            return replace(intro or Intro(at, author=_person(sender)), end=end, subject=subject)
    return Intro(at, end, _person(sender), subject=subject) if sender and after_banner else None


def _lotus(lines: list[str], at: int, floor: int, within: str, *, has_sender: bool) -> Intro | None:
    """Lotus Notes gives the sender and the date no labels. They stand above "To:", or beside it."""
    if has_sender and (stamp := _STAMP.search(within)):
        name = within[: stamp.start()].strip()
        if name.startswith("<") and at > floor and lines[at - 1]:  # The column starts a line higher.
            at, name = at - 1, lines[at - 1]
        return Intro(at, author=_person(name), date=stamp[1])
    above = [number for number in range(at - 1, max(floor, at - 14) - 1, -1) if lines[number]][:5]
    for place, number in enumerate(above[:4]):
        # The stamp may be wrapped onto the next line.
        if stamp := _STAMP.search(" ".join(lines[number : min(number + 2, at)])):
            if stamp.start() >= len(lines[number]):
                continue
            name = lines[number][: stamp.start()]
            for higher in above[place + 1 : place + 3]:
                if _person(name) or lines[higher] == ">":
                    break
                number, name = higher, "" if _field(lines[higher])[0] == "other" else lines[higher]
            return Intro(number, author=_person(name), date=stamp[1])
    return None


def _foreign_headers(lines: list[str], at: int) -> Intro | None:
    """In a language that is not listed, the shape tells: a name with an address, a date, a recipient, a subject."""
    block = [_field(line) for line in lines[at : at + 5]]
    if len(block) < 4 or not all(role for role, _ in block[:4]):
        return None
    if not (_ADDRESS.search(block[0][1]) and _HAS_CLOCK.search(block[1][1]) and re.search(r"\d{4}", block[1][1])):
        return None
    size = 5 if block[-1][0] and len(block) == 5 else 4
    return Intro(at, at + size, _person(block[0][1]), block[1][1], block[size - 1][1])


def _attribution(lines: list[str], at: int, floor: int) -> Intro | None:
    """`at` is its last line. Mail programs may wrap it over two or three."""
    if not lines[at].endswith((":", "：", "wrote ----", "wrote ---")):
        return None
    start = at
    for higher in range(at, max(floor, at - 2) - 1, -1):
        line = lines[higher]
        if line in ("", ">") or (higher < at and line.endswith((".", "!", "?")) and not _HAS_CLOCK.search(line)):
            break
        if re.search(r"\d", line) and (phrases.ON.match(line) or (higher < at and _HAS_CLOCK.search(line))):
            start = higher
            break
        if _HAS_CLOCK.search(line):
            break
    text = " ".join(lines[start : at + 1]).strip(" -:：")
    verb, address, clock = phrases.WROTE.search(text), _ADDRESS.search(text), _HAS_CLOCK.search(text)
    author, date = _author_and_date(text)
    if next((line for line in lines[at + 1 : at + 5] if line), "") == ">":
        certain = bool(verb or address or (clock and author))
    else:  # With no marks below it, all the rest hangs on this line, so it must be beyond doubt.
        is_name = len(author.split()) <= 6 and not (author[:1].islower() and " " in author)
        certain = is_name and sum(map(bool, (verb, address, clock))) >= 2
    return Intro(start, at + 1, author, date) if certain and len(text) < _LONGEST else None


def _author_and_date(attribution: str) -> tuple[str, str]:
    """The verb may stand before, between or after the two."""
    address = _ADDRESS.search(attribution)
    names, date = [], ""
    for part in phrases.WROTE.split(_ADDRESS.sub("\0", attribution)):
        part = part.strip(" ,")
        if address and "\0" in part and not re.search(r"\d", part.partition("\0")[0]):  # The name comes first.
            name, _, part = part.partition("\0")
            names.append(name)
        part = _HAS.sub("", part.replace("\0", "").strip(" ,"))
        if not date and (dated := _END_OF_DATE.match(part)):
            opener = phrases.ON.match(part)
            date, part = dated[0][opener.end() if opener else 0 :], part[dated.end() :]
        elif phrases.ON.match(part) and "," in part:  # "On Monday, Ann"
            part = part.partition(",")[2]
        names.append(_HAS.sub("", part))
    return _person(" ".join(names)) or (address[1] if address else ""), date


def _person(text: str) -> str:
    """The name without its address or its Lotus Notes domain. Failing that, the address."""
    text = text[:_LONGEST].removeprefix("From:")
    address = _ADDRESS.search(text)
    name = (text[: address.start()] if address else text).partition("[mailto:")[0].strip(" \"'*,:;-")
    name = re.sub(r"(?<=\w)/[\w/ &]+(?:@.*)?$| ?@ ?[A-Z_]+$", "", name)
    return " ".join(name.split())[:100] or (address[1] if address else "")
