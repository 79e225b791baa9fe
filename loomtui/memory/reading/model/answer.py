"""The shape of the model's answer. `prompts/read.md` explains each field to the model."""

from dataclasses import dataclass
from typing import Literal

from loomtui.domain.claims import Basis, Kind
from loomtui.domain.readings import Needs, Origin, Outcome


@dataclass
class When:
    words: str
    date: str


@dataclass
class ReportedAct:
    act: Literal["asks", "promises", "settles", "states", "changes", "repeats"]
    quotes: list[str]
    id: str | None = None
    text: str | None = None
    by: str | None = None
    to: str | None = None
    target: str | None = None
    outcome: Outcome | None = None
    unsure: bool | None = None
    kind: Kind | None = None
    basis: Basis | None = None
    topic: str | None = None
    due: When | None = None
    starts: When | None = None
    ends: When | None = None
    depends_on: list[str] | None = None
    goal: str | None = None
    supports: list[str] | None = None
    weakens: list[str] | None = None
    people: list[str] | None = None
    project: str | None = None


@dataclass
class ReportedReading:
    record: str
    acts: list[ReportedAct] | None = None
    needs: Needs | None = None
    why: str | None = None
    origin: Origin | None = None
    stakes: int | None = None
    at_stake: str | None = None
    for_me: bool | None = None


@dataclass
class Answer:
    readings: list[ReportedReading]
