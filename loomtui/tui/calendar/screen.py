"""The agenda screen: a week of events, or one day with its free times between them."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content

from loomtui.domain.agenda import Appointment, Gap, midnight, weekday
from loomtui.domain.times import day, parse_time
from loomtui.loom import Loom
from loomtui.tui.calendar import changes
from loomtui.tui.widgets.dialogs import Ask
from loomtui.tui.widgets.messages import ItemRequested
from loomtui.tui.widgets.page import Page
from loomtui.tui.widgets.rows import RowList
from loomtui.tui.widgets.tabs import tab_strip
from loomtui.tui.widgets.text import line
from loomtui.tui.widgets.work import attempt, follow

_SHORTEST_GAP = 30  # minutes
_DAY = timedelta(days=1)


@dataclass(frozen=True, slots=True)
class _Row:
    day: datetime
    what: Appointment | Gap | None  # none on a day with nothing to show
    opens_day: bool


class AgendaScreen(Page):
    TITLE = "Calendar"
    BINDINGS = [
        Binding("n", "add", "New", tooltip="A new event", id="agenda.add"),
        Binding("e,m", "move", "Move", id="agenda.move"),
        Binding("D,delete", "cancel", "Cancel", tooltip="Cancel it, or decline it", id="agenda.cancel"),
        Binding("v", "view", "Day/week", id="agenda.view"),
        Binding("right_square_bracket,l,right", "step(1)", "Next", tooltip="The next day or week", id="agenda.next"),
        Binding("left_square_bracket,h,left", "step(-1)", "The day or week before", show=False, id="agenda.previous"),
        Binding("t", "today", "Today", id="agenda.today"),
        Binding("slash", "go", "Go to a date", id="agenda.go"),
    ]

    def __init__(self, loom: Loom) -> None:
        super().__init__(loom)
        self._start = midnight(loom.settings.clock.now())
        self._days = 7
        self._shown: dict[str, _Row] = {}
        self._titles: dict[str, str] = {}
        self._rows = RowList(self._draw)

    def compose_body(self) -> ComposeResult:
        yield self._rows

    def on_mount(self) -> None:
        follow(self, self.loom, self._reload)

    async def _reload(self, *, from_the_top: bool = False) -> None:
        start, days, now = self._start, self._days, self.loom.settings.clock.now()
        end = start + days * _DAY
        events = await self.loom.agenda.events(start, end)
        free = []
        if days == 1 and now < end:
            since = max(start, now.replace(second=0, microsecond=0))
            free = await self.loom.agenda.free(since, end, _SHORTEST_GAP, working_hours=True)
        if (start, days) != (self._start, self._days):
            return
        self._titles = {event.id: event.title for event in events}
        self._shown = {}
        for number in range(days):
            today = start + number * _DAY
            things: list[Appointment | Gap] = [*events, *free]
            on_it = [one for one in things if one.start < today + _DAY and (one.end > today or one.start >= today)]
            on_it.sort(key=lambda one: one.start)
            for place, what in enumerate(on_it or [None]):
                name = what.id if isinstance(what, Appointment) else place
                self._shown[f"{today:%F} {name}"] = _Row(today, what, place == 0)
        keys = list(self._shown)
        self._rows.set_rows(keys, at=keys[0] if from_the_top else None)
        body = self.query_one("#body")
        span = weekday(start, now) if days == 1 else f"{day(start, now)} to {day(end - _DAY, now)}"
        body.border_title = line(f"Calendar, {span}")
        body.border_subtitle = tab_strip({"day": "day", "week": "week"}, "day" if days == 1 else "week")
        self.refresh_bindings()

    def _draw(self, key: str, width: int) -> Content:
        row, now = self._shown[key], self.loom.settings.clock.now()
        is_today = row.day == midnight(now)
        name = "Today" if is_today else f"{row.day:%a} {row.day.day} {row.day:%b}"
        lead = line(name if row.opens_day else "", "bold $accent" if is_today else "bold", 11)
        if row.what is None:
            return lead + line("nothing on", "dim")
        if isinstance(row.what, Gap):
            return Content.assemble(
                lead, line(f"{row.what.start:%H:%M}-{row.what.end:%H:%M}", "dim", 13), ("free", "$success")
            )
        event = row.what
        hours = event.hours if event.all_day or event.start >= row.day else f"until {event.end:%H:%M}"
        if event.start < row.day and event.end >= row.day + _DAY:
            hours = "all day"
        remarks = ", ".join(event.remarks(now, self._titles))
        return Content.assemble(
            lead,
            line(hours, "dim", 13),
            line(event.title, "dim" if event.end < now else ""),
            "  " + "! " * bool(event.clashes),
            line(remarks, "$warning") if remarks else line(event.location or "", "dim"),
        )

    @property
    def _row(self) -> _Row | None:
        return self._shown.get(self._rows.current or "")

    @property
    def _event(self) -> Appointment | None:
        return self._row.what if self._row and isinstance(self._row.what, Appointment) else None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action not in ("move", "cancel") or self._event is not None

    def on_row_list_moved(self) -> None:
        self.refresh_bindings()

    def on_row_list_opened(self) -> None:
        if self._event:
            self.post_message(ItemRequested(self._event.id))
        else:
            self.action_add()

    def action_add(self) -> None:
        """It starts in the gap under the cursor, or else in the first free hour of that day."""

        async def add(row: _Row) -> None:
            since = max(row.day, self.loom.settings.clock.now().replace(minute=0, second=0) + timedelta(hours=1))
            gaps = [row.what] if isinstance(row.what, Gap) else []
            if not gaps and since < row.day + _DAY:
                gaps = await self.loom.agenda.free(since, row.day + _DAY, 60, working_hours=True)
            await changes.add_event(self, self.loom, gaps[0].start if gaps else row.day.replace(hour=12))

        if self._row:
            attempt(self, add(self._row))

    def action_move(self) -> None:
        if self._event:
            attempt(self, changes.move_event(self, self.loom, self._event))

    def action_cancel(self) -> None:
        if self._event:
            attempt(self, changes.cancel_event(self, self.loom, self._event))

    def action_view(self) -> None:
        self._days = 1 if self._days > 1 else 7
        self._show_from(self._row.day if self._row else self._start)

    def action_step(self, step: int) -> None:
        self._show_from(self._start + step * self._days * _DAY)

    def action_today(self) -> None:
        self._show_from(self.loom.settings.clock.now())

    def action_go(self) -> None:
        def go(typed: str | None) -> None:
            if typed:
                self._show_from(parse_time(typed, now))

        now = self.loom.settings.clock.now()
        self.app.push_screen(Ask("Go to", placeholder="fri, 9 March", check=lambda typed: parse_time(typed, now)), go)

    def _show_from(self, when: datetime) -> None:
        self._start = midnight(when)
        attempt(self, self._reload(from_the_top=True), only="span")
