"""A conversation as Markdown."""

from collections.abc import Sequence

from loomtui.chat.trace import as_json
from loomtui.domain.conversations import ChatMessage, Conversation, Ending
from loomtui.domain.text import inert, one_line


def as_markdown(conversation: Conversation, messages: Sequence[ChatMessage]) -> str:
    parts = [f"# {conversation.title}"]
    for message in messages:
        details = message.details
        who = "You" if message.role == "user" else message.model or "Recall only"
        ending = "" if message.status is Ending.DONE else f" ({message.status})"
        notes = [
            *(f"- Attached: {name}" for name in details.attachments),
            *(f"- Tool {use.name} {one_line(as_json(use.arguments))}: {use.status}" for use in details.tools),
            *(f"- [{citation.id}] {citation.label}" for citation in details.citations if message.model),
        ]
        parts += [
            f"## {who}, {message.time:%Y-%m-%d %H:%M}{ending}",
            message.text,
            details.error or "",
            "\n".join(notes),
        ]
    return inert("\n\n".join(filter(None, parts))) + "\n"
