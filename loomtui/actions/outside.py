"""What connectors do in notes and trackers."""

from functools import cache

import msgspec

from loomtui.actions.kind import ActionKind
from loomtui.connectors.protocol import OwnAction
from loomtui.domain.actions import Effect
from loomtui.domain.errors import Refused
from loomtui.store.db import Db


class WriteNote(ActionKind):
    name = "note.write"
    effect = Effect.DRAFT
    will = "write the note “{title}”"


class _Posting(ActionKind):
    """A connector offers these with an empty draft, for the user to fill in."""

    effect = Effect.OUTBOUND

    body: str | None = None

    def check(self, db: Db) -> None:
        if self.body == "":
            raise Refused("It has an empty draft. Edit it first.")


class CommentOnGitHub(_Posting):
    name = "github.comment"
    will = "post this comment on {repo}#{number}"


class CallConnectorTool(_Posting):
    name = "connector.tool"
    will = "call the tool {tool} of {target}"


@cache
def kind_for(own: OwnAction) -> type[ActionKind]:
    """The class for an action that a connector from another package brings."""
    made = msgspec.defstruct(own.name, [], bases=(_Posting,), namespace={"name": own.name, "will": own.will})
    assert issubclass(made, ActionKind)
    return made
