"""What the cards pane shows: its tabs, the list, and the card under the cursor. `pane.py` adds the rulings."""

import os
from collections.abc import Callable

from textual.app import ComposeResult
from textual.content import Content
from textual.timer import Timer
from textual.widgets import Static

from loomtui.domain.cards import Card, Evidence, Mute
from loomtui.domain.reports import Brief
from loomtui.domain.times import day, moment
from loomtui.loom import Loom
from loomtui.tui.cards import drawing
from loomtui.tui.cards.editor import DraftEditor
from loomtui.tui.cards.inbox_tab import InboxTab
from loomtui.tui.cards.owed_tab import OwedTab
from loomtui.tui.cards.triage import Triage
from loomtui.tui.internals import write_to_terminal
from loomtui.tui.widgets.details import Details
from loomtui.tui.widgets.keys import key_for
from loomtui.tui.widgets.messages import ItemRequested
from loomtui.tui.widgets.pane import Pane
from loomtui.tui.widgets.rows import RowList
from loomtui.tui.widgets.tabs import tab_strip
from loomtui.tui.widgets.text import line, shown
from loomtui.tui.widgets.work import attempt, follow

TABS = ("waiting", "owed", "inbox", "history", "briefs", "muted")
_RECHECK_SECONDS = 30  # Snoozes end and dates arrive without any write.
_FADE_SECONDS = 8.0


class _CardList(RowList):
    """Calls `moved` at once. A message would come too late for the repaint that moves the cursor."""

    def __init__(self, draw: Callable[[str, int], Content], moved: Callable[[], None]) -> None:
        super().__init__(draw)
        self._moved = moved

    def move_to(self, index: int) -> None:
        before = self.cursor
        super().move_to(index)
        if self.cursor != before:
            self._moved()


class Board(Pane):
    TITLE = "Cards"
    DEFAULT_CSS = """
    Board > RowList { height: auto; max-height: 35%; margin-bottom: 1; }
    Board > #said { height: auto; max-height: 4; display: none; }
    Board.-empty > RowList { height: 1fr; max-height: 100%; }
    Board.-empty > Details, Board.-full > RowList, Board.-editing > RowList { display: none; }
    Board.-beside > RowList { display: block; dock: left; width: 42%; height: 100%; max-height: 100%; margin: 0 2 0 0; }
    Board.-beside > Details, Board.-beside > DraftEditor, Board.-beside > #said { margin-left: 2; }
    Board.-beside.-empty > RowList { width: 100%; }
    Board.-aside > RowList, Board.-aside > Details, Board.-aside.-beside > RowList { display: none; }
    Board.-editing > Details { height: 45%; }
    Board.-editing > DraftEditor { display: block; border-top: solid $primary !important; }
    """

    def __init__(self, loom: Loom) -> None:
        super().__init__(loom)
        self.triage = Triage()
        self.tab = TABS[0]
        self.list = _CardList(self._draw, self._moved)
        self.details = Details()
        self.editor = DraftEditor(loom)
        self._side_tabs: dict[str, OwedTab | InboxTab] = {"owed": OwedTab(loom), "inbox": InboxTab(loom)}
        self._said = Static(id="said")
        self._fading: Timer | None = None
        self.moves = 0  # how often something else has come on show, so that late news is not put under it
        self._past: dict[str, Card] = {}
        self._mutes: dict[str, Mute] = {}
        self._briefs: dict[str, Brief] = {}
        self._evidence: dict[tuple[str, ...], list[Evidence]] = {}
        self._painted: object = None
        self._loaded = False
        self.version = 0  # rises with each ruling stored, so that an older reading of the store is not shown

    def compose(self) -> ComposeResult:
        yield from (self.list, self.details, self.editor, *self._side_tabs.values(), self._said)

    def on_mount(self) -> None:
        self.call_after_refresh(follow, self, self.loom, self.reload)
        self.set_interval(_RECHECK_SECONDS, lambda: attempt(self, self.reload(), only="recheck"))

    @property
    def card(self) -> Card | None:
        return (self.triage.cards if self.tab == "waiting" else self._past).get(self.list.current or "")

    @property
    def mute(self) -> Mute | None:
        return self._mutes.get(self.list.current or "") if self.tab == "muted" else None

    def evidence_of(self, card: Card) -> list[Evidence]:
        return self._evidence.get((card.grounds, *card.evidence), [])

    async def reload(self, *, at: str | None = None) -> None:
        """`at` is where the user asked the cursor to go."""
        version = -1
        while version != self.version:
            version = self.version
            waiting = await self.loom.cards.list()
            past = await self.loom.cards.history() if self.tab == "history" else []
            mutes = await self.loom.authority.mutes()
            briefs = await self.loom.briefs.past(unread=self.tab != "briefs")
        if side := self._side_tabs.get(self.tab):
            await side.reload()
        before, known = self.card, self.triage.cards.keys()
        arrived = [card for card in waiting if card.id not in known and card.priority == 0 and card.id != at]
        if any(not brief.read and str(brief.number) not in self._briefs for brief in briefs[:1]):
            self.notify(
                f"Read it under Cards, with {key_for(self, 'cards.briefs')}.", title=f"New: {briefs[0].name} brief"
            )
        self._briefs = {str(brief.number): brief for brief in briefs}
        self.triage.update(waiting)
        self._past = {card.id: card for card in past}
        self._mutes = {f"{mute.field} {mute.value}": mute for mute in mutes}
        if at is None and self.tab == "waiting" and not self.has_focus_within and not self.list.cursor:
            at = next(iter(self.triage.rows), None)
        self.paint(at)
        if (card := self.card) and card.id != (before and before.id):
            self._make_way()
        if at is None and card and (before.digest != card.digest if before else self.triage.in_flow):
            self.triage.surprise()
        if arrived and self._loaded:
            self._alert(arrived[0])
        self._loaded = True

    def show_zoomed(self, zoomed: bool) -> None:
        """With the whole screen, the list stands beside the whole mail and its draft."""
        if zoomed != self.has_class("-beside"):
            self.set_class(zoomed, "-beside")
            self.show_card()

    def show_settings(self) -> None:
        if self.has_class("-empty"):
            self.list.set_rows([], empty=self._empty())

    def paint(self, at: str | None = None) -> None:
        waiting = self.triage.rows
        listed = {
            "waiting": waiting,
            "history": list(self._past),
            "briefs": list(self._briefs),
            "muted": list(self._mutes),
        }
        rows = listed.get(self.tab, [])
        counts = {"briefs": sum(not brief.read for brief in self._briefs.values()), "muted": len(self._mutes)}
        cards = self.triage.cards if self.tab == "waiting" else self._past
        state = (self.tab, rows, dict(cards), set(self.triage.marked), counts)
        if state == self._painted and at in (None, self.list.current):
            return
        self._painted = state
        self.set_count(len(waiting))
        names = {tab: f"{tab} {number}" for tab, number in counts.items() if number}
        subtitle = tab_strip({tab: names.get(tab, tab) for tab in TABS}, self.tab)
        if subtitle.markup != self.border_subtitle:  # Setting it repaints the whole pane.
            self.border_subtitle = subtitle
        self.set_class(not rows, "-empty")
        self._show_side_tab()
        self.list.set_rows(rows, at=at, empty=self._empty())
        if not rows and self.has_class("-full"):
            self.action_back()
        self.show_card()

    def _show_side_tab(self) -> None:
        focused = self.has_focus_within
        if [name for name, tab in self._side_tabs.items() if tab.display] != [self.tab] * (self.tab in self._side_tabs):
            self.set_class(self.tab in self._side_tabs, "-aside")
            for name, tab in self._side_tabs.items():
                tab.display = name == self.tab
            self.say("")
            if focused:
                self.enter()

    def show_card(self, *, keep_place: bool = False) -> None:
        if self.has_class("-editing") or not self.details.is_attached:  # A reading can land while the app closes.
            return
        card, now = self.card, self.loom.settings.clock.now()
        if self.tab == "briefs" and (brief := self._briefs.get(self.list.current or "")):
            self.details.show(drawing.brief_blocks(brief), keep_place=keep_place)
            if not brief.read:
                attempt(self, self.loom.briefs.mark_read(brief))
        elif card is None:
            self.details.show([])
        else:
            choice, full = self.triage.choice_of(card), self.has_class("-full") or self.has_class("-beside")
            blocks = drawing.blocks(card, choice, self.evidence_of(card), now, full=full)
            if blocks != self.details.blocks:
                self.details.show(blocks, keep_place=keep_place)
            if (card.grounds, *card.evidence) not in self._evidence:
                attempt(self, self._load_evidence(card), only="evidence")
        self.refresh_bindings()

    def say(self, text: str, style: str = "dim", *, fades: bool = False) -> None:
        """What came of the last ruling."""
        if self._fading:
            self._fading.stop()
        self._fading = self.set_timer(_FADE_SECONDS, lambda: self.say("")) if fades else None
        self._said.update(shown(text, style, 600))
        self._said.display = bool(text)

    def _move_on(self) -> None:
        """What was said of one card would be read as said of the next."""
        self.moves += 1
        if self._said.display:
            self.say("")

    def _make_way(self) -> None:
        """A card that the user did not turn to ends a receipt too. The words of a ruling stay, for they offer undo."""
        self.moves += 1
        if self._fading:
            self.say("")

    def _moved(self) -> None:
        self._move_on()
        self.show_card()

    def show_item(self, id: str) -> None:
        attempt(self, self._go_to(id))

    def enter(self) -> None:
        full, editing = self.has_class("-full"), self.has_class("-editing")
        rows = self._side_tabs[self.tab].list if self.tab in self._side_tabs else self.list
        self.screen.set_focus(self.editor if editing else self.details if full else rows)

    def on_row_list_moved(self, event: RowList.Moved) -> None:
        event.stop()  # The card is shown already, by the list or by `paint`.

    def on_row_list_opened(self, event: RowList.Opened) -> None:
        event.stop()
        if self.tab != "muted":
            self.add_class("-full")
            self.show_card()
            self.enter()

    def on_details_followed(self, event: Details.Followed) -> None:
        event.stop()
        self.post_message(ItemRequested(event.link))

    def action_back(self) -> None:
        if self.has_class("-full"):
            self.remove_class("-full")
            self.enter()
            self.show_card()
        elif self.tab != "waiting":
            self.action_tab(-TABS.index(self.tab))
        else:
            self.triage.marked.clear()
            self.paint()

    def action_tab(self, step: int) -> None:
        self._move_on()
        self.tab = TABS[(TABS.index(self.tab) + step) % len(TABS)]
        self.remove_class("-full")
        self._show_side_tab()
        self.enter()
        self.version += 1
        self.list.set_rows(())
        self.paint()
        attempt(self, self.reload(at=""), only="tab")

    def action_toggle_tab(self, tab: str) -> None:
        self.action_tab((0 if self.tab == tab else TABS.index(tab)) - TABS.index(self.tab))

    def action_scroll_card(self, step: int) -> None:
        self.details.scroll_relative(y=step * max(1, self.details.size.height - 2), animate=False, immediate=True)

    async def _go_to(self, id: str) -> None:
        self._move_on()
        card = await self.loom.cards.get(id)
        waiting = {one.id for one in await self.loom.cards.list()}
        target = card.group if card.group in waiting and card.group else id
        self.tab = "waiting" if target in waiting else "history"
        await self.reload(at=target)

    async def _load_evidence(self, card: Card) -> None:
        """Also for the next card, so that moving on paints once."""
        ahead = [self.triage.cards.get(id) for id in self.list.rows[self.list.cursor + 1 : self.list.cursor + 3]]
        if len(self._evidence) > 200:
            self._evidence.clear()
        for one in filter(None, [card, *ahead]):
            self._evidence[one.grounds, *one.evidence] = await self.loom.cards.evidence(one)
            if one is card:
                self.show_card(keep_place=True)

    def _draw(self, key: str, width: int) -> Content:
        now = self.loom.settings.clock.now()
        if brief := self._briefs.get(key):
            return line(moment(brief.time, now), "dim", 14) + line(brief.name, "" if brief.read else "bold")
        if mute := self._mutes.get(key):
            return Content.assemble(
                line(mute.field, "$accent", 8), line(mute.value), (f"  {day(mute.since, now)}", "dim")
            )
        card = (self.triage.cards if self.tab == "waiting" else self._past).get(key)
        return drawing.row(card, width, now, marked=key in self.triage.marked) if card else Content("")

    def _empty(self) -> Content:
        if self.tab == "history":
            return Content.styled("Cards that you rule on appear here, with their receipts.", "dim")
        if self.tab == "briefs":
            return Content.styled("Scheduled briefs and jobs appear here, when they have something to say.", "dim")
        if self.tab == "muted":
            return Content.styled(f"Nothing is muted. {key_for(self, 'cards.mute')} on a card mutes its like.", "dim")
        text = "Nothing waits for you.\n\nA card appears when mail asks you something, a date nears or a plan changes. "
        if not self.loom.settings.config.me.addresses:
            return Content.styled(
                f"{text}Set your mail address in the settings ({key_for(self, 'open.settings')}).", "dim"
            )
        return Content.styled(f"{text}Press {key_for(self, 'app.add')} to add mail or notes.", "dim")

    def _alert(self, card: Card) -> None:
        alert = self.loom.settings.config.app.alert
        if alert == "bell":
            self.app.bell()
        elif alert == "notify":
            # No outside text goes into an escape sequence, nor onto a lock screen.
            notice = "\x1b]9;loomtui: an urgent card waits for you\x07"
            write_to_terminal(self.app, f"\x1bPtmux;\x1b{notice}\x1b\\" if os.environ.get("TMUX") else notice)
        if alert != "off":
            self.notify(card.title, title="An urgent card")
