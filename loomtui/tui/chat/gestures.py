"""What the user can do with the selected message."""

from loomtui.domain.cards import WAITING, Card
from loomtui.domain.conversations import ChatMessage, cited_in
from loomtui.domain.errors import BadInput
from loomtui.domain.text import count, inert, one_line
from loomtui.tui.cards.dialogs import Later, snooze_time, which_choice
from loomtui.tui.chat.message import MessageView, Note
from loomtui.tui.chat.surface import ChatSurface
from loomtui.tui.chat.typesetting import code_blocks
from loomtui.tui.widgets.dialogs import Choose
from loomtui.tui.widgets.messages import ItemRequested


async def carry_out(pane: ChatSurface, what: str) -> None:
    view, last = pane.transcript.selected, pane.transcript.children[-1:]
    if what == "cite" and last and isinstance(last[0], Note) and (not view or view is pane.transcript.views[-1]):
        await _open_one(pane, dict.fromkeys(cited_in(last[0].text), "") | (_sources(view) if view else {}))
    elif view is None:
        raise BadInput("There is no message yet.")
    elif what == "cite":
        await _open_one(pane, _sources(view))
    elif what == "copy":
        _copy(pane, view.message.text)
    elif what == "code":
        await _copy_code(pane, view.message)
    elif what == "edit" and not (view.card and view.card.status in WAITING and view.card.draft is not None):
        asked = (await pane.loom.chat.messages(view.message.conversation, view.message.depth // 2 * 2))[0]
        pane.edit(asked)
    elif card := view.undoable if what == "undo" else view.card:
        await _rule(pane, card, what)


def _sources(view: MessageView) -> dict[str, str]:
    cited = {citation.id: citation.label for citation in view.message.details.citations}
    return cited | {card.id: card.title for card in view.cards}


async def _open_one(pane: ChatSurface, sources: dict[str, str]) -> None:
    if not sources:
        raise BadInput("This message cites nothing.")
    found = await pane.loom.memory.browse.fetch(id for id in sources if id[0] in "rc")
    choices = {id: f"[{id}] {one_line(found[id].text, 80) if id in found else label}" for id, label in sources.items()}
    chosen = await pane.app.push_screen_wait(Choose("Open", choices)) if len(choices) > 1 else next(iter(choices))
    if chosen:
        pane.post_message(ItemRequested(chosen))


def _copy(pane: ChatSurface, text: str) -> None:
    pane.app.copy_to_clipboard(inert(text))
    pane.notify(f"Copied {count(len(text), 'character')} to the terminal's clipboard.")


async def _copy_code(pane: ChatSurface, message: ChatMessage) -> None:
    blocks = code_blocks(message.text)
    if not blocks:
        raise BadInput("This message has no code block.")
    choices = {str(index): one_line(block, 80) for index, block in enumerate(blocks)}
    if chosen := await pane.app.push_screen_wait(Choose("Copy a code block", choices)) if blocks[1:] else "0":
        _copy(pane, blocks[int(chosen)])


async def _rule(pane: ChatSurface, card: Card, ruling: str) -> None:
    cards, clock = pane.loom.cards, pane.loom.settings.clock
    if ruling == "approve" and pane.loom.mail.is_stock(card):
        pane.post_message(ItemRequested(card.id, edit=True))
        pane.notify("Its draft is only a placeholder, so it was not sent. Write the reply first.")
    elif ruling == "approve":
        choice = await pane.app.push_screen_wait(which_choice(card)) if card.choices else None
        if choice or not card.choices:
            await cards.look(card.id, card.digest)
            await cards.approve(card.id, choice=int(choice or 0) or None, seen=card.digest, channel="app", wait=False)
    elif ruling == "skip":
        await cards.skip(card.id, channel="app")
    elif ruling == "undo":
        await cards.undo(card.id, channel="app")
    elif ruling == "edit":
        pane.post_message(ItemRequested(card.id, edit=True))
    elif answer := await pane.app.push_screen_wait(Later(one_line(card.title, 50), clock.now())):
        await cards.later(card.id, snooze_time(answer[0] or answer[1], clock.now()), channel="app")
