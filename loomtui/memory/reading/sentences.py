"""Cuts a record's own words into sentences, leaving out its greeting, its signature and any code."""

import re
from dataclasses import dataclass

MOST_CHARACTERS = 20_000  # What stands further down than this is not what a mail is about.
_LONGEST = 500
_WRAPPED = 48  # A line at least this long may have been broken by a mail program.
_BULLET = re.compile(r"(?:[-*•+]|\d{1,2}[.)])\s+|#{1,6}\s+|p\.?\s?p?\.?s\b\W*", re.IGNORECASE)
# A Latin question mark inside a word is part of an address, or a character that was lost on the way.
_END = re.compile(r"[?!.]{1,9}[\"”')]?(?=\s|$)|[？؟\u037e‽⁇፧。！]|(?<=[\u0370-\u03ff]);")
_ABBREVIATION = re.compile(r"(?:\b(?:mrs?|ms|dr|prof|st|vs|inc|ltd|approx|e\.g|i\.e|[ap]\.m)|(?-i:\b[A-Z]))\.$", re.I)
_QUESTION = re.compile(r"(?:[?？؟\u037e‽⁇፧]|(?<=[\u0370-\u03ff]);)[?!]*\)?$|՞")
_SIGNATURE = re.compile(r"(?:--|—|_{5,})\s*|(?:sent from my|get outlook for) .*", re.IGNORECASE)
_SIGN_OFF = re.compile(
    r"(?:(?:all the |best |kind |warm |many )?(?:best|regards|wishes|thanks)|thank you|cheers|sincerely|yours"
    r"|(?:viele |beste |liebe |mit freundlichen )?grü(?:ß|ss)en?|cordialement|saludos|un saludo)[,.!]?",
    re.IGNORECASE,
)
_GREETING = re.compile(
    r"(?:hi|hello|hey|dear|hallo|hola|bonjour|(?:good )?(?:morning|afternoon|evening))\b"
    r" ?((?:(?:mrs?|ms|dr|prof)\. )?(?:[^\s,:!.?–—-]{1,30} ?){0,4})(?:[,:!.\n–—-]|$)\s*",
    re.IGNORECASE,
)
_AFTER_A_NAME = re.compile(r", | [(|·•–—-]")
_POSTSCRIPT = re.compile(r"p\.?s\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Prose:
    sentences: list[str]
    greeted: str  # whom it opens with, as in "Hi Dana and Lee"


def split(text: str, author: str | None = None, *, letter: bool = True) -> Prose:
    """Each sentence is verbatim, but for white space. Only a `letter` has a greeting and a signature."""
    lines = _prose_lines(text[:MOST_CHARACTERS])
    greeted = ""
    if letter:
        body = "\n".join(_without_signature(lines, author))
        if greeting := _GREETING.match(body):
            greeted, body = greeting[1].strip(), body[greeting.end() :]
        lines = body.split("\n")
    found = [sentence for paragraph in _paragraphs(lines) for sentence in _sentences(paragraph)]
    return Prose([sentence for sentence in found if any(letter.isalpha() for letter in sentence)], greeted)


def unwrapped(text: str) -> str:
    """One line for each paragraph, for a screen to wrap as it needs."""
    return "\n".join(_paragraphs(_prose_lines(text)))


def is_question(sentence: str) -> bool:
    """By its question mark, in any script."""
    return _QUESTION.search(sentence) is not None


def _prose_lines(text: str) -> list[str]:
    lines, fenced = [], False
    for line in map(str.strip, text.strip().split("\n")):
        fence = line.startswith(("```", "~~~"))
        fenced ^= fence
        lines.append("" if fence or fenced or line.startswith(">") else line)
    return lines


def _without_signature(lines: list[str], author: str | None) -> list[str]:
    name = (author or "").partition("<")[0].strip().casefold()
    initials = "".join(word[0] for word in name.split())
    names = {name, *name.split()[:1], initials, initials[:1]} - {""}
    for at, line in enumerate(lines):
        after = next(filter(None, lines[at + 1 : at + 3]), "")
        signed = _SIGN_OFF.fullmatch(line) and _could_be_a_name(after)
        # A full name may have a title or a firm after it.
        named = line.casefold().strip("-–./ ") in names or (
            " " in name and _AFTER_A_NAME.split(line.casefold())[0] == name
        )
        if _SIGNATURE.fullmatch(line) or (at and (signed or named)):
            return [*lines[:at], "", *filter(_POSTSCRIPT.match, lines[at:])]
    return lines


def _could_be_a_name(line: str) -> bool:
    """A name follows a sign-off. If a sentence follows, "Thanks!" was only the start of the mail."""
    words = line.split()
    is_sentence = line.endswith((".", "!", ":", "…")) and any(word.islower() for word in words[1:])
    return len(words) <= 4 and not is_sentence and not is_question(line)


def _paragraphs(lines: list[str]) -> list[str]:
    """Joins again the lines that a mail program has wrapped."""
    paragraphs: list[str] = []
    previous = ""
    for line in lines:
        bullet = _BULLET.match(line)
        if line and previous and not bullet and (len(previous) >= _WRAPPED or line[0].islower()):
            paragraphs[-1] += f" {line}"
        elif line:
            paragraphs.append(line[bullet.end() :] if bullet else line)
        previous = line
    return paragraphs


def _sentences(paragraph: str) -> list[str]:
    found, start = [], 0
    for end in _END.finditer(paragraph):
        if not _ABBREVIATION.search(paragraph, max(start, end.start() - 8), end.end()):
            found.append(paragraph[start : end.end()])
            start = end.end()
    found.append(paragraph[start:])
    return [" ".join(sentence.split())[-_LONGEST:] for sentence in found]
