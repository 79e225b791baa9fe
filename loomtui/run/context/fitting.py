"""Fits candidates to a token budget, in the order given, and records what did not go in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from loomtui.domain.context import Item, LeftOut, Section, WorkingContext
from loomtui.domain.errors import Refused
from loomtui.models.tokens import count_tokens
from loomtui.run.context.parts import TITLES, Candidate


class BudgetTooSmall(Refused):
    def __init__(self, needed: int, budget: int) -> None:
        super().__init__(
            f"Goals, constraints and permissions are never trimmed, and need {needed} tokens; the budget is {budget}. "
            f"Allow at least {needed}, or retire a goal or constraint."
        )
        self.needed = needed


@dataclass(frozen=True, slots=True)
class Listed:
    """All the members of a list, so that the context can say how many of them it does not show."""

    section: str
    noun: str
    ids: Sequence[str]


def fit(
    candidates: Sequence[Candidate],
    lists: Sequence[Listed],
    budget: int,
    left_out: list[LeftOut],
    scores: dict[str, float],
    hides: Callable[[Candidate], bool],
) -> WorkingContext:
    page = _Page(budget, hides)
    for candidate in candidates:
        if candidate.required:
            page.offer(candidate)
    if page.used > budget:
        raise BudgetTooSmall(page.used, budget)

    # Room is kept for the notes on what was cut, unless the budget is so tight that they would crowd out the rest.
    reserve = sum(page.cost(listed.section, _cut_note(listed, set())) for listed in lists)
    page.budget -= reserve if reserve <= (budget - page.used) // 2 else 0
    for candidate in candidates:
        if not candidate.required:
            page.offer(candidate)
    page.budget = budget
    shown = {item.id for items in page.chosen.values() for item in items}
    for listed in lists:
        page.offer(Candidate(listed.section, _cut_note(listed, shown)))

    sections = []
    for name, items in page.chosen.items():
        scored = tuple(replace(item, score=scores[item.id]) if item.id in scores else item for item in items)
        sections.append(Section(name, TITLES[name], scored, sum(count_tokens(item.text) for item in items)))
    text = "\n".join(section.text for section in sections if section.items)
    return WorkingContext(text, count_tokens(text), tuple(sections), tuple(dict.fromkeys([*left_out, *page.left_out])))


def _cut_note(listed: Listed, shown: set[str | None]) -> tuple[Item, ...]:
    cut = len(set(listed.ids) - shown)
    return (Item(text=f"({listed.noun}: {cut} more not shown)", reason="its list was cut"),) if cut else ()


class _Page:
    """The context while it is filled."""

    def __init__(self, budget: int, hides: Callable[[Candidate], bool]) -> None:
        self.budget = budget
        self.used = -1  # Each line is charged its line break, and the last has none.
        self.chosen: dict[str, list[Item]] = {name: [] for name in TITLES}
        self.left_out: list[LeftOut] = []
        self._hides = hides
        self._placed: set[str] = set()

    def cost(self, section: str, items: Sequence[Item]) -> int:
        heading = [f"# {TITLES[section]}"] if items and not self.chosen[section] else []
        return sum(count_tokens(line) + 1 for line in [*heading, *(item.text for item in items)])

    def offer(self, candidate: Candidate) -> None:
        name = candidate.section
        items = [item for item in candidate.items if item.id not in self._placed]
        if not items:
            return
        if self._hides(candidate):
            self.left_out += [LeftOut(item.id, name, "it is local-only, and the model is remote") for item in items]
            self._placed.update(item.id for item in items if item.id)
            if not candidate.required:
                return
            items = [Item(text=f"[{items[0].id}] is local-only, and withheld.", reason="it holds all the same")]
        cost = self.cost(name, items) if candidate.required or self.used < self.budget else 1
        if candidate.required or self.used + cost <= self.budget:
            self.chosen[name] += items
            self.used += cost
            self._placed.update(item.id for item in items if item.id)
        else:
            self.left_out += [LeftOut(item.id, name, "it did not fit the budget") for item in items]
