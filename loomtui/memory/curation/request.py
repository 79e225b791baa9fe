"""Fits some records, and the claims that they may bear on, into one request."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from loomtui.domain.claims import Claim
from loomtui.domain.records import Record, Voice
from loomtui.domain.text import one_line
from loomtui.models.prompts import prompt
from loomtui.models.tokens import count_tokens, cut_to_tokens
from loomtui.models.values import Message

_HEADING_TOKENS = 60
_EARLIER_TOKENS = 80
_CLAIMS_SHARE = 0.3


@dataclass(frozen=True, slots=True)
class Request:
    records: Sequence[Record]  # oldest first
    earlier: Sequence[Record]  # shown only so that the others can be understood
    known: Sequence[Claim]
    budget: int  # tokens for all three

    @property
    def mixed(self) -> bool:
        """Whether the model sees anything that is not the user's own word."""
        voices = [item.voice for items in (self.records, self.earlier, self.known) for item in items]
        return any(voice is not Voice.USER for voice in voices)

    @property
    def local_only(self) -> bool:
        return any(item.local_only for items in (self.records, self.earlier, self.known) for item in items)

    def messages(self, user: str) -> list[Message]:
        """Outside text goes in as JSON strings, so that it cannot pass for a heading or for another record."""
        material = prompt(
            __package__,
            "material",
            known=_lines(map(_claim, self.known)),
            earlier=_lines(_record(record, _EARLIER_TOKENS) for record in self.earlier),
            records=_lines(_record(record, _for_records(self.budget)) for record in self.records),
        )
        rules = prompt(__package__, "extract", user=user or "the user")
        return [{"role": "system", "content": rules}, {"role": "user", "content": material}]


def records_that_fit(newest_first: Sequence[Record], budget: int) -> list[Record]:
    """At least one, oldest first. Of one that is too long, the opening is read."""
    left = _for_records(budget)
    taken: list[Record] = []
    for record in newest_first:
        left -= count_tokens(record.text[: budget * 8]) + _HEADING_TOKENS
        if taken and left < 0:
            break
        taken.append(record)
    return taken[::-1]


def claims_that_fit(claims: Iterable[Claim], budget: int) -> list[Claim]:
    left, taken = budget * _CLAIMS_SHARE, []
    for claim in claims:
        if (left := left - count_tokens(_lines([_claim(claim)]))) < 0:
            break
        taken.append(claim)
    return taken


def _for_records(budget: int) -> int:
    return int(budget * (1 - _CLAIMS_SHARE))


def _record(record: Record, tokens: int) -> dict[str, object]:
    return {
        "id": record.id,
        "author": one_line(record.author or "", 80),
        "by_user": record.voice is Voice.USER,
        "written": f"{record.time:%A %Y-%m-%d %H:%M}" if record.time else "unknown",
        "title": one_line(" ".join(filter(None, (record.title, record.place))), 120),
        "text": cut_to_tokens(record.text, tokens),
    }


def _claim(claim: Claim) -> dict[str, object]:
    return {
        "id": claim.id,
        "basis": claim.basis,
        "topic": claim.about,
        "since": f"{claim.valid_from:%Y-%m-%d}",
        "text": one_line(claim.text, 240),
    }


def _lines(objects: Iterable[dict[str, object]]) -> str:
    filled = ({key: value for key, value in fields.items() if value} for fields in objects)
    return "\n".join(json.dumps(fields, ensure_ascii=False) for fields in filled) or "(none)"
