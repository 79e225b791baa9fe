"""A text area that keeps keys in order."""

from textual import events
from textual.widgets import TextArea

from loomtui.domain.text import inert

_LONGEST_LINE = 10_000  # Each key wraps its whole line again, so a longer one makes typing slow.


class OrderedTextArea(TextArea):
    """Textual inserts letters at once but runs bindings later, so in a burst, as over SSH, Backspace would lag."""

    async def on_key(self, event: events.Key) -> None:
        active = None if event.is_printable else self.screen.active_bindings.get(event.key)
        if active and active.node is self and await self.app.run_action(active.binding.action, self):
            event.prevent_default().stop()

    async def on_paste(self, event: events.Paste) -> None:
        event.text = inert(event.text)
        if len(event.text) > _LONGEST_LINE and self.take_long_paste(event.text):
            event.prevent_default().stop()

    def take_long_paste(self, text: str) -> bool:
        """Whether it was dealt with in some other way than by putting it in."""
        if too_long := max(map(len, text.splitlines())) > _LONGEST_LINE:
            self.notify(
                f"That has a line of over {_LONGEST_LINE:,} characters. Use $EDITOR for it.", severity="warning"
            )
        return too_long
