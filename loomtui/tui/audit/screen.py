"""The audit log under a picture of the last four weeks."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Static

from loomtui.domain.audit import AuditEntry
from loomtui.domain.ids import IdKind
from loomtui.domain.text import count
from loomtui.domain.times import day
from loomtui.loom import Loom
from loomtui.reports.activity import describe
from loomtui.tui.widgets.dialogs import Choose
from loomtui.tui.widgets.messages import ItemRequested
from loomtui.tui.widgets.page import Page
from loomtui.tui.widgets.pictures import bar, sparkline
from loomtui.tui.widgets.rows import RowList
from loomtui.tui.widgets.text import line, shown
from loomtui.tui.widgets.work import attempt, follow

_PAGE = 500
_DAYS = 28
_FILTERS = {
    "": "Everything",
    "ruling": "Rulings",
    "action": "Actions",
    "gate": "What the gate decided",
    "authority": "Changes of authority",
    "run": "Runs",
    "claim": "Rulings on claims",
    "secret": "Use of secrets",
    "agent": "Other agents",
}
_STYLES = {"action.failed": "$error", "run.failed": "$error", "gate.refuse": "$error", "action.verified": "$success"}


class AuditScreen(Page):
    TITLE = "Audit log"
    DEFAULT_CSS = """
    AuditScreen #pictures { height: auto; text-wrap: nowrap; text-overflow: ellipsis; }
    AuditScreen RowList { border-top: solid $pane-border; border-title-color: $foreground; }
    AuditScreen #entry { height: 3; border-top: solid $pane-border; }
    """
    BINDINGS = [
        Binding("f,slash", "filter", "Filter", id="audit.filter"),
        Binding("v", "verify", "Verify the chain", id="audit.verify"),
    ]

    def __init__(self, loom: Loom) -> None:
        super().__init__(loom)
        self._activity = loom.activity
        self._entries: dict[str, AuditEntry] = {}
        self._event = ""
        self._limit = _PAGE
        self._list = RowList(self._draw)

    def compose_body(self) -> ComposeResult:
        yield from (Static(id="pictures"), self._list, Static(id="entry"))

    def on_mount(self) -> None:
        follow(self, self.loom, self._reload)
        self.action_verify()

    async def _reload(self) -> None:
        entries = await self._activity.entries(self._limit, event=self._event or None)
        at = str(entries[0].id) if entries and not self._list.cursor else None
        self._entries = {str(entry.id): entry for entry in entries}
        self._list.set_rows(list(self._entries), at=at, empty=Content.styled("No entries of this kind yet.", "dim"))
        self.query_one("#pictures", Static).update(await self._pictures())

    async def _pictures(self) -> Content:
        days, cap = await self._activity.days(_DAYS), self.loom.settings.config.curation
        spent, failures = await self.loom.memory.spending.today(), sum(one.failures for one in days)

        def history(name: str, values: list[int], note: str = "") -> Content:
            return Content.assemble(line(name, "dim", 11), sparkline(values), f" {sum(values):,}", (note, "$error"))

        share = max(spent.cost / (cap.daily_dollars or 1), spent.tokens / (cap.daily_tokens or 1))
        used = f" ${spent.cost:.2f} of ${cap.daily_dollars:.2f}, {spent.tokens:,} tokens"
        return Content("\n").join(
            [
                history("Runs", [one.runs for one in days]) + Content.styled(f" in {_DAYS} days, besides ticks", "dim"),
                history("Cards", [one.cards for one in days]),
                history("Rulings", [one.rulings for one in days]),
                history("Actions", [one.actions for one in days], f", {failures} failed" if failures else ""),
                history("Chat", [one.tokens for one in days]) + f" tokens, ${sum(one.cost for one in days):.2f}",
                Content.assemble(line("Background", "dim", 11), bar(share, _DAYS), used, (" today", "dim")),
            ]
        )

    def _draw(self, key: str, width: int) -> Content:
        entry, now = self._entries[key], self.loom.settings.clock.now()
        return Content.assemble(
            line(f"{day(entry.time, now)} {entry.time:%H:%M}", "dim", 13 if entry.time.year == now.year else 18),
            line(entry.event, _STYLES.get(entry.event, ""), 19),
            " ",
            line(entry.actor, "dim", 11),
            " ",
            line(entry.subject or "", "$primary", 10),
            " ",
            line(describe(entry), "dim"),
        )

    def on_row_list_moved(self, event: RowList.Moved) -> None:
        entry = self._entries.get(event.key or "")
        said = entry and (
            f"#{entry.id}",
            f"{day(entry.time, self.loom.settings.clock.now())} {entry.time:%H:%M:%S}",
            entry.actor,
            entry.subject,
            describe(entry),
        )
        self.query_one("#entry", Static).update(shown(" · ".join(filter(None, said or ()))))
        if len(self._entries) == self._limit and self._list.cursor > self._limit - 50:
            self._limit *= 2
            attempt(self, self._reload(), only="more")

    def on_row_list_opened(self, event: RowList.Opened) -> None:
        subject = self._entries[event.key].subject or ""
        if any(kind.owns(subject) for kind in (IdKind.CARD, IdKind.CLAIM, IdKind.RECORD)):
            self.post_message(ItemRequested(subject))

    def action_filter(self) -> None:
        def chosen(event: str | None) -> None:
            if event is not None:
                self._event, self._limit = event, _PAGE
                self.query_one("#body").border_title = line(f"{self.TITLE}: {_FILTERS[event].lower()}")
                self._list.move_to(0)
                attempt(self, self._reload(), only="more")

        self.app.push_screen(Choose("Show", _FILTERS, current=self._event), chosen)

    def action_verify(self) -> None:
        attempt(self, self._verify(), only="verify")

    async def _verify(self) -> None:
        self._list.border_title = line("checking the chain…", "dim")
        check = await self._activity.verify()
        whole = f"✓ The chain is whole: {count(check.entries, 'entry', 'entries')}, ending in {check.head[:12] or '-'}"
        broken = f"✗ The chain is broken at entry {check.broken_at}"
        self._list.border_title = line(whole, "$success") if check.ok else line(broken, "bold $error")
