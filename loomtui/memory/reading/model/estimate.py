"""What it would cost a model to read the queue, worked out from sizes alone."""

from dataclasses import dataclass
from math import ceil

from loomtui.domain.text import count
from loomtui.memory.reading.model import batching
from loomtui.memory.reading.model.batching import Room
from loomtui.memory.reading.model.request import rules
from loomtui.models.model import Model
from loomtui.models.values import ModelInfo
from loomtui.settings.sections.models import CurationConfig
from loomtui.store.curation import Size

_USUAL_MODEL = ModelInfo(window=128_000, max_output=4096, tools=True, vision=False)
_CHARACTERS_A_TOKEN = 4
_KNOWN_CLAIMS = 1500  # tokens in a usual request
_ANSWER_A_MAIL, _ANSWER_SHARE = 90, 0.1  # tokens, and the share of any other text


@dataclass(frozen=True, slots=True)
class Estimate:
    records: int
    calls: int
    tokens: int  # sent and received
    dollars: float  # 0 for a local model, and where the price is unknown
    days: int | None  # that it takes under the daily cap; None if the cap allows nothing
    older: int  # records that are too old to be sent unless asked for

    def __str__(self) -> str:
        price = f", ${max(self.dollars, 0.01):.2f}" if self.dollars else ""
        pace = f", over {self.days} days at the daily cap" if self.days and self.days > 1 else ""
        cost = f"about {count(self.calls, 'call')} and {self.tokens:,} tokens{price}{pace}"
        return f"Reading {count(self.records, 'record')} takes {cost}." if self.records else "Nothing waits to be read."


async def estimate(size: Size, older: int, model: Model | None, config: CurationConfig) -> Estimate:
    room = Room.within(await model.info() if model else _USUAL_MODEL)
    text = size.characters // _CHARACTERS_A_TOKEN
    shown = (
        text + size.mails * batching.MAIL_HEADING_TOKENS + (size.records - size.mails) * batching.TURN_HEADING_TOKENS
    )
    calls = max(ceil(shown / room.records), ceil(size.mails / room.mails))
    each_call = len(rules("")) // _CHARACTERS_A_TOKEN + batching.SCHEMA_TOKENS + min(_KNOWN_CLAIMS, room.claims)
    sent, received = shown + calls * each_call, size.mails * _ANSWER_A_MAIL + int(text * _ANSWER_SHARE)
    dollars = (await model.priced(sent, received)).cost if model else 0.0
    days = _days([(sent + received, config.daily_tokens), (dollars, config.daily_dollars)], 1 - config.new_mail_share)
    return Estimate(size.records, calls, sent + received, round(dollars, 4), days, older)


def _days(needs_and_caps: list[tuple[float, float]], share: float) -> int | None:
    if any(need and not cap * share for need, cap in needs_and_caps):
        return None
    return max((ceil(need / (cap * share)) for need, cap in needs_and_caps if need), default=0)
