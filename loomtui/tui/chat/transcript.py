"""The messages of a conversation. Only a window of them is mounted, so its length costs nothing."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from textual import events
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.message import Message

from loomtui.domain.conversations import ChatMessage, Ending
from loomtui.domain.errors import NotFound
from loomtui.loom import Loom
from loomtui.tui.widgets.work import attempt

if TYPE_CHECKING:
    from loomtui.domain.cards import Card
    from loomtui.tui.chat.message import MessageView, Note

PAGE = 10
_MOST = 3 * PAGE


class Transcript(VerticalScroll):
    DEFAULT_CSS = """
    Transcript { height: 1fr; align-vertical: bottom; scrollbar-gutter: stable; }
    Transcript:focus MessageView.-selected { border-left: outer $primary; }
    """
    BINDINGS = [
        Binding("a", "rule('approve')", "Approve", tooltip="Approve the card in this reply", id="chat.approve"),
        Binding("s", "rule('skip')", "Skip", tooltip="Skip the card in this reply", id="chat.skip"),
        Binding("l", "rule('later')", "Later", tooltip="Snooze the card in this reply", id="chat.later"),
        Binding("u", "rule('undo')", "Undo", tooltip="Undo the ruling on the card in this reply", id="chat.undo"),
        Binding("i", "choose('write')", "Write", tooltip="Go to the composer", id="chat.write"),
        Binding("slash", "choose('command')", "Type a command", show=False, id="chat.command"),
        Binding("enter", "choose('cite')", "Sources", tooltip="Open a citation", id="chat.cite"),
        Binding("y", "choose('copy')", "Copy", tooltip="Copy the message", id="chat.copy"),
        Binding("e", "choose('edit')", "Edit", tooltip="Edit your message and branch, or a draft", id="chat.edit"),
        Binding("Y", "choose('code')", "Copy code", tooltip="Copy one code block", id="chat.copy_code"),
        Binding("left_square_bracket", "version(-1)", "Earlier version", show=False, id="chat.earlier"),
        Binding("right_square_bracket", "version(1)", "Later version", show=False, id="chat.later_version"),
        Binding("t", "fold", "Fold or unfold the reasoning", show=False, id="chat.reasoning"),
        Binding("j,down", "step(1)", "Next message", show=False, id="chat.down"),
        Binding("k,up", "step(-1)", "Previous message", show=False, id="chat.up"),
        Binding("g,home", "jump(False)", "First message", show=False, id="chat.first"),
        Binding("G,end", "jump(True)", "Last message", show=False, id="chat.last"),
    ]

    @dataclass
    class Chosen(Message):
        """The user wants `what` done with the selected message."""

        what: str

    def __init__(self, loom: Loom) -> None:
        super().__init__()
        self._loom = loom
        self.conversation = ""
        self.views: list[MessageView] = []
        self.live: str | None = None  # the reply that this app is writing, which is ahead of the store
        self._start = 0
        self._stop: int | None = None  # none while the window reaches the end
        self._selected: str | None = None
        self._changing = asyncio.Lock()

    @property
    def selected(self) -> "MessageView | None":
        chosen = (view for view in self.views if view.message.id == self._selected)
        return next(chosen, self.views[-1] if self.views else None)

    async def open(self, conversation: str, length: int) -> None:
        """Show its end."""
        async with self._changing:
            if conversation != self.conversation:
                await self.remove_children()
                self.conversation, self.views = conversation, []
            self._start, self._stop, self._selected = max(0, length - PAGE), None, None
        await self.reload()
        self.anchor()
        if self.views and not self.views[-1].message.model:
            await self.read_from_top(self.views[-1])

    async def reload(self) -> None:
        async with self._changing:
            stop = self._start + 2 * _MOST if self._stop is None else self._stop
            messages = await self._loom.chat.messages(self.conversation, self._start, stop)
            if self._stop is None and len(messages) > _MOST:
                messages = messages[-_MOST:]
                self._start = messages[0].depth
            await self._arrange(messages)
            cards = await self._cards()
            for view, message in zip(self.views, messages, strict=True):
                ahead = message.id == self.live and message.status is Ending.WRITING
                if cards or (view.message != message and not ahead):
                    view.show(view.message if ahead else message, cards)
        self._mark()

    async def note(self, text: str) -> None:
        from loomtui.tui.chat.message import Note

        await self.query(Note).remove()
        await self.mount(note := Note(text))
        self.anchor()
        await self.read_from_top(note)

    async def read_from_top(self, last: "MessageView | Note") -> None:
        """What arrives whole and is taller than the pane is shown from its start."""

        def scroll() -> None:
            # A hidden pane has no height, and stays at its end.
            if last.is_attached and last.outer_size.height >= self.size.height > 0:
                self.release_anchor()
                self.scroll_to(y=last.virtual_region.y, animate=False, immediate=True)

        await last.drawn()
        self.call_after_refresh(scroll)

    def show_live(self, reply: ChatMessage) -> bool:
        """Whether it was there to be shown."""
        self.live = reply.id
        view = next((view for view in reversed(self.views) if view.message.id == reply.id), None)
        if view:
            view.show(reply)
        return view is not None

    async def _arrange(self, messages: Sequence[ChatMessage]) -> None:
        from loomtui.tui.chat.message import MessageView

        kept = {view.message.id: view for view in self.views}
        views = [kept.pop(message.id) if message.id in kept else MessageView(message) for message in messages]
        first = next((index for index, view in enumerate(views) if view.is_attached), 0)
        self.views = views
        with self.app.batch_update():
            if kept:
                await self.remove_children(list(kept.values()))
            if first:
                await self.mount_all(views[:first], before=0)
            if new := [view for view in views[first:] if not view.is_attached]:
                await self.mount_all(new)

    async def _cards(self) -> "dict[str, Card]":
        cards = {}
        for id in {use.card for view in self.views for use in view.message.details.tools if use.card}:
            with suppress(NotFound):
                cards[id] = await self._loom.cards.get(id)
        return cards

    def _mark(self) -> None:
        selected = self.selected
        for view in self.views:
            view.set_class(view is selected, "-selected")
        if self.has_focus:
            self.refresh_bindings()

    def select(self, view: "MessageView | None") -> None:
        self._selected = view.message.id if view else None
        self._mark()

    def on_click(self, event: events.Click) -> None:
        if event.widget and (views := [view for view in self.views if view in event.widget.ancestors_with_self]):
            self.select(views[0])

    def on_mouse_scroll_up(self) -> None:
        self.turn_page(-1)

    def on_mouse_scroll_down(self) -> None:
        self.turn_page(1)

    def turn_page(self, step: int) -> None:
        """At the edge of what is mounted, bring in more."""
        at_edge = self.scroll_y <= 0 and self._start if step < 0 else self.scroll_y >= self.max_scroll_y and self._stop
        if at_edge and not self._changing.locked():
            attempt(self, self._extend(step))

    async def _extend(self, step: int) -> None:
        edge = self.views[0 if step < 0 else -1]
        self._start = max(0, self._start + step * PAGE)
        beyond = self._start + _MOST < (await self._loom.chat.get(self.conversation)).length
        self._stop = self._start + _MOST if beyond else None
        self.release_anchor()
        await self.reload()
        # The new messages get their height only as their Markdown is laid out.
        for view in self.views:
            await view.drawn()
        self.call_after_refresh(self.scroll_to_widget, edge, top=step < 0, animate=False, immediate=True)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        view = self.selected
        if action == "rule":
            return view is not None and (view.undoable is not None if parameters == ("undo",) else view.awaits_ruling)
        if parameters == ("code",):
            return view is not None and view.message.model is not None and "```" in view.message.text
        return True

    def action_choose(self, what: str) -> None:
        self.post_message(self.Chosen(what))

    def action_rule(self, ruling: str) -> None:
        self.post_message(self.Chosen(ruling))

    def action_page_up(self) -> None:
        self.turn_page(-1)
        self.scroll_page_up(animate=False)

    def action_page_down(self) -> None:
        self.turn_page(1)
        self.scroll_page_down(animate=False)

    def action_step(self, step: int) -> None:
        """Through a message that is taller than the pane, then on to the next."""
        view, seen = self.selected, self.scrollable_content_region
        index = self.views.index(view) + step if view else -1
        hidden = view and (view.region.y < seen.y if step < 0 else view.region.bottom > seen.bottom)
        if hidden or not 0 <= index < len(self.views):
            self.release_anchor()
            self.turn_page(step)
            self.scroll_relative(y=3 * step, animate=False, immediate=True)
        else:
            self.select(self.views[index])
            if self.views[index].region.height <= seen.height or step > 0:
                self.scroll_to_widget(self.views[index], animate=False, immediate=True)

    async def action_jump(self, end: bool) -> None:
        length = (await self._loom.chat.get(self.conversation)).length
        if end:
            await self.open(self.conversation, length)
            return
        self._start, self._stop = 0, _MOST if length > _MOST else None
        await self.reload()
        self.select(self.views[0] if self.views else None)
        self.scroll_home(animate=False)

    def action_fold(self) -> None:
        if view := self.selected:
            view.unfolded = not view.unfolded
            view.show(view.message)

    def action_version(self, step: int) -> None:
        if (view := self.selected) and len(versions := view.message.versions) > 1 and not self.live:
            attempt(self, self._show_version(versions[(versions.index(view.message.id) + step) % len(versions)]))

    async def _show_version(self, id: str) -> None:
        await self._loom.chat.show_branch(id)
        self._selected, self._stop = id, self._start + _MOST
        await self.reload()
        self._stop = self._stop if len(self.views) == _MOST else None
