"""A text area that keeps keys in order."""

from textual import events
from textual.widgets import TextArea

from loomtui.domain.text import inert


class OrderedTextArea(TextArea):
    """Textual inserts letters at once but runs bindings later, so in a burst, as over SSH, Backspace would lag."""

    async def _on_key(self, event: events.Key) -> None:
        active = None if event.is_printable else self.screen.active_bindings.get(event.key)
        if active and active.node is self and await self.app.run_action(active.binding.action, self):
            event.prevent_default().stop()

    async def _on_paste(self, event: events.Paste) -> None:
        event.text = inert(event.text)
