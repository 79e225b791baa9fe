"""Tools that end in a card."""

from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from loomtui.domain.cards import Proposal
from loomtui.runtime.actions.mail import mail_action
from loomtui.runtime.chat.tools.tool import Offer
from loomtui.store import records

if TYPE_CHECKING:
    from loomtui.runtime.runtime import Runtime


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
        earlier = await runtime.store.read(records.get, self.reply_to) if self.reply_to else None
        action = await mail_action(runtime, self.to.split(","), self.subject, self.body, earlier)
        return Proposal(
            type="reply" if earlier else "request",
            title=f"Mail to {action.target}: {action.payload['subject']}",
            why="It was drafted in chat.",
            evidence=(earlier.id,) if earlier else (),
            action=action,
            priority=1,
        )
