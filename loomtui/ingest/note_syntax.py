"""Tasks, comments and code, as Markdown, Obsidian, Logseq and org-mode write them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

BULLET = r"(?:[-*+]|\d{1,3}[.)])[ \t]{1,4}"
_OPEN_MARKS, _CLOSED_MARKS = " /!?<>", "xX-"  # Themes use other marks as icons.
_OPEN_WORDS, _CLOSED_WORDS = "TODO|DOING|NOW|LATER|NEXT|WAITING|WAIT|STARTED|IN-PROGRESS", "DONE|CANCELL?ED"
_CHECKBOX = re.compile(
    rf"[ \t>]{{0,40}}{BULLET}(?P<whole>\[(?:[{_OPEN_MARKS}]|(?P<closed>[{_CLOSED_MARKS}]))\][ \t]{{1,4}}(?P<text>\S.*))"
)
_KEYWORD = re.compile(
    rf"(?:[ \t]{{0,40}}[-*+]|\*{{1,20}}) (?P<whole>(?:{_OPEN_WORDS}|(?P<closed>{_CLOSED_WORDS})) "
    r"(?:\[#[A-Z]\] )?(?P<text>\S.*))"
)
_PLANNING = re.compile(r"\s*(?:DEADLINE|SCHEDULED|CLOSED): ")
_DEADLINE = re.compile(r"DEADLINE: <(\d{4}-\d\d-\d\d)")
_SCHEDULED = re.compile(r"SCHEDULED: <(\d{4}-\d\d-\d\d)")
# When it was done or cancelled, and org-mode's tags.
_AFTERTHOUGHT = re.compile(r" ?[✅❌] ?\d{4}-\d\d-\d\d| ?\[(?:completion|cancelled):: ?[\d-]{10}\]|[ \t]:[\w@:]+:$")

_OPENS = re.compile(
    r"`[^`\n]+`(?!`)|(?P<opener><!--|(?<!\S)%%|^\*+(?= (?:[A-Z]+ )?COMMENT\b))"
    r"|^[ \t>-]{0,40}(?P<fence>```|~~~|(?i:#\+begin_(?:comment|src|example)))",
    re.MULTILINE,
)


class Task(NamedTuple):
    text: str  # with its deadline
    closed: bool
    written: str  # from its mark on
    words: str  # the part of `written` that says what to do, and by when


def task_at(lines: list[str], at: int) -> Task | None:
    first = lines[at].replace("\u00a0", " ")  # as text pasted from a web page has
    found = _CHECKBOX.match(first) or _KEYWORD.match(first)
    if not found:
        return None
    text = words = _AFTERTHOUGHT.sub("", found["text"]).strip()
    planning = ""
    for line in lines[at + 1 : at + 3]:
        if not _PLANNING.match(line):
            break
        planning += f"\n{line}"
    if due := _DEADLINE.search(planning) or _SCHEDULED.search(planning):
        text, words = f"{text} (due {due[1]})", found["text"] + planning
    return Task(text, bool(found["closed"]), found["whole"], words)


def tasks_in(lines: list[str]) -> Iterator[Task]:
    return filter(None, (task_at(lines, at) for at in range(len(lines))))


def prose(text: str, inside: str = "") -> tuple[str, str]:
    """The text without its comments and blocks of code, and the opener of the one that is still open at its end.

    `inside` is the same for the passage before.
    """
    kept: list[str] = []
    at = 0
    while True:
        if inside:
            closer = _closer(inside).search(text, at)
            if not closer:
                return "".join(kept), inside
            kept.append("\n" * text.count("\n", at, closer.end()))
            at, inside = closer.end(), ""
        found = _OPENS.search(text, at)
        if not found:
            return "".join([*kept, text[at:]]), ""
        inside = (found["opener"] or found["fence"] or "").lower()
        kept.append(text[at : found.start() if inside else found.end()])
        at = found.end()


def _closer(opener: str) -> re.Pattern[str]:
    if opener.startswith("*"):  # A heading that is commented out takes all beneath it along.
        return re.compile(rf"^(?=\*{{1,{len(opener)}}} )", re.MULTILINE)
    if opener in ("<!--", "%%"):
        return re.compile("-->" if opener == "<!--" else "%%")
    return re.compile(rf"^[ \t>]{{0,40}}{re.escape(opener.replace('begin', 'end'))}", re.MULTILINE | re.IGNORECASE)
