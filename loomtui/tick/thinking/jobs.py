"""Finds what a model could usefully do now, and says how each answer is kept. For use inside a read."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

from loomtui.actions.catalog import kind_of
from loomtui.cards import drafts, upkeep
from loomtui.cards.watchers.claims import HYPOTHESES, turned_against
from loomtui.domain.actions import Action, Effect
from loomtui.domain.agenda import span_words
from loomtui.domain.cards import Card, Proposal
from loomtui.domain.claims import Claim, Kind, Statement
from loomtui.domain.context import WorkingContext, fenced
from loomtui.domain.goals import Task, TaskMark, TaskState, Tree
from loomtui.domain.ids import IdKind
from loomtui.domain.records import Voice
from loomtui.domain.text import one_line
from loomtui.memory import agenda, rulings, stating
from loomtui.memory.goals import tree
from loomtui.run.context.parts import claim_item
from loomtui.run.run import Run
from loomtui.store import audit, cards, claims, goals, privacy, records, versions, watching
from loomtui.store.db import Db
from loomtui.tick.thinking import shapes

_ADDRESS = re.compile(r"[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,6}")


@dataclass(frozen=True, slots=True)
class Job:
    key: str  # it is done once for each key
    label: str
    prompt: str
    query: str  # what its working context is built for
    material: str
    shape: type[Any]
    keep: Callable[[Db, Any, WorkingContext], None]
    local_only: bool


class Jobs:
    def __init__(self, run: Run) -> None:
        """The run's caller is the background model."""
        self._run = run
        self._model = run.caller.name

    def next(self, db: Db, *, drafting: bool = True) -> Job | None:
        frontier = tree.read(db)
        for job in chain(self._drafts(db) if drafting else (), self._plans(db, frontier), self._tasks(db, frontier)):
            if not self._run.memory.hides(job) and not cards.cause_known(db, job.key):
                return job
        return None

    def _drafts(self, db: Db) -> Iterator[Job]:
        """For the first few cards, for those that `auto` may send, and wherever a model's draft is out of date."""
        rewritable = filter(drafts.may_rewrite, upkeep.waiting(db))
        for place, card in enumerate(rewritable):
            near = place < self._run.settings.config.curation.drafts_ahead
            if not drafts.is_due(db, card):
                continue
            if near or drafts.is_by_model(card) or self._auto_may_send(db, card.action):
                yield self.draft(db, card)

    def _auto_may_send(self, db: Db, action: Action | None) -> bool:
        outbound = action is not None and kind_of(action).effect is Effect.OUTBOUND
        return bool(action and outbound and self._run.desk.is_automatic(db, action))

    def draft(self, db: Db, card: Card, how: str | None = None) -> Job:
        """`how` is given, if only as "", where the user asks for the draft."""
        local_only = bool(privacy.local_only(db, [card.id]))
        view = self._run.memory.for_reader(remote=not local_only)
        mails = drafts.mails_behind(db, card)[:3]
        instruction = drafts.instruction(db, card) if how is None else how
        lines = [f"The user's instruction: {instruction}"] if instruction else []
        lines.append(f"The card: {fenced(card.why)}")
        lines += [f"[{mail.id}] {fenced(f'{mail.author} | {mail.title} | {mail.text}', 3000)}" for mail in mails]
        if how and (card.drafter or not drafts.may_rewrite(card)):
            lines.append(f"The draft so far: {fenced(card.draft or '', 3000)}")
        lines.append(f"\n{self._free_times(db)}")
        lines.append(f"\nHow the user rewrote earlier drafts:\n{drafts.examples(db, view.hidden_ids)}")
        return Job(
            drafts.occasion(card),
            f"Drafting for {card.id}",
            "reply",
            f"{card.title} {card.why} {instruction}",
            "\n".join(lines),
            shapes.Draft,
            partial(self._keep_draft, card, how),
            local_only,
        )

    def _free_times(self, db: Db) -> str:
        gaps = agenda.to_offer(db, self._run.settings.config.me.hours)
        if gaps is None:
            return "The user's free times are not known."
        return "The user's free times: " + ("; ".join(span_words(gap.start, gap.end, db.now) for gap in gaps) or "none")

    def _keep_draft(self, card: Card, how: str | None, db: Db, draft: shapes.Draft, context: WorkingContext) -> None:
        if how is None:
            drafts.add(db, card, draft.text, self._model, _cited(draft.evidence, context))
        else:
            drafts.add_as_asked(db, card, how, draft.text, self._model, _cited(draft.evidence, context))

    def _plans(self, db: Db, frontier: Tree) -> Iterator[Job]:
        for hypothesis in frontier.hypotheses:
            earlier = [claim for claim in claims.on_topic(db, hypothesis.topic) if claim.superseded_by == hypothesis.id]
            signals = [pair for claim in (hypothesis, *earlier) for pair in watching.evidence_on(db, claim.id)]
            ids = [hypothesis.id, *(claim.id for _, claim in signals)]
            local = any(claim.local_only for claim in (hypothesis, *earlier))
            view = self._run.memory.for_reader(remote=not local)
            signals = [pair for pair in signals if not view.hides(pair[1])][-20:]
            lines = [f"The hypothesis: {claim_item(hypothesis, '').text}"]
            lines += [f"Before the user revised it: {claim_item(claim, '').text}" for claim in earlier]
            lines += [f"{relation}: {claim_item(claim, '').text}" for relation, claim in signals]
            beside = view.shown(_said_beside(db, [claim for _, claim in signals], ids))[-20:]
            lines += [f"Also said there: {claim_item(claim, '').text}" for claim in beside]
            shape: type[shapes.Plan | shapes.Revision]
            if turned_against(hypothesis) or earlier:
                key, name, shape = f"revise {ids if turned_against(hypothesis) else ids[0]}", "revise", shapes.Revision
            elif hypothesis.voice is Voice.USER and not any(t.hypothesis == hypothesis.id for t in frontier.tasks):
                key, name, shape = f"plan for {hypothesis.id}", "plan", shapes.Plan
            else:
                continue
            keep = partial(self._keep_plan, hypothesis, ids)
            yield Job(key, f"Planning for {hypothesis.id}", name, hypothesis.text, "\n".join(lines), shape, keep, local)

    def _keep_plan(
        self, hypothesis: Claim, evidence: list[str], db: Db, plan: shapes.Plan | shapes.Revision, _: WorkingContext
    ) -> None:
        if not claims.get(db, hypothesis.id).current:
            return
        lines, steps = [], shapes.distinct(plan.steps)
        if isinstance(plan, shapes.Revision):
            lines = [f"Failed: {one_line(part, 400)}" for part in plan.failed]
            lines += [f"Still holds: {one_line(part, 400)}" for part in plan.holds]
            lines += ["Smallest next steps:"] * bool(steps)
            for card in cards.of_proposer(db, HYPOTHESES):
                if card.proposal.series == hypothesis.id:
                    drafts.add(db, card, plan.reworded, self._model, [])
        lines += [f"{number}. {one_line(step.text, 400)}" for number, step in enumerate(steps, 1)]
        versions.add(db, hypothesis.id, "\n".join(lines), self._model, evidence)
        wordings = claims.on_topic(db, hypothesis.topic)
        for old in (task for wording in wordings for task in claims.dependants(db, wording.id)):
            if old.kind == Kind.TASK and not old.accepted and not old.revoked_at:
                rulings.revoke(db, old.id)  # A plan that was never adopted gives way to the new one.
        before: tuple[str, ...] = ()
        for step in steps:
            statement = Statement(
                text=step.text,
                voice=Voice.INFERENCE,
                kind=Kind.TASK,
                author=self._model,
                valid_from=db.now,
                depends_on=(hypothesis.id, *before),
                # Sharing its source keeps the task local-only too.
                sources=hypothesis.sources if hypothesis.local_only else (),
                tentative=True,
            )
            task = stating.state(db, statement)
            if not task.accepted:
                goals.set_mark(db, task.id, TaskMark(why=step.why, work=None if step.work == "manual" else step.work))
            before = (task.id,)

    def _tasks(self, db: Db, frontier: Tree) -> Iterator[Job]:
        for task in frontier.tasks:
            ready = task.state is TaskState.NEXT and task.mark.work and task.claim.current
            if not ready or not self._run.desk.is_automatic(db, Action("task.work", task.id)):
                continue
            tested = next((claim for claim in frontier.hypotheses if claim.id == task.hypothesis), None)
            lines = [f"The task ({task.mark.work}): {claim_item(task.claim, '').text}"]
            lines += [f"It tests: {claim_item(tested, '').text}"] if tested else []
            siblings = [other.id for other in frontier.tasks if other.hypothesis == task.hypothesis]
            lines += [
                f"Result of {id}: {fenced(v.text, 1200)}" for id in siblings[-4:] for v in versions.of(db, id)[-1:]
            ]
            reaching = task.mark.work == "outreach"
            yield Job(
                f"work {task.id}",
                f"Working on {task.id}",
                "outreach" if reaching else "work",
                f"{task.text} {tested.text if tested else ''}",
                "\n".join(lines),
                shapes.Outreach if reaching else shapes.Draft,
                partial(self._keep_outreach if reaching else self._keep_work, task),
                task.claim.local_only,
            )

    def _keep_work(self, task: Task, db: Db, work: shapes.Draft, context: WorkingContext) -> None:
        versions.add(db, task.id, work.text, self._model, _cited(work.evidence, context))
        rulings.finish(db, task.id)
        audit.append(db, db.now, "task.done", self._model, task.id)

    def _keep_outreach(self, task: Task, db: Db, outreach: shapes.Outreach, context: WorkingContext) -> None:
        """Only to addresses that memory holds: a model may not invent someone to write to."""
        known, made = known_addresses(db, context), []
        for mail in outreach.mails:
            to = mail.to.strip().lower()
            if (
                to not in known
                or self._run.settings.config.me.owns(to)
                or cards.cause_known(db, f"outreach {task.id} {to}")
            ):
                continue
            proposal = Proposal(
                type="outreach",
                cause=f"outreach {task.id} {to}",
                title=f"{mail.subject} (to {to})",
                why=f"First contact, for task {task.id}. {mail.why}",
                evidence=(task.id, *_cited(mail.evidence, context)),
                action=self._run.desk.mail(db, to, {"subject": one_line(mail.subject), "body": mail.body}),
                goal=task.goal,
                task=task.id,
                sender=to,
            )
            made.append(self._run.desk.file(db, proposal))
            versions.add(db, made[-1], mail.body, self._model, proposal.evidence)
        if made:
            tree.mark(db, task.id, TaskState.WAITING, ruling_on=made[0])
        else:
            tree.mark(db, task.id, TaskState.BLOCKED, reason="memory holds no address of anyone to write to")


def _said_beside(db: Db, evidence: list[Claim], shown: list[str]) -> list[Claim]:
    """The other claims from the evidence's records. Whoever says no often says who would say yes."""
    quoting = claims.quoting(db, [quote.record for claim in evidence for quote in claim.sources])
    return [claim for claim in quoting if claim.current and claim.id not in shown]


def known_addresses(db: Db, context: WorkingContext) -> dict[str, str]:
    """Each address in the context, with the record that it is the sender of, if any."""
    found = dict.fromkeys(_ADDRESS.findall(context.text.lower()), "")
    mails = records.many(db, filter(IdKind.RECORD.owns, context.ids)).values()
    return found | {record.mail.sender: record.id for record in mails if record.mail and not record.mail.bulk}


def _cited(named: list[str], context: WorkingContext) -> list[str]:
    return [id for id in (name.strip("[] ") for name in named) if id in context.ids]
