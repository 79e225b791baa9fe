"""The dialogs behind the memory pane's one-key changes."""

from dataclasses import replace

from textual.widget import Widget

from loomtui.domain.claims import Basis, Claim, Kind, Statement
from loomtui.domain.errors import NotFound
from loomtui.domain.records import Voice
from loomtui.domain.text import one_line
from loomtui.loom import Loom
from loomtui.memory.rulings import Snapshot
from loomtui.tui.widgets.dialogs import Ask, Choose, Confirm
from loomtui.tui.widgets.keys import key_for

_BASES = {
    Basis.FACT: "observed, with a source",
    Basis.BELIEF: "what you think or decided",
    Basis.INFERENCE: "what a model or agent concluded",
    Basis.HYPOTHESIS: "not yet tested",
}


async def forget(widget: Widget, loom: Loom, target: str, name: str) -> bool:
    plan = await loom.memory.eraser.preview(target)
    note = f"{one_line(name, 140)}\n\n{plan}\nIt cannot be undone."
    if not await widget.app.push_screen_wait(Confirm("Forget this for good?", note)):
        return False
    done = await loom.memory.eraser.forget(target)
    widget.notify(str(done), timeout=20 if done.backups else 5)
    return True


def _named(claim: Claim) -> str:
    return f"“{one_line(claim.text, 40)}”"


class ClaimChanges:
    """Each method returns the id of the claim to show next, if that is another one."""

    def __init__(self, widget: Widget, loom: Loom) -> None:
        self._widget = widget
        self._loom = loom
        self._ledger = loom.memory.claims
        self._undoable: list[list[Snapshot]] = []

    async def new(self) -> str | None:
        ask = self._widget.app.push_screen_wait
        kinds = [Kind.NOTE, Basis.HYPOTHESIS, *(kind for kind in self._ledger.kinds if kind != Kind.NOTE)]
        if not (
            text := await ask(Ask("Remember", "A goal, a decision, a guess: anything that should guide later work."))
        ):
            return None
        if not (kind := await ask(Choose("What is it?", {str(kind): str(kind) for kind in kinds}, text))):
            return None
        statement = Statement(text=text, voice=Voice.USER, kind=kind, project=await self._loom.projects.focus())
        if kind == Basis.HYPOTHESIS:
            statement = replace(statement, kind=Kind.NOTE, basis=Basis.HYPOTHESIS)
        return (await self._ledger.remember(statement)).id

    async def correct(self, claim: Claim) -> str | None:
        dialog = Ask("Edit", "The old wording stays in its history.", value=one_line(claim.text, 10_000))
        text = await self._widget.app.push_screen_wait(dialog)
        return (await self._ledger.correct(claim.id, text)).id if text and text != claim.text else None

    async def dispute(self, claim: Claim) -> None:
        dialog = Ask("Dispute", f"{one_line(claim.text)}\n\nWhat is the other side? Both stay until you rule.")
        if text := await self._widget.app.push_screen_wait(dialog):
            await self._ledger.dispute(claim.id, text)

    async def revoke(self, claim: Claim) -> None:
        await self._keep_for_undo(claim)
        await self._ledger.revoke(claim.id)
        self._say(f"Revoked {_named(claim)}.")

    async def affirm(self, claim: Claim) -> str | None:
        """Say that it holds, whatever stood in the way."""
        if not claim.current and claim.accepted and claim.valid_from <= self._loom.settings.clock.now():
            return (await self._ledger.reinstate(claim.id)).id
        await self._keep_for_undo(claim)
        await (self._ledger.accept if claim.rivals or not claim.accepted else self._ledger.reviewed)(claim.id)
        self._say(f"{_named(claim)} holds.")
        return None

    async def finish(self, claim: Claim) -> None:
        await self._keep_for_undo(claim)
        await self._ledger.finish(claim.id)
        self._say(f"{_named(claim)} is done.")

    async def rebase(self, claim: Claim) -> None:
        choices = {str(basis): f"{basis}: {meaning}" for basis, meaning in _BASES.items()}
        dialog = Choose("How sure is this?", choices, one_line(claim.text), current=claim.basis)
        if basis := await self._widget.app.push_screen_wait(dialog):
            await self._keep_for_undo(claim)
            await self._ledger.set_basis(claim.id, Basis(basis))

    async def assign(self, claim: Claim) -> None:
        named = await self._loom.memory.people.of_claim(claim.id)
        value = ", ".join(("#" if entity.kind == "project" else "") + entity.name for entity in named)
        dialog = Ask(
            f"Whom is {_named(claim)} about?", "Names with commas between; a project starts with #.", value=value
        )
        if (typed := await self._widget.app.push_screen_wait(dialog)) is not None:
            names = [name.strip() for name in typed.split(",")]
            people = [name for name in names if not name.startswith("#")]
            projects = [name[1:] for name in names if name.startswith("#")]
            await self._loom.memory.people.assign(claim.id, people=people, projects=projects)

    async def undo(self) -> None:
        if not self._undoable:
            raise NotFound("There is nothing to undo here.")
        await self._ledger.restore(self._undoable.pop())
        self._widget.notify("Undone.")

    async def _keep_for_undo(self, claim: Claim) -> None:
        self._undoable.append(await self._ledger.snapshot(claim.id))

    def _say(self, done: str) -> None:
        self._widget.notify(f"{done} {key_for(self._widget, 'memory.undo')} undoes it.")
