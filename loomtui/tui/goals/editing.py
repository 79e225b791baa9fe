"""The dialogs that change a task or a goal. Today and the goals screen share them."""

from textual.widget import Widget

from loomtui.domain.claims import Claim
from loomtui.domain.text import one_line
from loomtui.domain.times import END_OF_DAY, moment, parse_time
from loomtui.loom import Loom
from loomtui.tui.widgets.dialogs import Ask, Choose
from loomtui.tui.widgets.keys import key_for

_NO_GOAL = "none"


class TaskEditing:
    """Each method returns the claim as it now is, or none if the user backed out."""

    def __init__(self, widget: Widget, loom: Loom, undo_key: str) -> None:
        """`undo_key` is the id of the widget's binding for `undo`."""
        self._widget = widget
        self._loom = loom
        self._undo_key = undo_key

    async def reword(self, claim: Claim) -> Claim | None:
        note = "A date in it, such as “by Friday”, becomes its due date."
        text = await self._widget.app.push_screen_wait(Ask("Edit", note, value=one_line(claim.text, 10_000)))
        return self.said("Changed", await self._loom.frontier.edit(claim.id, text=text)) if text else None

    async def redate(self, claim: Claim) -> Claim | None:
        now = self._loom.settings.clock.now()
        note = f"{one_line(claim.text)}\nSuch as fri, 30 March or in 2 weeks. Leave it empty for no date."
        question = Ask("When is it due?", note, check=lambda typed: typed and parse_time(typed, now))
        if (typed := await self._widget.app.push_screen_wait(question)) is None:
            return None
        due = parse_time(typed, now, default=END_OF_DAY) if typed else None
        return self.said("Changed", await self._loom.frontier.edit(claim.id, due=due, undated=not due))

    async def move(self, claim: Claim) -> Claim | None:
        goals = {goal.id: goal.text for goal in (await self._loom.frontier.tree()).goals if goal.id != claim.id}
        question = Choose("Move it under", goals | {_NO_GOAL: "No goal"}, one_line(claim.text))
        if not (goal := await self._widget.app.push_screen_wait(question)):
            return None
        return self.said("Moved", await self._loom.frontier.edit(claim.id, under=[goal] if goal in goals else []))

    async def delete(self, claim: Claim) -> Claim:
        return self.said("Deleted", await self._loom.frontier.delete(claim.id))

    async def undo(self) -> Claim:
        claim = await self._loom.frontier.undo()
        self._widget.notify(f"Undone: “{one_line(claim.text, 60)}” is as it was.")
        return claim

    def said(self, verb: str, claim: Claim) -> Claim:
        now = self._loom.settings.clock.now()
        due = f", due {claim.due:%a} {moment(claim.due, now)}" if claim.due and claim.current else ""
        self._widget.notify(
            f"{verb} “{one_line(claim.text, 60)}”{due}. {key_for(self._widget, self._undo_key)} undoes it."
        )
        return claim
