"""Tasks, comments and code, as Markdown, Obsidian, Logseq and org-mode write them."""

import re
from collections.abc import Iterator, Mapping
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
_ANY_KEYWORD = re.compile(r"\*{1,20} (?P<whole>(?P<word>\S+) (?:\[#[A-Z]\] )?(?P<text>\S.*))")
_DECLARATION = re.compile(r"^#\+(?:SEQ_|TYP_)?TODO:(.*)", re.MULTILINE | re.IGNORECASE)
_PLANNING = re.compile(r"\s*(?:DEADLINE|SCHEDULED|CLOSED): ")
_DEADLINE = re.compile(r"DEADLINE: <(\d{4}-\d\d-\d\d)")
_SCHEDULED = re.compile(r"SCHEDULED: <(\d{4}-\d\d-\d\d)")
_HOURGLASS = re.compile(r" ?(?:[⏳⌛]\ufe0f? ?(\d{4}-\d\d-\d\d)|\[scheduled:: ?(\d{4}-\d\d-\d\d)\])")
_HAS_DEADLINE = re.compile(r"(?:📅|\bdue:{0,2}|\bby) {0,4}\d{4}-", re.IGNORECASE)
# Links give way to their labels, emphasis to its words, and a block's id and a progress cookie to nothing.
_MARKUP = re.compile(
    r"(`[^`]+`)|\[\[[^\[\]]+\]\[([^\[\]]+)\]\]|!?\[\[(?:[^\[\]|]+\|)?([^\[\]]+)\]\]"
    r"|!?\[([^\[\]]+)\]\((?:[^\s()]|\([^\s()]*\))+\)|(?<!\S)(?:\*\*([^*]+)\*\*|==([^=]+)==)"
    r"| \^[A-Za-z0-9-]+$| \[(?:\d+/\d+|\d+%)\]$"
)
# When it was done or cancelled, and org-mode's tags.
_AFTERTHOUGHT = re.compile(r" ?[✅❌] ?\d{4}-\d\d-\d\d| ?\[(?:completion|cancelled):: ?[\d-]{10}\]|[ \t]:[\w@:]+:$")

TEMPLATE = "template"  # for `prose`: the whole note is one
_OPENS = re.compile(
    r"`[^`\n]+`(?!`)|(?P<opener><!--|(?<!\S)%%|^\*+(?= (?:[A-Z]+ )?COMMENT\b| .*:ARCHIVE:(?:\S*:)?[ \t]*$))"
    r"|^[ \t>-]{0,40}(?P<fence>```|~~~|(?i:#\+begin_(?:comment|src|example)))",
    re.MULTILINE,
)


class Task(NamedTuple):
    text: str  # with its deadline
    closed: bool
    written: str  # from its mark on
    words: str  # the part of `written` that says what to do, and by when
    marked_up: str  # `text` with its markup, by which release 0.1.0 knew the task


def declared_keywords(text: str) -> dict[str, bool]:
    """An org file's own words for the state of a task, and whether each closes it. Without a bar, the last does."""
    keywords: dict[str, bool] = {}
    for line in _DECLARATION.findall(text):
        words = re.sub(r"\([^()]*\)", "", line).replace("|", " | ").split()
        bar = words.index("|") if "|" in words else len(words) - 1
        keywords |= {word: at >= bar for at, word in enumerate(words) if word != "|"}
    return keywords


def task_at(lines: list[str], at: int, keywords: Mapping[str, bool] | None = None) -> Task | None:
    """`keywords` are those that its file declares."""
    first = lines[at].replace("\u00a0", " ")  # as text pasted from a web page has
    if keywords and (found := _ANY_KEYWORD.match(first)) and found["word"] in keywords:
        closed = keywords[found["word"]]
    elif found := _CHECKBOX.match(first) or _KEYWORD.match(first):
        closed = bool(found["closed"])
    else:
        return None
    text = words = _AFTERTHOUGHT.sub("", found["text"]).strip()
    title = _MARKUP.sub(lambda markup: "".join(markup.groups("")), text).strip() or text
    planning = ""
    for line in lines[at + 1 : at + 3]:
        if not _PLANNING.match(line):
            break
        planning += f"\n{line}"
    if due := _DEADLINE.search(planning) or _SCHEDULED.search(planning):
        text, words = f"{text} (due {due[1]})", found["text"] + planning
        title = f"{title} (due {due[1]})"
    elif (scheduled := _HOURGLASS.search(title)) and not _HAS_DEADLINE.search(title):
        title = f"{_HOURGLASS.sub('', title)} (due {scheduled[1] or scheduled[2]})"
    return Task(title, closed, found["whole"], words, text)


def tasks_in(lines: list[str], keywords: Mapping[str, bool] | None = None) -> Iterator[Task]:
    return filter(None, (task_at(lines, at, keywords) for at in range(len(lines))))


def prose(text: str, inside: str = "") -> tuple[str, str]:
    """The text without its comments and blocks of code, and the opener of the one that is still open at its end.

    `inside` is the same for the passage before.
    """
    if inside == TEMPLATE:
        return "", inside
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
    if opener.startswith("*"):  # A heading that is commented out or archived takes all beneath it along.
        return re.compile(rf"^(?=\*{{1,{len(opener)}}} )", re.MULTILINE)
    if opener in ("<!--", "%%"):
        return re.compile("-->" if opener == "<!--" else "%%")
    return re.compile(rf"^[ \t>]{{0,40}}{re.escape(opener.replace('begin', 'end'))}", re.MULTILINE | re.IGNORECASE)
