"""Parts what a mail's author wrote from what they quoted or forwarded, and gives each older mail its own author."""

import re
from dataclasses import dataclass, field, replace

from loomtui.ingest.mail import phrases
from loomtui.ingest.mail.intros import Intro, intros, is_marked

_DEEPEST = 12  # levels of ">" that are taken apart
_END_OF_FORWARD = re.compile(r"(?i)-{2,20} ?end (?:of )?forwarded message ?-{2,20}")
_LONGEST_WARNING = 600


@dataclass(frozen=True, slots=True)
class Older:
    """A mail inside another's text."""

    intro: Intro
    text: str


@dataclass(frozen=True, slots=True)
class Body:
    own: str
    quoted: str  # the rest as it was written, less what is forwarded
    older: list[Older]


@dataclass(slots=True)
class _Part:
    """The lines of one author, and the `>` quotations among them, each under its intro."""

    intro: Intro
    lines: list[str] = field(default_factory=list)
    marked: list[tuple[Intro, list[str]]] = field(default_factory=list)
    others: list[str] = field(default_factory=list)  # those quotations and intros as they were written


def split_body(text: str, subject: str, author: str = "") -> Body:
    lines = text.split("\n")
    first, *below = _parts(lines, Intro(forward=bool(phrases.FORWARD_SUBJECT.match(subject))))
    answers = _take_answers(below[0], author) if below else []
    own, warning = _without_warning(_tidy([*first.lines, "", *answers]))
    older = [*_quoted_in(first, 1), *(mail for part in below for mail in _mails(part, 1))]
    rest = lines[below[0].intro.start :] if below and not below[0].intro.forward else []
    marked = [] if any(intro.forward for intro, _ in first.marked) else first.others
    return Body(own, "\n".join([warning, *marked, *rest]).strip(), older)


def _parts(lines: list[str], outer: Intro) -> list[_Part]:
    """An intro with no `>` below it hands all that follows to another author. With marks, the author may go on."""
    parts = [part := _Part(outer)]
    starts = {intro.start: intro for intro in intros(lines)}
    at = 0
    while at < len(lines):
        line = lines[at]
        if intro := starts.get(at):
            intro = replace(intro, forward=intro.forward or part.intro.forward)
            if is_marked(next((line for line in lines[intro.end : intro.end + 4] if line.strip()), "")):
                part.marked.append((intro, []))
                part.others += lines[at : intro.end]
            else:
                parts.append(part := _Part(intro))
            at = intro.end
            continue
        if is_marked(line):
            if not part.marked:
                part.marked.append((Intro(forward=part.intro.forward), []))
            part.marked[-1][1].append(line.lstrip()[1:].removeprefix(" "))
            part.others.append(line)
        elif len(parts) > 1 and _END_OF_FORWARD.match(line):
            part = parts[0]
        else:
            part.lines.append(line.rstrip())
        at += 1
    return parts


def _mails(part: _Part, depth: int) -> list[Older]:
    text, _ = _without_warning(_tidy(part.lines))
    return [*([Older(part.intro, text)] if text else []), *_quoted_in(part, depth)]


def _quoted_in(part: _Part, depth: int) -> list[Older]:
    found = []
    for intro, lines in part.marked:
        if depth > _DEEPEST:
            found.append(Older(Intro(forward=intro.forward), _tidy([line.lstrip("> ") for line in lines])))
            continue
        first, *below = _parts(lines, intro)
        if below and not intro.author and not _tidy(first.lines):  # Apple Mail puts the intro inside the marks.
            below[0].intro = intro.joined(below[0].intro)
        for inner in (first, *below):
            found += _mails(inner, depth + 1)
    return found


def _take_answers(quotation: _Part, author: str) -> list[str]:
    """Removes the lines that the author typed into an unmarked quotation, signed like `[NL]` or `Nora:`."""
    names = re.findall(r"\w+", " ".join(reversed(author.split(","))))[:4]
    if len(names) < 2 or "@" in author or quotation.intro.forward or quotation.intro.author == author:
        return []
    tag = "|".join(map(re.escape, (names[0][0] + names[-1][0], names[0], " ".join(names))))
    signed = re.compile(rf"[\s*]{{0,9}}(?:[\[(<](?:{tag}):?[\])>]|(?:{tag})(?: ?>|: ))[\s*>:]*\S")
    if names[0] in quotation.intro.author:
        return []
    answers = [line.strip() for line in quotation.lines if signed.match(line)]
    # "Nora: can you...?" once is someone who speaks to her.
    if len(answers) == 1 and answers[0].startswith(names[0]):
        return []
    quotation.lines = [line for line in quotation.lines if not signed.match(line)]
    return answers


def _without_warning(text: str) -> tuple[str, str]:
    """The text without the warning that a gateway put above or below it, and that warning."""
    paragraphs, warnings = text.split("\n\n"), []
    for end in (0, 0, -1):
        paragraph = paragraphs[end] if paragraphs else ""
        if not phrases.GATEWAY_WARNING.match(" ".join(paragraph[:_LONGEST_WARNING].split())):
            continue
        # The author's words may follow with no blank line between.
        sentences = re.split(r"(?<=[.!\]*])(?=\s)", paragraph)
        size = 1
        while size < len(sentences) and _is_advice(sentences[size]):
            size += 1
        warnings.append("".join(sentences[:size]))
        paragraphs[end] = "".join(sentences[size:]).strip()
        if not paragraphs[end]:
            del paragraphs[end]
    return _tidy(["\n\n".join(paragraphs)]), "\n".join(warnings)


def _is_advice(sentence: str) -> bool:
    return bool(phrases.GATEWAY_ADVICE.search(sentence) or phrases.GATEWAY_WARNING.match(sentence.strip()))


def _tidy(lines: list[str]) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip("\n_").strip()
