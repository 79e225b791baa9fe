"""Which images go with a request: the message's own, and those of the earlier messages that the prompt holds."""

from collections.abc import Sequence

from loomtui.chat.scope import Scope
from loomtui.chat.wording import PER_IMAGE, user_message
from loomtui.domain.conversations import Attachment
from loomtui.domain.ids import IdKind
from loomtui.models.values import Message
from loomtui.store import messages
from loomtui.store.db import Db
from loomtui.strategy.slots import Slot
from loomtui.strategy.values import Input

_MOST_EARLIER = 4


async def with_images(scope: Scope, given: Input, slots: Sequence[Slot]) -> Message:
    """The user's message as the model is sent it. An image that is left out gives a warning."""
    own = [file for file in given.attachments if file.is_image]
    earlier = await _earlier(scope, slots)
    if not scope.info.vision:
        if own or earlier:
            advice = "the model sees no images. [model] vision = true overrides."
            scope.trace.warn(f"{_names([*earlier, *own])} was left out: {advice}")
        return user_message(given.text)
    # Earlier images may take what the message's own leave of half the room.
    fit = max(0, min(_MOST_EARLIER, scope.room // 2 // PER_IMAGE - len(own)))
    split = max(0, len(earlier) - fit)
    dropped, kept = earlier[:split], earlier[split:]
    if dropped:
        scope.trace.warn(f"{_names(dropped)}, from earlier, no longer fits. Attach it again to ask about it.")
    note = f"\n\n(Shown again, from earlier in this conversation: {_names(kept)})" if kept else ""
    return user_message(given.text + note, [*kept, *own])


async def _earlier(scope: Scope, slots: Sequence[Slot]) -> list[Attachment]:
    said = [item.message for slot in slots for item in slot.items if item.message]
    ids = {one.id for one in said if one.id and one.role == "user" and "[Attached: " in one.text}
    ids = set(filter(IdKind.MESSAGE.owns, ids)) - scope.run.memory.withheld
    if not (ids and scope.conversation):
        return []
    return await scope.stage.store.read(_images_of, scope.conversation, scope.depth, ids)


def _images_of(db: Db, conversation: str, depth: int, ids: set[str]) -> list[Attachment]:
    """A strategy can give a message any id, so only those of this conversation count."""
    branch = [one.id for one in messages.branch(db, conversation, 0, depth) if one.id in ids]
    return [file for id in branch for file in messages.attachments(db, id) if file.is_image]


def _names(images: Sequence[Attachment]) -> str:
    return ", ".join(image.name for image in images)
