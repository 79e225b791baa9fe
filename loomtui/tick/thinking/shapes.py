"""What a model is asked to answer with. Anything else is rejected before it is stored."""

import re
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from msgspec import Meta

from loomtui.domain.text import folded

Sentence = Annotated[str, Meta(min_length=1, max_length=400)]
Text = Annotated[str, Meta(min_length=1)]


@dataclass(frozen=True, slots=True)
class Draft:
    text: Text
    evidence: list[str]


@dataclass(frozen=True, slots=True)
class Step:
    text: Sentence
    why: Sentence
    work: Literal["outline", "shortlist", "outreach", "manual"]


def distinct(steps: list[Step]) -> list[Step]:
    """Small models number their steps, and repeat them."""
    bare = (replace(step, text=re.sub(r"^\d\d?[.)] (?=\S)", "", step.text)) for step in steps)
    return list({folded(step.text): step for step in bare}.values())


@dataclass(frozen=True, slots=True)
class Plan:
    steps: Annotated[list[Step], Meta(min_length=1, max_length=6)]


@dataclass(frozen=True, slots=True)
class Revision:
    failed: Annotated[list[Sentence], Meta(max_length=5)]
    holds: Annotated[list[Sentence], Meta(max_length=5)]
    reworded: Sentence
    steps: Annotated[list[Step], Meta(max_length=3)]


@dataclass(frozen=True, slots=True)
class Contact:
    to: Sentence
    subject: Sentence
    body: Text
    why: Sentence
    evidence: list[str]


@dataclass(frozen=True, slots=True)
class Outreach:
    mails: Annotated[list[Contact], Meta(max_length=4)]
