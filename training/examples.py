"""Reads the labelled examples. `README.md` in this folder gives their formats."""

import re
import zlib
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent
REQUESTS = FOLDER.parents[1] / "shared/data/requests/sentences.tsv"
KINDS = ("personal", "cold", "bulk", "notice", "notice-action")
# People labelled "call me if you have any questions" and "please find it attached" as requests.
# They need no card, so training leaves those out.
_COURTESY = re.compile(
    r"(?i)(?:any|have|with|further) (?:\w+ )?questions|feel free|hesitate|if (?:you need|i can|we can)"
    r"|please (?:find|see|note|be advised)\b"
)
_ANSWERING = re.compile(r"(?i)^(?:(?:re|fwd?): *)+")  # The reader is given subjects without these.
LABELS = set("AOPDWSCR!-")


@dataclass(frozen=True)
class Line:
    labels: str
    text: str
    tag: str = ""  # by which later mail in a story refers to it


@dataclass(frozen=True)
class Mail:
    kind: str
    stakes: int
    needs: str
    subject: str
    lines: list[Line]
    group: str  # its story, or else its first sentence

    @property
    def texts(self) -> list[str]:
        return [line.text for line in self.lines]


@dataclass(frozen=True)
class Pair:
    yes: bool
    earlier: str
    later: str


def mails() -> list[Mail]:
    found = []
    for path in sorted(FOLDER.glob("mails/*.txt")):
        for rows in blocks(path):
            try:
                found.append(mail_of(rows))
            except (ValueError, LookupError) as error:
                raise SystemExit(f"{path}: this mail is not in the format ({error}):\n" + "\n".join(rows)) from None
    return found


def held_back(group: str) -> bool:
    """The network never sees a seventh of the examples, so that the later stages can learn how far to trust it."""
    return zlib.crc32(group.encode()) % 7 == 0


def blocks(path: Path) -> list[list[str]]:
    return [block.strip().split("\n") for block in path.read_text("utf-8").split("\n\n") if block.strip()]


def mail_of(rows: list[str], story: str = "") -> Mail:
    heading, subject, *body = rows
    fields = dict(field.split("=") for field in heading.removeprefix("# ").split())
    if fields["kind"] not in KINDS or not subject.startswith(">"):
        raise ValueError("its kind or its subject")
    lines, group = list(map(line_of, body)), story or line_of(body[0]).text
    subject = _ANSWERING.sub("", subject[1:].strip())
    return Mail(fields["kind"], int(fields["stakes"]), fields["needs"], subject, lines, group)


def line_of(row: str) -> Line:
    marks, text = row.split(" ", 1)
    labels, _, tag = marks.partition(":")
    if not set(labels) <= LABELS:
        raise ValueError(f"the label {labels}")
    return Line(labels, text.strip(), tag)


def sentences() -> list[Line]:
    """Those that stand alone, with no mail around them."""
    rows = (row for path in sorted(FOLDER.glob("sentences/*.txt")) for row in path.read_text("utf-8").splitlines())
    return [line_of(row) for row in rows if row.strip() and not row.startswith("#")]


def pairs(name: str) -> list[Pair]:
    rows = (row for path in sorted(FOLDER.glob(f"pairs/{name}-*.tsv")) for row in path.read_text("utf-8").splitlines())
    return [Pair(label == "1", earlier, later) for label, earlier, later in (row.split("\t") for row in rows if row)]


def requests(*, held_out: bool, path: Path = REQUESTS) -> list[tuple[str, bool]]:
    """Sentences that people labelled. A hash of the words sets a fifth aside, so a repeat falls on the same side."""
    found = []
    for row in path.read_text("utf-8").splitlines():
        label, _, text = row.partition("\t")
        if text.strip() and (zlib.crc32(" ".join(text.lower().split()).encode()) % 5 == 0) == held_out:
            found.append((text.strip(), label == "Yes"))
    return found if held_out else [(text, asks) for text, asks in found if not (asks and _COURTESY.search(text))]
