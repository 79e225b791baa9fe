"""The card that asks whether a remote model may work in the background, and says first what that would cost."""

from dataclasses import replace

from loomtui.actions.catalog import kind_of
from loomtui.actions.settings import Consent
from loomtui.cards.card_writer import HOST
from loomtui.domain.actions import Action
from loomtui.domain.cards import Card, Proposal
from loomtui.memory.memory import Memory
from loomtui.run.run import Run
from loomtui.store import cards, curation, meta, watching
from loomtui.store.db import Db
from loomtui.store.store import Store

_QUOTED = "consent.quoted"  # how many records the card's estimate is for


async def ask(store: Store, memory: Memory, run: Run) -> None:
    """Once there is work for the model. While the card waits, its estimate follows what is brought in."""
    desk, model = run.handed_to(HOST).desk, await memory.spending.unasked()
    for open in await desk.open_cards():
        asks = open.action and isinstance(kind_of(open.action), Consent)
        if asks and not (model and open.action and open.action.target == model.name):
            await desk.withdraw(open.id, "it was answered, or the model changed")
    if model is None:
        return
    cause = f"consent {model.name} {model.place}"
    waiting = await store.read(curation.count_waiting, memory.spending.queue(model))
    hypotheses = await store.read(watching.hypotheses)
    # An estimate loads litellm for the prices, which a tick with nothing new should not.
    if not (waiting or hypotheses) or await store.read(meta.get, _QUOTED) == [cause, waiting]:
        return
    proposal = Proposal(
        type="consent",
        cause=cause,
        title=f"Let {model.name} work in the background?",
        why=f"{await memory.curation.estimate()} It is a remote model. It would be sent your mail, notes and chat of "
        f"the last {run.settings.config.curation.days} days, to find claims and to write summaries, plans and drafts, "
        "under the daily cap. Local-only sources are never sent. If you skip this, nothing goes to it in the "
        "background.",
        action=Action("setting.consent", model.name),
        priority=1,
    )
    await store.write(_quote, await desk.propose(proposal), proposal, waiting)


def _quote(db: Db, card: Card | None, proposal: Proposal, waiting: int) -> None:
    meta.put(db, _QUOTED, [proposal.cause, waiting])
    if card and card.open and card.why != proposal.why:
        cards.update(db, card.id, proposal=replace(card.proposal, why=proposal.why))
