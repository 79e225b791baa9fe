"""The part of the chat pane that its commands and gestures work on."""

from loomtui.domain.conversations import Attachment, ChatMessage, Conversation
from loomtui.tui.chat.transcript import Transcript
from loomtui.tui.widgets.pane import Pane


class ChatSurface(Pane):
    conversation: Conversation
    transcript: Transcript
    attachments: list[Attachment]

    async def switch_to(self, id: str) -> None:
        """Show another conversation."""
        raise NotImplementedError

    async def note(self, text: str) -> None:
        """Say something of loomtui's own, which is no part of the conversation."""
        raise NotImplementedError

    def show_today(self, shown: bool) -> None:
        raise NotImplementedError

    def attach(self, attachments: list[Attachment]) -> None:
        """Set what goes with the next message."""
        raise NotImplementedError

    def edit(self, message: ChatMessage) -> None:
        """Put one of the user's messages back in the composer."""
        raise NotImplementedError
