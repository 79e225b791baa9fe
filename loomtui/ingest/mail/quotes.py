"""Parts what a mail's author wrote from what they quoted or forwarded."""

import re
from dataclasses import dataclass

_WROTE = re.compile(r"(?i)\b(?:wrote|writes|schrieb|a écrit|escribió|ha scritto|escreveu|schreef|skrev|napisał)|写道|@")
_ORIGINAL = re.compile(
    r"(?i)-{2,20} ?(?:original message|ursprüngliche nachricht|message d'origine|mensaje original) ?-{2,20}"
)
_FORWARD = re.compile(
    r"(?i)-{2,20} ?(?:forwarded|weitergeleitete nachricht|message transféré|mensaje reenviado)|begin forwarded message:"
)
_QUOTED_FORWARD = re.compile(r"^> ?(Begin forwarded message:)", re.MULTILINE)
_FORWARD_SUBJECT = re.compile(r"(?i)(?:fwd?|wg|tr|rv) ?:")
_FROM = re.compile(r"\*{0,2}(?:From|Von|De|Da|Van|Från|发件人) ?[:：]\*{0,2} ?(.+)")
_SENT = re.compile(
    r"\*{0,2}(?:Sent|Date|Gesendet|Datum|Envoyé|Enviado(?: el)?|Inviato|Verzonden|Skickat|发送时间) ?[:：]"
)
_SUBJECT = re.compile(r"\*{0,2}(?:Subject|Betreff|Objet|Asunto|Assunto|Oggetto|Onderwerp|Ämne|主题) ?[:：]")


@dataclass(frozen=True, slots=True)
class Body:
    own: str
    quoted: str = ""
    forwarded: str = ""
    forwarded_from: str | None = None


def split_body(text: str, subject: str) -> Body:
    is_forward = _FORWARD_SUBJECT.match(subject) is not None
    # Some programs mark what they forward as a quotation.
    lines = (_QUOTED_FORWARD.sub(r"\1", text, count=1) if is_forward else text).split("\n")
    cut = next((at for at in range(len(lines)) if _starts_older_mail(lines, at)), len(lines))
    own: list[str] = []
    quoted: list[str] = []
    for line in lines[:cut]:
        if line.lstrip(" ").startswith(">"):
            quoted += [*_take_attribution(own), line]
        else:
            own.append(line.rstrip())
    written = re.sub(r"\n{3,}", "\n\n", "\n".join(own)).strip("\n_")
    older = lines[cut:]
    if older and (is_forward or _FORWARD.match(older[0].strip())):
        older = [line.removeprefix(">").strip() for line in older]
        sender = next((found[1] for line in older[:8] if (found := _FROM.match(line))), None)
        return Body(written.strip(), "\n".join(quoted), "\n".join(older).strip(), sender)
    return Body(written.strip(), "\n".join(quoted + older).strip())


def _starts_older_mail(lines: list[str], at: int) -> bool:
    line = lines[at].strip()
    if _ORIGINAL.match(line) or _FORWARD.match(line):
        return True
    # Outlook marks nothing: the older mail simply begins, with its headers.
    # An itinerary has "From:" and "Date:" too, but no subject.
    below = [after.strip() for after in lines[at + 1 : at + 12]] if _FROM.match(line) else []
    return any(map(_SENT.match, below[:5])) and any(map(_SUBJECT.match, below))


def _take_attribution(own: list[str]) -> list[str]:
    """Removes "On Monday, Ann wrote:" from the end of `own`. Mail programs may wrap it over two lines."""
    end = len(own) - 1
    while end > max(0, len(own) - 4) and not own[end]:
        end -= 1
    if end < 0 or len(own[end]) > 300 or not own[end].endswith((":", "：")) or not _WROTE.search(own[end]):
        return []
    openers = ("On ", "Am ", "Le ", "El ", "Il ", "Op ", "Em ")
    wrapped = end and not own[end].startswith(openers) and own[end - 1].startswith(openers)
    start = end - 1 if wrapped and re.search(r"\d", own[end - 1]) else end
    taken = own[start:]
    del own[start:]
    return taken
