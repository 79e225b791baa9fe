"""How a strategy fails."""

from loomtui.domain.errors import LoomError
from loomtui.domain.text import one_line


class StrategyError(LoomError):
    def __init__(self, file: str, line: int | None, problem: str) -> None:
        self.file, self.line, self.problem = file, line, one_line(problem, 400)
        super().__init__(f"{file}, line {line}: {self.problem}" if line else f"{file}: {self.problem}")
