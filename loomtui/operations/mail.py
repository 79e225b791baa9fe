"""Drafting mail."""

from typing import Annotated

from msgspec import Meta

from loomtui.domain.cards import Card, Proposal
from loomtui.domain.errors import BadInput
from loomtui.domain.guests import Scope
from loomtui.domain.records import Record
from loomtui.operations.cards import card_words, mail_action, put_before_user
from loomtui.operations.operation import Arguments, Id, operation
from loomtui.run.run import Run


class Draft(Arguments):
    to: Annotated[str, Meta(description="Addresses, with commas between", max_length=2000)]
    subject: Annotated[str, Meta(max_length=500)]
    body: Annotated[str, Meta(max_length=100_000)]
    reply_to: Annotated[Id, Meta(description="The id of the mail that it answers")] = ""
    sender_only: Annotated[bool, Meta(description="A reply keeps the others in Cc, unless this is set")] = False


@operation("draft_mail", Scope.PROPOSE, words=card_words, rank=5)
async def draft(run: Run, args: Draft) -> Card:
    """Draft a mail. Nothing is sent unless the user approves."""
    earlier = await run.memory.read(args.reply_to) if args.reply_to else None
    if not isinstance(earlier, Record | None):
        raise BadInput("`reply_to` is the id of a mail, such as r12.")
    action = await mail_action(run, [args.to], args.subject, args.body, earlier, sender_only=args.sender_only)
    proposal = Proposal(
        type="reply" if earlier else "request",
        cause=f"{run.id} {action.digest}",  # Asking for a mail again makes a new card, whatever became of the last.
        title=f"Mail to {action.target}: {action.payload['subject']}",
        why=f"It was drafted by {run.caller.name}." if run.caller.guest else "It was drafted in chat.",
        evidence=(earlier.id,) if earlier else (),
        action=action,
        priority=1,
    )
    return await put_before_user(run, proposal)
