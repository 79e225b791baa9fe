"""Fits candidates to a token budget, in the order given, and records what did not go in."""

from collections.abc import Iterable
from dataclasses import replace

from loomtui.domain.context import Item, LeftOut, Section, WorkingContext
from loomtui.domain.errors import Refused
from loomtui.models.tokens import count_tokens
from loomtui.runtime.context.parts import TITLES, Candidate


class BudgetTooSmall(Refused):
    def __init__(self, needed: int, budget: int) -> None:
        super().__init__(
            f"Goals, constraints and permissions are never trimmed, and need {needed} tokens; the budget is {budget}. "
            f"Allow at least {needed}, or retire a goal or constraint."
        )
        self.needed = needed


def fit(
    candidates: Iterable[Candidate], budget: int, left_out: list[LeftOut], scores: dict[str, float], *, remote: bool
) -> WorkingContext:
    chosen: dict[str, list[Item]] = {name: [] for name in TITLES}
    placed: set[str] = set()
    used = -1  # Each line is charged its line break, and the last has none.
    for candidate in sorted(candidates, key=lambda candidate: not candidate.required):
        name = candidate.section
        items = [item for item in candidate.items if item.id not in placed]
        if not items:
            continue
        if remote and candidate.local_only:
            left_out += [LeftOut(item.id, name, "it is local-only, and the model is remote") for item in items]
            placed.update(item.id for item in items if item.id)
            if not candidate.required:
                continue
            items = [Item(text=f"[{items[0].id}] is local-only, and withheld.", reason="it holds all the same")]
        lines = [item.text for item in items] + ([] if chosen[name] else [f"# {TITLES[name]}"])
        cost = sum(count_tokens(line) + 1 for line in lines) if candidate.required or used < budget else 1
        if candidate.required or used + cost <= budget:
            chosen[name] += [replace(item, score=scores[item.id]) if item.id in scores else item for item in items]
            used += cost
        else:
            left_out += [LeftOut(item.id, name, "it did not fit the budget") for item in items]
            continue
        placed.update(item.id for item in items if item.id)
    if used > budget:
        raise BudgetTooSmall(used, budget)
    sections = tuple(
        Section(name, TITLES[name], tuple(items), sum(count_tokens(item.text) for item in items))
        for name, items in chosen.items()
    )
    text = "\n".join(section.text for section in sections if section.items)
    return WorkingContext(text, count_tokens(text), sections, tuple(dict.fromkeys(left_out)))
