"""Ids are a letter and a row number, short enough to type and to cite: `r903`, `c41`."""

import re
from enum import StrEnum

from loomtui.domain.errors import NotFound

_ID = re.compile(r"([a-z])([0-9]{1,18})")


class IdKind(StrEnum):
    RECORD = "r"
    CLAIM = "c"
    CARD = "k"
    RUN = "n"
    SOURCE = "s"
    ENTITY = "p"
    CONVERSATION = "t"
    MESSAGE = "m"

    def of(self, number: int) -> str:
        return f"{self.value}{number}"

    def owns(self, id: str) -> bool:
        match = _ID.fullmatch(id)
        return match is not None and match[1] == self.value

    def number(self, id: str) -> int:
        if not self.owns(id):
            raise NotFound(f"{id!r} is not a {self.name.lower()} id; those look like {self.of(12)}.")
        return int(id[1:])

    def missing(self, id: str) -> NotFound:
        return NotFound(f"There is no {self.name.lower()} {id}.")
