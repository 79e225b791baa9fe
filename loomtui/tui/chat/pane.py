"""The chat pane: the transcript, a line of facts, and the composer."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static
from textual.worker import Worker

from loomtui.domain.conversations import Attachment, ChatMessage, Conversation
from loomtui.domain.errors import BadInput, LoomError, NotFound
from loomtui.domain.text import storable
from loomtui.loom import Loom
from loomtui.tui.chat.composer import Composer
from loomtui.tui.chat.lines import WELCOME, Completion, completion_lines, facts_line
from loomtui.tui.chat.saves import announce_saves
from loomtui.tui.chat.surface import ChatSurface
from loomtui.tui.chat.transcript import Transcript
from loomtui.tui.widgets.keys import key_for
from loomtui.tui.widgets.messages import CountChanged
from loomtui.tui.widgets.text import line
from loomtui.tui.widgets.work import FOLLOWING, attempt, follow

if TYPE_CHECKING:
    from loomtui.chat.turn import Update
    from loomtui.tui.today.view import TodayView

_DRAFT_SECONDS = 0.2
_RECHECK_SECONDS = 30  # Dates arrive without any write.


async def _load(*modules: str) -> None:
    for module in modules:
        await asyncio.to_thread(import_module, f"loomtui.{module}")


class ChatPane(ChatSurface):
    TITLE = "Chat"
    DEFAULT_CSS = """
    ChatPane { padding: 0; }
    ChatPane #facts, ChatPane #completions { padding: 0 2; text-wrap: nowrap; text-overflow: ellipsis; }
    ChatPane #facts { height: 1; }
    ChatPane #completions { display: none; background: $surface; }
    """
    BINDINGS = [
        Binding("escape", "escape", "Stop/browse", tooltip="Stop the reply, or browse messages", id="chat.escape"),
        Binding("ctrl+t", "inspect", "Inspect", tooltip="Inspect a reply, or preview a draft", id="chat.inspect"),
        Binding("ctrl+l", "command('/chats')", "Chats", tooltip="Find a conversation", id="chat.list"),
        Binding("ctrl+n", "command('/new')", "New", tooltip="Start a conversation", id="chat.new"),
        Binding("ctrl+r", "regenerate", "Answer again", show=False, id="chat.regenerate"),
        Binding("f2", "command('/strategy')", "Change the strategy", show=False, id="chat.strategy"),
        Binding("f3", "command('/options')", "Set the strategy's options", show=False, id="chat.options"),
        Binding("f4", "command('/model')", "Change the model", show=False, id="chat.model"),
        Binding("f5", "command('/export')", "Export as Markdown", show=False, id="chat.export"),
        Binding("pageup", "page(-1)", "Scroll up", show=False, priority=True, id="chat.page_up"),
        Binding("pagedown", "page(1)", "Scroll down", show=False, priority=True, id="chat.page_down"),
    ]

    def __init__(self, loom: Loom) -> None:
        super().__init__(loom)
        self.transcript, self.composer = Transcript(loom), Composer(self._complete)
        self.attachments = []
        self.today: TodayView | None = None  # until the pane has started
        self._on_today, self.transcript.display = True, False
        self.ready = asyncio.Event()
        self._facts, self._completions = Static(id="facts"), Static(id="completions")
        self._turn: Worker[None] | None = None
        self._doing = ""
        self._editing: str | None = None
        self._draft: str | None = ""  # as stored

    def compose(self) -> ComposeResult:
        yield from (self.transcript, self._facts, self._completions, self.composer)

    async def on_unmount(self) -> None:
        with suppress(LoomError):
            await self._save_draft()

    def enter(self) -> None:
        self.screen.set_focus(self.composer)
        if self.today:
            self.today.list.rewind()  # The day's events are at the top.

    async def start(self) -> None:
        """The composer takes keys before this. What the rest needs is loaded beside the event loop."""
        await _load("tui.today.view", "reports.today")
        from loomtui.tui.today.view import TodayView

        self.today = TodayView(self.loom)
        self.today.display = self._on_today
        await self.mount(self.today, before=0)
        await self.today.reload()
        await _load("chat.chat", "tui.chat.message", "tui.chat.commands")
        await self._open(await self.loom.chat.current())
        follow(self, self.loom, self._reload)
        self.set_interval(_RECHECK_SECONDS, lambda: attempt(self, self._reload_today(), only="today"))
        self.ready.set()
        attempt(self.transcript, announce_saves(self, self.loom, self.conversation), only=FOLLOWING)

    @property
    def label(self) -> str:
        return f"{self.TITLE} · Today" if self._on_today else self.TITLE

    def show_today(self, shown: bool) -> None:
        """Today and the conversation take turns above the composer."""
        if shown == self._on_today:
            return
        if not self.composer.has_focus and self.has_focus_within:
            self.enter()
        self._on_today, self.transcript.display = shown, not shown
        if self.today:
            self.today.display = shown
            self.today.list.rewind()
            attempt(self, self._reload_today(), only="today")
        self.post_message(CountChanged(self.count))

    def toggle_today(self) -> None:
        """From anywhere else it goes to Today, and from Today back to the conversation."""
        self.show_today(not (self._on_today and self.has_focus_within))

    async def _reload_today(self) -> None:
        if self.today and self._on_today:
            await self.today.reload()

    async def note(self, text: str) -> None:
        self.show_today(False)
        await self.transcript.note(text)

    def on_today_view_left(self, event: "TodayView.Left") -> None:
        self._write(event.typed)

    async def _open(self, conversation: Conversation) -> None:
        self.conversation, self._draft, self._editing = conversation, conversation.draft, None
        if conversation.draft:  # Whatever was typed while it loaded stays, after the draft.
            self.composer.put(conversation.draft + self.composer.text)
        await self.transcript.open(conversation.id, conversation.length)
        if not conversation.length and not self.transcript.children:
            await self.transcript.note(WELCOME)
        self._show_facts()

    async def switch_to(self, id: str) -> None:
        if id != self.conversation.id:
            self._require_idle()
            await self._save_draft()
            left = self.composer.text
            conversation = await self.loom.chat.make_current(id)
            # No wait may come between these, or the emptied composer could be saved over the draft that was left.
            self.composer.put(self.composer.text.removeprefix(left))
            self.attach([])
            await self._open(conversation)
        self.show_today(False)
        self.enter()

    async def _reload(self) -> None:
        await self._reload_today()
        shown = self.conversation.id
        try:
            conversation = await self.loom.chat.get(shown)
        except NotFound:  # It was deleted.
            await self._open(await self.loom.chat.current())
            return
        if shown == self.conversation.id:
            self.conversation = conversation
            await self.transcript.reload()
            self._show_facts()

    def show_settings(self) -> None:
        if self.ready.is_set():
            self._show_facts()

    def _show_facts(self) -> None:
        last = self.transcript.views[-1].message if self.transcript.views else None
        approved = self._awaits_ruling and any(card.pending for view in self.transcript.views for card in view.cards)
        doing = "Approved; waiting for the result" if approved else self._doing
        facts = facts_line(self.loom, self.conversation, last, doing, key_for(self, "chat.escape"))
        if facts != self._facts.content:
            self._facts.update(facts, layout=False)
        notes = ["editing: Enter sends it as a new branch"] * bool(self._editing)
        title = line(", ".join([*notes, *(f"+ {file.name}" for file in self.attachments)]))
        if title.markup != (self.composer.border_title or ""):
            self.composer.border_title = title

    def attach(self, attachments: list[Attachment]) -> None:
        self.attachments = attachments
        if self.ready.is_set():  # A paste can come before the conversation is loaded.
            self._show_facts()

    def edit(self, message: ChatMessage) -> None:
        if self.composer.text.strip():
            raise BadInput("Send or clear what you have typed first.")
        self._editing = message.id
        self.composer.put(message.text)
        self._show_facts()
        self.enter()

    def _complete(self, text: str) -> list[Completion]:
        from loomtui.tui.chat import commands

        return commands.completions(self.loom, text, self.conversation if self.ready.is_set() else None)

    def on_text_area_changed(self) -> None:
        self.on_composer_stepped()
        attempt(self, self._save_draft(_DRAFT_SECONDS), only="draft")

    def on_composer_stepped(self) -> None:
        if found := self.composer.completions:
            self._completions.update(completion_lines(found, self.composer.completion))
        if self._completions.display != bool(found):
            self._completions.display = bool(found)
            self.refresh_bindings()

    async def _save_draft(self, after: float = 0) -> None:
        if after:
            await asyncio.sleep(after)
            await self.ready.wait()
        if self.ready.is_set() and (text := self.composer.text) != self._draft:
            self._draft = None  # If this is cancelled, it may or may not have been written.
            await self.loom.chat.save_draft(self.conversation.id, text)
            self._draft = text

    def on_composer_long_paste(self, event: Composer.LongPaste) -> None:
        pasted = Attachment(f"pasted text ({len(event.text):,} characters)", "text/plain", storable(event.text))
        self.attach([*self.attachments, pasted])
        self.notify("That was long, so it goes with your message as an attachment. /attach drops it.")

    def on_composer_left(self) -> None:
        self._browse()

    def on_composer_submitted(self, event: Composer.Submitted) -> None:
        attempt(self, self._submit(event.text))

    async def _submit(self, text: str) -> None:
        from loomtui.tui.chat import commands

        await self.ready.wait()
        try:
            if commands.is_command(text) and not await commands.is_strategys(self, text):
                await commands.run(self, text)
                return
            self._require_idle()
        except LoomError:
            self.composer.put(text + self.composer.text)
            raise
        send = partial(self.loom.chat.send, self.conversation.id, text, self.attachments, instead_of=self._editing)
        self._turn = attempt(self, self._take_turn(send, text))

    async def _take_turn(self, start: Callable[..., Awaitable[ChatMessage]], typed: str = "") -> None:
        self._doing = "Sending"
        self.show_today(False)
        try:
            reply = await start(watch=self._watch, attended=True)
            if reply.model is None:
                attempt(self, self._follow_reply(reply, whole=True))
        except LoomError:
            if self.transcript.live is None:  # It was not stored, so it goes back to where it was typed.
                self.composer.put(typed + self.composer.text)
            raise
        finally:
            self._doing, self.transcript.live = "", None
            if self.is_attached:
                self._show_facts()

    def _watch(self, update: "Update") -> None:
        if not self.is_attached:
            return
        if self.transcript.live is None:
            self._editing, self.attachments, self._draft = None, [], ""
            attempt(self, self._follow_reply(update.reply))
        changed, self._doing = update.doing != self._doing, update.doing
        self.transcript.show_live(update.reply)
        if changed:
            self._show_facts()
            if self._awaits_ruling:
                attempt(self, self.transcript.reload())

    async def _follow_reply(self, reply: ChatMessage, *, whole: bool = False) -> None:
        await self.transcript.query("Note").remove()
        await self.transcript.open(reply.conversation, reply.depth + 1)
        if whole:
            await self.transcript.read_from_top(self.transcript.views[-1])

    @property
    def busy(self) -> bool:
        return self._turn is not None and not self._turn.is_finished

    @property
    def _awaits_ruling(self) -> bool:
        return self._doing.endswith("ruling")

    def _require_idle(self) -> None:
        if self.busy:
            raise BadInput(f"A reply is under way. {key_for(self, 'chat.escape')} stops it.")

    def _browse(self) -> None:
        self.transcript.select(None)
        self.screen.set_focus(self.today.list if self.today and self._on_today else self.transcript)

    def _write(self, typed: str) -> None:
        self.enter()
        if not self.composer.text:
            self.composer.insert(typed)

    def on_transcript_chosen(self, event: Transcript.Chosen) -> None:
        from loomtui.tui.chat.gestures import carry_out

        if event.what in ("write", "command"):
            self._write("/" if event.what == "command" else "")
        else:
            attempt(self, carry_out(self, event.what))

    def action_escape(self) -> None:
        if self._turn and self.busy and not (self._awaits_ruling and self.composer.has_focus):
            self._turn.cancel()
        elif self._editing:
            self._editing = None
            self.composer.put("")
            self._show_facts()
        elif self.composer.has_focus:
            self._browse()
        else:
            self.enter()

    def action_command(self, text: str) -> None:
        from loomtui.tui.chat import commands

        async def run() -> None:
            await self.ready.wait()
            await commands.run(self, text)

        attempt(self, run())

    def action_page(self, step: int) -> None:
        self.transcript.action_page_up() if step < 0 else self.transcript.action_page_down()

    def action_regenerate(self) -> None:
        async def regenerate() -> None:
            reply = await self._reply()
            self._require_idle()
            self._turn = attempt(self, self._take_turn(partial(self.loom.chat.regenerate, reply.id)))

        attempt(self, regenerate())

    def action_inspect(self) -> None:
        if self.composer.has_focus and (self.composer.text.strip() or not self.transcript.views):
            self.action_command(f"/preview {self.composer.text}")
        else:
            attempt(self, self._inspect())

    async def _inspect(self) -> None:
        from loomtui.tui.chat.inspector import Inspector

        reply = await self._reply()
        if reply.id == self.transcript.live:
            self._require_idle()
        await self.app.push_screen(Inspector(self.loom, await self.loom.chat.trace(reply.id), f"Reply {reply.id}"))

    async def _reply(self) -> ChatMessage:
        """The selected reply, or the one to the selected message. From the composer, the last."""
        await self.ready.wait()
        view = self.transcript.selected if self.transcript.has_focus else None
        depth = view.message.depth | 1 if view else (await self.loom.chat.get(self.conversation.id)).length - 1
        if depth < 0:
            raise BadInput("There is no reply yet.")
        return (await self.loom.chat.messages(self.conversation.id, depth, depth + 1))[0]
