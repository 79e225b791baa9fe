"""Projects. A project is only a name, which claims, sources and conversations may carry."""

from dataclasses import dataclass

from loomtui.domain.errors import BadInput
from loomtui.domain.text import folded, one_line

_LONGEST = 100


@dataclass(frozen=True, slots=True)
class Project:
    name: str
    claims: int
    sources: int
    conversations: int


def project_name(typed: str | None) -> str | None:
    """Letter case and spacing make no difference. No text means no project."""
    if len(typed or "") > _LONGEST:
        raise BadInput(f"A project's name has at most {_LONGEST} characters.")
    return folded(one_line(typed or "", 2 * _LONGEST)) or None
