"""Every kind of action. To add one, subclass `ActionKind` and list it here."""

from typing import Any

import msgspec

from loomtui.actions import calendar, claims, handed_on, mail, outside, owed, rules, settings, tasks
from loomtui.actions.kind import ActionKind
from loomtui.authority.rules import KindOutline
from loomtui.connectors import kinds as connector_kinds
from loomtui.domain.actions import Action, Effect, Level
from loomtui.domain.errors import Refused
from loomtui.domain.text import one_line
from loomtui.store.db import Db

_KINDS: tuple[type[ActionKind], ...] = (
    mail.SendMail,
    mail.SaveDraft,
    mail.ArchiveMail,
    calendar.AnswerInvitation,
    calendar.CreateEvent,
    calendar.MoveEvent,
    calendar.CancelEvent,
    calendar.SaveEventFile,
    outside.WriteNote,
    outside.CommentOnGitHub,
    outside.CallConnectorTool,
    tasks.WorkOnTask,
    tasks.UpdateTask,
    tasks.TickBox,
    handed_on.Read,
    handed_on.Remember,
    handed_on.Fetch,
    handed_on.CallMcpTool,
    handed_on.Delegate,
    handed_on.PermitAgent,
    claims.Accept,
    claims.Revoke,
    claims.Retract,
    claims.Keep,
    claims.Finish,
    claims.Restate,
    claims.AcceptChange,
    owed.FinishDebt,
    owed.DropDebt,
    owed.KeepDebt,
    owed.MoveDebt,
    claims.AdoptPlan,
    claims.DropPlan,
    rules.Mute,
    rules.SetLevel,
    rules.Trust,
    rules.ConfirmTopic,
    settings.AddToList,
    settings.Consent,
    settings.SaveStrategy,
)
BUILT_IN = {kind.name: kind for kind in _KINDS}


class Unusable(ActionKind):
    """Stands for an action with an unknown name, or with a payload that does not fit. The gate refuses it."""

    name = "unknown"
    effect = Effect.OUTBOUND
    automatable = False
    will = ""

    reason: str = ""

    def describe(self, db: Db) -> str:
        return f"do nothing. {self.reason}"

    def check(self, db: Db) -> None:
        raise Refused(self.reason)


def every_kind() -> dict[str, type[ActionKind]]:
    """With those that connectors bring, none of which can take the place of a built-in one."""
    found = dict(BUILT_IN)
    for own in connector_kinds.own_actions():
        found.setdefault(own.name, outside.kind_for(own))
    return found


def outlines() -> dict[str, KindOutline]:
    return {
        name: KindOutline(kind.effect, kind.outline(), kind.fallback_level is Level.DRAFT)
        for name, kind in every_kind().items()
    }


def kind_of(action: Action) -> ActionKind:
    kind = BUILT_IN.get(action.kind) or every_kind().get(action.kind)
    if kind is None:
        return Unusable(action=action, reason=f"{one_line(action.kind, 60)} is not a class of action.")
    fields: dict[str, Any] = {name: value for name, value in action.payload.items() if value is not None}
    try:
        return msgspec.convert(fields | {"action": action}, kind, strict=False)
    except msgspec.ValidationError as error:
        return Unusable(action=action, reason=f"The payload of {action.kind} does not fit: {error}.")
