"""Fits slots into a model's window.

The user's message goes in whole, then the tool schemas, then this turn's tool results. Slots share the rest: each
is first held to its `max_share`; then the lowest priority is trimmed, down to its `min_share`; and only if that is
not enough, below it.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

from loomtui.chat import wording
from loomtui.chat.trace import SlotReport
from loomtui.chat.wording import Round, tokens_of
from loomtui.domain.errors import Refused
from loomtui.models.tokens import count_tokens, cut_to_tokens
from loomtui.models.values import Message, Tool
from loomtui.strategy.slots import INPUT_POSITION, Item, Slot, Trim

_MARK = " […] "
_MARK_TOKENS = count_tokens(_MARK) + 2
_WORTH_KEEPING = 24  # tokens of a text that is cut


class DoesNotFit(Refused):
    def __init__(self, what: str, needed: int, room: int) -> None:
        super().__init__(
            f"{what} needs about {needed:,} tokens, and the model has room for {max(room, 0):,} beside its reply. "
            "Shorten it, or use a model with a larger context_window."
        )


@dataclass(frozen=True, slots=True)
class Prompt:
    messages: list[Message]
    tools: list[Tool]
    slots: list[SlotReport]


def fit(
    slots: Sequence[Slot],
    user: Message,
    room: int,
    *,
    tools: Sequence[Tool] = (),
    rounds: Sequence[Round] = (),
    most: int | None = None,
) -> Prompt:
    """`room` is the window less the reply. `most` limits what slots and tool results take of it."""
    own, schemas = tokens_of([user]), tokens_of([], tools)
    if own > room:
        raise DoesNotFit("Your message", own, room)
    offered = list(tools)
    while tokens_of([], offered) > (room - own) // 2:
        offered.pop()
    reports = [SlotReport("your message", own, own, role="user")]
    if tools:
        why = "" if len(offered) == len(tools) else "schemas may take half the room"
        reports.append(SlotReport("tools", tokens_of([], offered), schemas, None, "", len(tools), len(offered), why))
    budget = min(room - sum(report.tokens for report in reports), most or room)
    native = bool(offered)
    fitting = [_Fitting(slot, native) for slot in slots]
    fixed = sum(one.tokens for one in fitting if one.slot.trim == "never")
    if fixed > budget:
        names = ", ".join(one.slot.name for one in fitting if one.slot.trim == "never")
        raise DoesNotFit(f"What may never be trimmed ({names})", fixed, budget)

    for one in fitting:
        one.trim(int(one.slot.max_share * budget), f"over its max_share of {one.slot.max_share:.0%}")
    spare = max((budget - fixed) // 2, budget - sum(one.tokens for one in fitting))
    results, report = _fit_rounds(rounds, spare, native)
    _share_out(fitting, budget, budget - report.tokens)

    numbers = count()
    ordered = sorted(fitting, key=lambda one: one.slot.position)
    before = [one for one in ordered if one.slot.position < INPUT_POSITION]
    messages = [message for one in before for message in wording.slot_messages(one.kept, numbers, native=native)]
    messages.append(user)
    for one in ordered[len(before) :]:
        messages += wording.slot_messages(one.kept, numbers, native=native)
    reports = [*(one.report for one in ordered), *reports, *([report] if rounds else [])]
    return Prompt(wording.merged([*messages, *results]), offered, reports)


def _share_out(fitting: "list[_Fitting]", budget: int, left: int) -> None:
    excess = sum(one.tokens for one in fitting) - left
    lowest_first = sorted(fitting, key=lambda one: -one.slot.priority)[::-1]  # Of equals, the later goes first.
    for spare_minimum in (True, False):
        for one in lowest_first:
            if excess <= 0:
                return
            floor, before = int(one.slot.min_share * budget) if spare_minimum else 0, one.tokens
            why = "the lowest priority when room ran out" if spare_minimum else "even the minimum shares did not fit"
            one.trim(max(floor, before - excess), why, floor)
            excess -= before - one.tokens


def _fit_rounds(rounds: Sequence[Round], room: int, native: bool) -> tuple[list[Message], SlotReport]:
    """Long results are cut first. Then the oldest rounds go, each call together with its result."""

    def worded(kept: Sequence[Round], each: int | None) -> list[Message]:
        if each is not None:
            kept = [replace(r, uses=tuple(replace(u, result=cut(u.result, each)) for u in r.uses)) for r in kept]
        return [message for one in kept for message in wording.round_messages(one, native=native)]

    kept, each, messages = list(rounds), room, worded(rounds, None)
    wanted = tokens_of(messages)
    while tokens_of(messages) > room:
        if each > 2 * _WORTH_KEEPING:
            each = each * 3 // 4
        else:
            kept.pop(0)
        messages = worded(kept, each)
    tokens = tokens_of(messages)
    why = "results may take half the room" if tokens < wanted else ""
    return messages, SlotReport("tool results", tokens, wanted, None, "tool", len(rounds), len(kept), why)


def cut(text: str, tokens: int, trim: Trim = "end") -> str:
    """`text` in at most `tokens`, with a mark where something was taken out."""
    if len(text) <= tokens * 8 and count_tokens(text) <= tokens:
        return text
    room = tokens - _MARK_TOKENS
    if room <= 0:
        return ""
    first = {"start": 0, "middle": room // 2}.get(trim, room)
    tail = text[len(text) - min(len(text), (room - first) * 8) :]
    while (size := count_tokens(tail)) > room - first:
        tail = tail[len(tail) - len(tail) * (room - first) // size :]
    return f"{cut_to_tokens(text, first)}{_MARK}{tail}".strip()


class _Fitting:
    """A slot while it is trimmed."""

    def __init__(self, slot: Slot, native: bool) -> None:
        self.slot = slot
        self._native = native
        self._alone = any(item.message for item in slot.items)
        self._frame = wording.frame_tokens(slot)
        self._items = deque((item, self._cost(item)) for item in slot.items)
        self._sum = sum(cost for _, cost in self._items)
        self._wanted = self.tokens
        self._why: list[str] = []
        self._dropped: list[str] = []

    @property
    def tokens(self) -> int:
        return self._sum + self._frame if self._items else 0

    @property
    def kept(self) -> Slot:
        return replace(self.slot, items=tuple(item for item, _ in self._items))

    @property
    def report(self) -> SlotReport:
        slot, why = self.slot, "; then ".join(self._why)
        counts = len(slot.items), len(self._items)
        role = "" if self._alone else slot.role
        return SlotReport(slot.name, self.tokens, self._wanted, slot.priority, role, *counts, why, tuple(self._dropped))

    def trim(self, target: int, why: str, floor: int = 0) -> None:
        """Get down to `target`, but take out no item whose loss would leave less than `floor`."""
        before, way = self.tokens, self.slot.trim
        if way == "never" or (way == "drop" and floor):
            return
        while self.tokens > target or (way == "drop" and 0 < self.tokens < before):
            index = {"start": 0, "middle": len(self._items) // 2}.get(way, len(self._items) - 1)
            if len(self._items) == 1 and way != "drop" and self._shorten(target):
                break
            if floor and self.tokens - self._items[index][1] < max(floor, self._frame + 1):
                break
            self._drop(index)
        # Several providers refuse a history that opens with a reply.
        if self.tokens < before and way == "start" and not floor and len(self._items) > 1:
            first = self._items[0][0].message
            if first and first.role == "assistant":
                self._drop(0)
        if self.tokens < before:
            self._why.append(why)

    def _cost(self, item: Item) -> int:
        return wording.item_tokens(item, native=self._native, alone=self._alone)

    def _drop(self, index: int) -> None:
        item, cost = self._items[index]
        del self._items[index]
        self._sum -= cost
        self._dropped += [item.id] if item.id else []

    def _shorten(self, target: int) -> bool:
        """Cut the text of the last item left. Its tool calls go, together with their results."""
        item, room = self._items[0][0], target - self._frame - wording.PER_MESSAGE
        if room < _WORTH_KEEPING:
            return False
        if item.message:
            text = cut(item.message.text, room, self.slot.trim)
            item = replace(item, message=replace(item.message, text=text, tools=()))
        else:
            item = replace(item, text=cut(item.text, room, self.slot.trim))
        self._items[0] = item, self._cost(item)
        self._sum = self._items[0][1]
        return True
