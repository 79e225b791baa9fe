"""Passes mails through the `triage` hooks of several strategies, each of which gets the verdict of the one before."""

import hashlib
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field, replace

from loomtui.cards.verdicts import Triaged
from loomtui.chat.hooks import Hosted, TickHooks
from loomtui.domain import letters, threads
from loomtui.domain.errors import BadInput, LoomError
from loomtui.domain.readings import ActKind, Needs
from loomtui.domain.text import one_line
from loomtui.domain.triage import StrategyVerdict
from loomtui.run.run import Run
from loomtui.sandbox.errors import StrategyError
from loomtui.sandbox.versions import Version
from loomtui.strategy import Mail, Strategy, Verdict

_TEXT = 20_000


@dataclass(slots=True)
class Triaging:
    """A strategy that fails is reported and passed over, so that no fault in a rule can hide a mail."""

    _hooks: TickHooks
    _run: Run
    problems: list[str] = field(default_factory=list)
    model_calls: int = 0
    _versions: list[Version] = field(default_factory=list)
    _given_up: set[str] = field(default_factory=set)  # asking these again now would only fail again, slowly

    async def load(self, names: Sequence[str]) -> None:
        for name in names:
            try:
                self._versions += filter(None, [await self._hooks.having(name, Strategy.triage)])
            except LoomError as error:
                self._note(error)
        self.problems += filter(None, map(self._hooks.unloaded.get, names))

    @property
    def any(self) -> bool:
        return bool(self._versions)

    @property
    def rules(self) -> str:
        """Changes whenever a strategy, its options or their order does."""
        options = self._run.settings.config.loop.options
        described = [(str(version), sorted(options.get(version.name, {}).items())) for version in self._versions]
        return hashlib.sha256(repr(described).encode()).hexdigest()[:16]

    async def rule(self, mails: Sequence[Triaged], most_calls: int | None = None) -> dict[str, StrategyVerdict]:
        """`mails` carry the readers' verdicts. It stops early once a model has been called `most_calls` times."""
        ruled = {}
        async with AsyncExitStack() as stack:
            chain = []
            for version in self._versions if mails else ():
                try:
                    chain.append(await stack.enter_async_context(self._hooks.hosting(self._run, version)))
                except LoomError as error:
                    self._note(error)
            for mail in mails:
                if most_calls is not None and self.model_calls >= most_calls:
                    break
                ruled[mail.record.id] = await self._through(chain, mail)
        return ruled

    async def _through(self, chain: list[Hosted], mail: Triaged) -> StrategyVerdict:
        assert mail.reading
        first = verdict = Verdict(needs=mail.verdict.needs.value, priority=mail.verdict.priority, why=mail.verdict.why)
        decider, whole = None, len(chain) == len(self._versions)
        for hosted in chain:
            after = await self._ask(hosted, mail, verdict)
            whole = whole and after is not None
            if after and after != verdict:
                verdict, decider = after, hosted.session.version.name
        agreed = StrategyVerdict(mail.reading.reader, self.rules if whole else "")
        if decider is None:
            return agreed
        needs = Needs.ACTION if verdict.forward_to and first.needs == verdict.needs else Needs(verdict.needs)
        return replace(
            agreed,
            strategy=decider,
            needs=needs,
            priority=verdict.priority if verdict.priority != first.priority else None,
            why=one_line(verdict.why, 400) if verdict.why != first.why else "",
            forward_to=verdict.forward_to,
        )

    async def _ask(self, hosted: Hosted, mail: Triaged, verdict: Verdict) -> Verdict | None:
        """One strategy's verdict, or none if it failed."""
        session, view, models = hosted.session, hosted.run.memory, hosted.runner.services.models
        if view.hides(mail.record):
            return verdict
        if session.version.name in self._given_up:
            return None
        view.note([mail.record.id])
        models.calls = 0  # Each mail is a run of its own for `[sandbox] model_calls`. The daily cap bounds them all.
        try:
            answer = await session.call(Strategy.triage, _shown(mail), verdict)
            return _checked(answer or verdict, session.version)
        except LoomError as error:
            self._note(error)
            if models.calls or not session.alive:
                self._given_up.add(session.version.name)
            return None
        finally:
            self.model_calls += models.calls

    def _note(self, error: LoomError) -> None:
        if str(error) not in self.problems and len(self.problems) < 5:
            self.problems.append(str(error))


def _checked(verdict: Verdict, version: Version) -> Verdict:
    if not verdict.forward_to:
        return replace(verdict, forward_to=None)
    try:
        (address,) = letters.addresses([verdict.forward_to])
    except (BadInput, ValueError):
        problem = f"forward_to is one mail address, not {verdict.forward_to[:60]!r}"
        raise StrategyError(version.file, version.description.hooks["triage"], problem) from None
    return replace(verdict, forward_to=address)


def _shown(triaged: Triaged) -> Mail:
    record, headers, reading = triaged.record, triaged.record.mail, triaged.reading
    assert headers and reading
    return Mail(
        id=record.id,
        subject=record.title or "",
        text=record.text[:_TEXT],
        author=threads.sender_name(record),
        address=headers.sender,
        to=headers.to,
        cc=headers.cc,
        time=record.when,
        attachments=headers.attachments,
        origin=reading.origin.value,
        stakes=reading.stakes,
        for_me=reading.for_me,
        asks=tuple(act.quote for act in reading.of_kind(ActKind.ASKS)),
        due=triaged.due,
        settled=triaged.outcome is not None,
    )
