"""Tools that end in a card."""

import re
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from loomtui.domain.actions import Action
from loomtui.domain.cards import Proposal
from loomtui.domain.errors import BadInput
from loomtui.domain.text import one_line
from loomtui.runtime.chat.tools.tool import Offer
from loomtui.runtime.gate import Decision
from loomtui.store import records

if TYPE_CHECKING:
    from loomtui.runtime.runtime import Runtime

_ADDRESS = re.compile(r"(?:[^<>,]*<)?([^\s<>@,;]+@[^\s<>@,;]+)>?")


class ProposeCard(Offer):
    """Put something before the user to decide on later."""

    title: Annotated[str, Meta(min_length=1, max_length=300)]
    why: Annotated[str, Meta(max_length=4000)]
    evidence: Annotated[list[str], Meta(description="ids", max_length=50)] = []  # noqa: RUF012

    async def proposal(self, runtime: "Runtime") -> Proposal:
        return Proposal(title=self.title, why=self.why, evidence=tuple(self.evidence))


class DraftMail(Offer):
    """Draft a mail. Nothing is sent unless the user approves."""

    to: Annotated[str, Meta(description="addresses, with commas between", max_length=2000)]
    subject: Annotated[str, Meta(max_length=500)]
    body: Annotated[str, Meta(max_length=100_000)]
    reply_to: Annotated[str, Meta(description="id of the mail it answers")] = ""

    async def proposal(self, runtime: "Runtime") -> Proposal:
        found = [_ADDRESS.fullmatch(one.strip()) for one in self.to.split(",")]
        if not all(found):
            raise BadInput("`to` must be mail addresses. Search memory for them, or ask the user.")
        to, subject = [match[1] for match in found if match], one_line(self.subject, 500)
        payload = {"to": to, "cc": [], "subject": subject, "body": self.body, "in_reply_to": None, "references": []}
        earlier = await runtime.store.read(records.get, self.reply_to) if self.reply_to else None
        if earlier and earlier.mail and earlier.mail.message_id:
            thread = [*earlier.mail.references, earlier.mail.message_id]
            payload |= {"in_reply_to": earlier.mail.message_id, "references": thread}
        action = Action("mail.draft", to[0], payload)
        for kind in ("mail.draft", "mail.send"):  # The furthest that the user could approve.
            if connector := runtime.connectors.offering(kind, earlier.source if earlier else None):
                further = Action(kind, to[0], payload, connector)
                action = action if (await runtime.gate.check(further)).decision is Decision.REFUSE else further
        return Proposal(
            type="reply" if earlier else "request",
            title=f"Mail to {to[0]}: {subject}",
            why="It was drafted in chat.",
            evidence=(earlier.id,) if earlier else (),
            action=action,
            priority=1,
        )
