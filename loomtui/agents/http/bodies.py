"""What the routes take, and the few answers that are not values of the domain."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import AwareDatetime, BaseModel, BeforeValidator, ConfigDict, Field

from loomtui.domain.goals import TaskState
from loomtui.domain.guests import Scope


def _written_as_iso(value: object) -> object:
    if not isinstance(value, str) or not "1000" <= value[:4] <= "9000" or value[4:5] != "-":
        raise ValueError("a time is ISO 8601 with an offset, such as 2026-03-09T09:00:00+01:00")
    return value


Time = Annotated[AwareDatetime, BeforeValidator(_written_as_iso)]
Text = Annotated[str, Field(min_length=1, max_length=10_000)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class NewClaim(Body):
    text: Text
    kind: str = "note"
    about: str | None = None
    hypothesis: Annotated[bool, Field(strict=True)] = False


class NewCard(Body):
    title: Text
    why: str = ""
    evidence: list[str] = []
    due: Time | None = None
    mail_to: list[str] = []
    draft: str | None = None


class TaskUpdate(Body):
    state: TaskState
    reason: str | None = None
    until: Time | None = None
    reply_from: str | None = None
    ruling_on: str | None = None


class Approval(Body):
    digest: Annotated[str, Field(description="The card's `digest`, which binds the approval to what you saw")]
    choice: Annotated[int | None, Field(ge=1, le=1000, strict=True)] = None


class Edit(Body):
    text: str


class Later(Body):
    until: Time


class Skip(Body):
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class Failure:
    error: str


@dataclass(frozen=True, slots=True)
class Health:
    version: str


@dataclass(frozen=True, slots=True)
class OperationInfo:
    name: str
    scope: Scope
    description: str
    arguments: dict[str, Any]
