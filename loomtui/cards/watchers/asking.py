"""Whether a mail's own words ask something of its reader. It errs toward no: a needless card costs more."""

import re
from collections.abc import Iterator
from functools import lru_cache

_READ = 20_000  # a question further down than this is not what the mail is about
_LINK = re.compile(r"(?:\b[a-z]{2,10}://|\bwww\.|\bmailto:)[^\s<>]*[^\s<>?.,!)]", re.IGNORECASE)
_QUOTED = re.compile(r"“[^”\n]{1,300}”|\"[^\"\n]{1,300}\"|„[^“\n]{1,300}“|«[^»\n]{1,300}»|「[^」\n]{1,300}」")
# A Latin question mark inside a word is part of an address, or a character that was lost on the way.
_END = re.compile(
    r"[?!.]{1,9}(?![\w=&%])|[？؟\u037e‽⁇፧。！]|(?<=[\u0370-\u03ff]);|\n[ \t]*\n|\n(?=[ \t]*(?:[-*•]|\d+[.)]) )"
)
_QUESTION = re.compile(r"(?:[?？؟\u037e‽⁇፧]|(?<=[\u0370-\u03ff]);)[?!]*$|՞")
_SIGNATURE = re.compile(r"(?:--|—|_{5,})\s*|(?:sent from my|get outlook for) .*", re.IGNORECASE)
_SIGN_OFF = re.compile(
    r"(?:(?:all the |best |kind |warm |many )?(?:best|regards|wishes|thanks)|thank you|cheers|sincerely|yours"
    r"|(?:viele |beste |liebe |mit freundlichen )?grü(?:ß|ss)en?|cordialement|saludos|un saludo)[,.!]?",
    re.IGNORECASE,
)
_GREETING = re.compile(r"(?:hi|hello|hey|dear|hallo|hola|bonjour)\b ?([^\n,:!.?]{0,60})[,:!.\n]\s*", re.IGNORECASE)
_EVERYONE = re.compile(r"all|both|every(?:one|body)|team|folks|there|guys|again|zusammen|\b(?:mrs?|ms|dr|prof)\b", re.I)
_SMALL_TALK = re.compile(
    r"(?:how(?: are|'s| is| have| was) (?:you|things|it going|everything|life|your (?:weekend|holiday|trip))"
    r"(?: been| doing| going| today)?|(?:(?:have|got) )?(?:any )?questions|need help|who knew|guess what"
    r"|wie geht(?:'s| es dir| es ihnen)|ça va|¿?(?:qué tal|cómo estás))\W*",
    re.IGNORECASE,
)
_REQUEST = re.compile(
    r"(?:^|, |\band )(?:(?:please|kindly),? (?!find|see|note|do not|don't|feel|disregard|ignore|excuse|accept|be |"
    r"consider the env|keep in mind|enjoy|"
    r"(?:let \w+ know|reach out|contact|call|get in touch).{0,20} (?:if|should|with any))"
    r"|(?:could|can|would|will) you |let me know (?:by|whether|what|when|which|who|how|your) )"
    r"|\b(?:i|we) need (?:you to|your) ",
    re.IGNORECASE,
)


def question_in(text: str, author: str | None = None) -> str | None:
    """The first sentence that asks or requests something."""
    return _first_question(text[:_READ], author)


@lru_cache(maxsize=2048)  # Every tick reads the same fortnight of mail.
def _first_question(text: str, author: str | None) -> str | None:
    body = _QUOTED.sub("“…”", _LINK.sub("(link)", _without_signature(text, author)))
    if greeting := _GREETING.match(body):
        body = body[greeting.end() :]
    for sentence in _sentences(body):
        if _SMALL_TALK.fullmatch(sentence) or not any(letter.isalpha() for letter in sentence):
            continue
        if _QUESTION.search(sentence) or (_REQUEST.search(sentence) and not sentence.lower().startswith("if ")):
            return sentence
    return None


def greets_another(text: str, name: str) -> bool:
    """Whether it opens with someone else's name, and never mentions this one."""
    greeting, first = _GREETING.match(text), next(iter(name.split()), "")
    if not first or not greeting or not greeting[1].strip() or _EVERYONE.search(greeting[1]):
        return False
    return first.casefold() not in text[:_READ].casefold()


def _sentences(text: str) -> Iterator[str]:
    start = 0
    for end in (*(found.end() for found in _END.finditer(text)), len(text)):
        yield " ".join(text[start:end].split()).lstrip("-*• ")
        start = end


def _without_signature(text: str, author: str | None) -> str:
    lines = [line.strip() for line in text.strip().split("\n") if not line.lstrip().startswith(">")]
    name = (author or "").partition("<")[0].strip().casefold()
    names = {name, *name.split()[:1]} - {""}
    for at, line in enumerate(lines):
        after = next(filter(None, lines[at + 1 : at + 3]), "")
        signed = _SIGN_OFF.fullmatch(line) and len(after.split()) <= 4 and not _QUESTION.search(after)
        if _SIGNATURE.fullmatch(line) or (at and (signed or line.casefold().lstrip("-– ") in names)):
            postscripts = [later for later in lines[at:] if re.match(r"(?i)p\.?s\b", later)]
            return "\n".join([*lines[:at], "", *(re.sub(r"(?i)^p\.?s\W*", "", line) for line in postscripts)])
    return "\n".join(lines)
