"""Options: class attributes that become a settings form, saved for each conversation."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar, cast

from loomtui.domain.errors import BadInput

Value = str | bool | int | float
T = TypeVar("T", str, bool, int, float)

_SWITCH = dict.fromkeys(("on", "true", "yes", "1"), True) | dict.fromkeys(("off", "false", "no", "0"), False)


@dataclass(frozen=True, slots=True)
class Option:
    default: Value
    help: str = ""
    min: int | float | None = None
    max: int | float | None = None
    choices: tuple[str, ...] = ()

    @property
    def kind(self) -> str:
        if isinstance(self.default, str):
            return "choice" if self.choices else "text"
        return "switch" if isinstance(self.default, bool) else "number"

    @property
    def expects(self) -> str:
        if self.kind != "number":
            return {"choice": f"one of {', '.join(self.choices)}", "switch": "on or off", "text": "text"}[self.kind]
        ends = [f"{word} {end}" for word, end in (("from", self.min), ("up to", self.max)) if end is not None]
        return " ".join(["a whole number" if isinstance(self.default, int) else "a number", *ends])

    def parse(self, given: object) -> Value:
        """`given`, typed by the user or read from the store, as a value of this option."""
        text = str(given)
        value: Value | None
        if self.kind == "number":
            value = self._number(text)
        elif self.kind == "switch":
            value = _SWITCH.get(text.strip().lower())
        else:
            value = text if not self.choices or text in self.choices else None
        if value is None:
            raise BadInput(f"{text[:40]!r} is not {self.expects}.")
        return value

    def _number(self, text: str) -> int | float | None:
        try:
            number = int(text) if isinstance(self.default, int) else float(text)
            finite = math.isfinite(number)
        except (ValueError, OverflowError):
            return None
        inside = (self.min is None or number >= self.min) and (self.max is None or number <= self.max)
        return number if finite and inside else None


def option(
    default: T, *, help: str = "", min: float | None = None, max: float | None = None, choices: Sequence[str] = ()
) -> T:
    """Declare an option. Its default makes it text, a number or a switch; `choices` make it a choice."""
    if not isinstance(default, Value):
        raise TypeError("an option's default must be text, a number, True or False")
    if choices and not all(isinstance(value, str) for value in (default, *choices)):
        raise TypeError("choices and their default must be text")
    declared = Option(default, help, min, max, tuple(choices))
    declared.parse(default)
    return cast(T, declared)
