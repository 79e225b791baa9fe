"""Sending a mail, saving one as a draft, and archiving."""

from dataclasses import replace
from datetime import timedelta
from typing import Any

from loomtui.actions.kind import ActionKind, Means, remove_saved_file
from loomtui.domain.actions import Actor, Effect, Level, Outcome, Receipt
from loomtui.domain.cards import Card, Wording
from loomtui.domain.errors import LoomError
from loomtui.domain.goals import TaskState
from loomtui.domain.letters import Envelope
from loomtui.domain.text import one_line
from loomtui.memory.goals import tree
from loomtui.memory.reading import owed
from loomtui.settings.sections.loop import LoopConfig
from loomtui.store import rules, watching
from loomtui.store.db import Db

_TOLD_APART = ("cc", "attachments", "forwards", "its_files", "invitation")


class MailAction(ActionKind):
    subject: str = ""
    body: str = ""
    in_reply_to: str = ""
    attachments: tuple[str, ...] = ()  # paths
    forwards: str = ""  # the Message-ID of a mail whose attachments go along
    its_files: tuple[str, ...] = ()  # their names

    def check(self, db: Db) -> None:
        if self.attachments:
            from loomtui.connectors.mail import attachments  # slow to import

            attachments.checked(self.attachments)

    def may_run_unasked(self, db: Db) -> bool:
        return not (self.attachments or self.forwards or self.action.payload.get("invitation"))

    def wording(self, db: Db) -> Wording:
        """`will` names everyone, and this says who of them is only in Cc."""
        whole = super().wording(db)
        particulars = {name: value for name, value in whole.particulars if name not in _TOLD_APART}
        copied, files = ", ".join(Envelope.of(self.action).cc), "\n".join((*self.attachments, *self.its_files))
        if self.forwards and not self.its_files:
            files += f"\nthose of {self.forwards}"
        if self.action.payload.get("invitation"):
            files += "\nthe change, in a form that their calendars can take over"
        told = {"cc": copied} | particulars | {"attached": files.strip()}
        return replace(whole, particulars=tuple(pair for pair in told.items() if pair[1]))

    def deed(self) -> str:
        return f"your {'reply' if self.in_reply_to else 'mail'} to {one_line(self.action.target, 80)}"


class SendMail(MailAction):
    name = "mail.send"
    effect = Effect.OUTBOUND
    will = "send this mail to {recipients}"
    fallback_level = Level.DRAFT

    def may_run_unasked(self, db: Db) -> bool:
        """Only to people whom the user has written to, or in answer to someone whose address they gave a level."""
        if not super().may_run_unasked(db):
            return False
        everyone = {self.action.target, *self.action.recipients}
        named = {grant.target for grant in rules.grants(db) if grant.kind == self.name and self.in_reply_to}
        return all(address in named or watching.written_to(db, address) for address in map(str.lower, everyone))

    def follow_up(self, db: Db, card: Card, config: LoopConfig) -> None:
        watching.want_sync(db, True)  # Its sent copy may keep a promise, or make one.
        if self.in_reply_to:
            owed.note_answered(db, card.evidence, self.action.target)
        if card.proposal.task:
            until = db.now + timedelta(days=config.follow_up_days)
            tree.mark(db, card.proposal.task, TaskState.WAITING, reply_from=self.action.target.lower(), until=until)


class SaveDraft(MailAction):
    name = "mail.draft"
    effect = Effect.DRAFT
    will = "save a draft to {recipients}, without sending it"

    def actor(self, means: Means) -> Actor:
        if self.action.connector:
            return super().actor(means)
        from loomtui.connectors.drafts import DraftFolder

        return DraftFolder(means.settings)

    async def revert(self, means: Means, snapshot: Any, receipt: Receipt) -> None:
        await remove_saved_file(means, receipt)

    def follow_up(self, db: Db, card: Card, config: LoopConfig) -> None:
        if card.proposal.task:
            address, reason = self.action.target.lower(), "once you send the saved draft"
            tree.mark(db, card.proposal.task, TaskState.WAITING, reply_from=address, reason=reason)


class ArchiveMail(ActionKind):
    name = "mail.archive"
    effect = Effect.DRAFT
    will = "move this thread from the inbox to the archive"

    messages: tuple[str, ...] = ()  # Message-IDs

    def may_run_unasked(self, db: Db) -> bool:
        """Only the user takes mail out of their own sight."""
        return False

    async def revert(self, means: Means, snapshot: Any, receipt: Receipt) -> None:
        """Only what it moved goes back, and not what was in the archive before."""
        if moved := (receipt.reference or "").split():
            back = replace(self.action, payload={"messages": moved, "back": True})
            if (done := await self.actor(means).act(back, "")).outcome is not Outcome.VERIFIED:
                raise LoomError(done.detail)
