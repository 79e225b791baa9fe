"""Changes to the calendar. Times are stored in ISO 8601, and told in the user's words."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, ClassVar

from loomtui.actions.kind import ActionKind, Means, remove_saved_file
from loomtui.domain.actions import Actor, Effect, Outcome, Receipt
from loomtui.domain.agenda import span_words, start_words
from loomtui.domain.cards import Wording
from loomtui.domain.errors import BadInput, LoomError
from loomtui.domain.text import one_line
from loomtui.domain.times import parse_time
from loomtui.store.db import Db

_TOLD = {"start", "end", "was", "all_day", "occurrence", "attendees", "calendar", "title", "series"}


class CalendarAction(ActionKind):
    effect = Effect.OUTBOUND

    start: str = ""
    end: str = ""
    was: str = ""  # when the event started as the card was made
    all_day: bool = False
    occurrence: str = ""  # one date of a series
    series: bool = False  # every date of one
    calendar: str = ""

    def deed(self) -> str:
        return "your change to the calendar"

    def in_words(self, db: Db) -> dict[str, str]:
        words = {}
        with suppress(BadInput):  # A time that cannot be read is shown as it is, and acting on it fails.
            if self.was:
                words["was"] = start_words(_read(self.was, db), db.now, all_day=self.all_day)
            if self.start:
                start = _read(self.start, db)
                end = _read(self.end, db) if self.end else start + timedelta(hours=1)
                words["start"] = span_words(start, end, db.now, all_day=self.all_day)
        return words

    def describe(self, db: Db) -> str:
        words = super().describe(db)
        words, bracket, connector = words.rpartition(" (") if self.action.connector else (words, "", "")
        if self.calendar:
            words += f", in the calendar {one_line(self.calendar, 80)}"
        if self.occurrence:
            words += ", on this date only"
        if self.series:
            words += ", and every other date of it"
        if guests := self.action.recipients:
            words += f", with {', '.join(one_line(guest, 320) for guest in guests)}"
        return f"{words}{bracket}{connector}"

    def wording(self, db: Db) -> Wording:
        whole = super().wording(db)
        return replace(whole, particulars=tuple(pair for pair in whole.particulars if pair[0] not in _TOLD))

    async def verify(self, means: Means, key: str) -> Receipt:
        receipt = await super().verify(means, key)
        if receipt.outcome is Outcome.VERIFIED and self.action.connector:
            with suppress(LoomError):  # The agenda shows the change at once, and not at the next tick.
                await means.connectors.sync(self.action.connector)
        return receipt


class AnswerInvitation(CalendarAction):
    name = "calendar.respond"
    will = "answer the invitation from {target}: {answer}"


class EventChange(CalendarAction):
    """Its guests must hear of it, by mail if the calendar's server does not tell them."""

    heading: ClassVar[str]  # the first word of that mail's subject
    news: ClassVar[str]  # what that mail says
    ends_event: ClassVar[bool] = False


class CreateEvent(EventChange):
    name = "calendar.create"
    will = "create the event “{title}” on {start}"
    heading = "Invitation"
    news = "I would like to invite you to “{title}” on {when}."


class MoveEvent(EventChange):
    name = "calendar.move"
    will = "move “{title}” from {was} to {start}"
    heading = "Moved"
    news = "I have moved “{title}” to {when}."


class CancelEvent(EventChange):
    name = "calendar.cancel"
    will = "cancel “{title}” on {was}"
    heading = "Cancelled"
    news = "I have cancelled “{title}” on {when}."
    ends_event = True


class SaveEventFile(CalendarAction):
    name = "calendar.file"
    effect = Effect.DRAFT
    will = "save a file for your calendar program, which has “{title}” on {start}"

    def actor(self, means: Means) -> Actor:
        from loomtui.connectors.calendar.file import EventFile

        return EventFile(means.settings)

    async def revert(self, means: Means, snapshot: Any, receipt: Receipt) -> None:
        await remove_saved_file(means, receipt)


def _read(written: str, db: Db) -> datetime:
    return parse_time(written, db.now)
