"""Sending a mail, and saving one as a draft."""

import asyncio
from datetime import timedelta
from pathlib import Path
from typing import Any

from loomtui.actions.kind import ActionKind, Means
from loomtui.domain.actions import Actor, Effect, Level, Receipt
from loomtui.domain.cards import Card
from loomtui.domain.goals import TaskState
from loomtui.domain.text import one_line
from loomtui.memory.goals import tree
from loomtui.settings.sections.loop import LoopConfig
from loomtui.store import rules, watching
from loomtui.store.db import Db


class MailAction(ActionKind):
    subject: str = ""
    body: str = ""
    in_reply_to: str = ""

    def deed(self) -> str:
        return f"your {'reply' if self.in_reply_to else 'mail'} to {one_line(self.action.target, 80)}"


class SendMail(MailAction):
    name = "mail.send"
    effect = Effect.OUTBOUND
    will = "send this mail to {recipients}"
    fallback_level = Level.DRAFT

    def may_run_unasked(self, db: Db) -> bool:
        """Only to people whom the user has written to, or in answer to someone whose address they gave a level."""
        everyone = {self.action.target, *self.action.recipients}
        named = {grant.target for grant in rules.grants(db) if grant.kind == self.name and self.in_reply_to}
        return all(address in named or watching.written_to(db, address) for address in map(str.lower, everyone))

    def follow_up(self, db: Db, card: Card, config: LoopConfig) -> None:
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
        if receipt.reference and Path(receipt.reference).parent == means.settings.paths.drafts:
            await asyncio.to_thread(Path(receipt.reference).unlink, missing_ok=True)

    def follow_up(self, db: Db, card: Card, config: LoopConfig) -> None:
        if card.proposal.task:
            address, reason = self.action.target.lower(), "once you send the saved draft"
            tree.mark(db, card.proposal.task, TaskState.WAITING, reply_from=address, reason=reason)
