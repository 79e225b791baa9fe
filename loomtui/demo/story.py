"""Six weeks of a fictional founder, played through the real pipeline so that they end today.

Each file in `sample/` arrives on the day that its name starts with. They are ordinary mail, notes and calendars, and
every ask, promise and change in them is found by the built-in reader. This script adds what the founder would have
typed: a goal, a hypothesis and tasks. Two things stand for a model's work, and are signed so: the links from evidence
to the hypothesis, and the draft of one reply.
"""

import re
from datetime import datetime, time, timedelta
from email.utils import format_datetime
from pathlib import Path

from loomtui.domain.claims import Kind, Quote, Relation, Statement
from loomtui.domain.goals import TaskState
from loomtui.domain.records import Voice
from loomtui.loom import Loom
from loomtui.settings.paths import Paths, write_private
from loomtui.settings.settings import Settings

_SAMPLE = Path(__file__).with_name("sample")
_TODAY = 42
_DATE = re.compile(r"\{(iso|compact|date|mail) (\d+)(?: ([\d:]+))?\}")
_CONFIG = {
    "me": {"name": "Noor Haddad", "addresses": ["noor@tidewater.example"]},
    "embedding.name": "none",  # so that the demo downloads nothing
    "connectors.mail": {"kind": "demo", "trust": "ask"},
}
_STAND_IN = "demo, in place of a model"
_REPLY = "Hi Priya,\n\nGo ahead with the start date in the agreement. We are ready on our side.\n\nNoor"
# By day: how it bears on the hypothesis, what it shows, and the words that show it.
_EVIDENCE = {
    6: (Relation.SUPPORTS, "Linden Vets (7 staff) would pay", "It is easily worth the price to us"),
    11: (Relation.WEAKENS, "Brook Animal Care (5 staff) would not pay", "We would not pay for software for that"),
    18: (Relation.WEAKENS, "Copperfield (6 staff) ended its trial", "we will stay with the spreadsheet"),
    29: (None, "Harbour Group (60 staff) has budget for night cover", "We have budget for a tool that fixes this"),
    33: (Relation.WEAKENS, "Fernhill (4 staff) finds 49 euros too much", "49 euros is too much for a clinic of four"),
}


async def build(home: Path) -> None:
    """Fill `home`, an empty folder, with the sample's config and store."""
    settings = Settings(Paths.under(home))
    settings.update(_CONFIG)
    async with Loom.open(settings) as loom:
        await _Story(loom, home / "files").play()


class _Story:
    def __init__(self, loom: Loom, folder: Path) -> None:
        self._loom = loom
        self._folder = folder
        self._now = loom.settings.clock.now()
        self._goal = self._hypothesis = ""

    def _on(self, day: int, hour: time = time(19)) -> datetime:
        return datetime.combine(self._now + timedelta(days=day - _TODAY), hour, self._now.tzinfo)

    async def play(self) -> None:
        loom = self._loom
        for sample in sorted(_SAMPLE.iterdir()):
            day = int(sample.name[:2])
            loom.settings.clock.set(self._on(day))
            write_private(path := self._folder / sample.name[3:], _DATE.sub(self._dated, sample.read_text("utf-8")))
            await loom.memory.intake.files([path], mine=path.suffix == ".md")
            await loom.loop.tick()
            if day == 0:
                await self._set_out()
            if day in _EVIDENCE:
                await self._note_evidence(*_EVIDENCE[day])
            if day == 24:
                await self._plan_the_launch()
            if day == 34:  # She was last here then.
                await loom.today.visit()
        loom.settings.clock.set(self._now)
        await loom.chat.send((await loom.chat.current()).id, "When do we launch?")
        await loom.loop.tick()
        await self._draft_a_reply()

    def _dated(self, match: re.Match[str]) -> str:
        when = self._on(int(match[2]), time.fromisoformat(match[3] or "00:00"))
        forms = {"iso": f"{when:%Y-%m-%d}", "compact": f"{when:%Y%m%d}", "date": f"{when.day} {when:%B}"}
        return forms.get(match[1]) or format_datetime(when)

    async def _set_out(self) -> None:
        frontier = self._loom.frontier
        goal = await frontier.add_goal(
            "Find out who will pay for Tidewater",
            success=["Five paying clinics"],
            stop="Twenty interviews without a buyer",
            constraints=["Spend at most 8,000 euros before launch"],
        )
        self._goal = goal.id
        self._hypothesis = await frontier.add_under(
            goal.id, "Small clinics will pay for shift planning", hypothesis=True
        )
        interviews = await frontier.add_task("Interview ten small clinics", under=[self._hypothesis])
        await frontier.update(interviews.id, TaskState.DOING, reason="four of ten so far")

    async def _note_evidence(self, relation: Relation | None, text: str, quote: str) -> None:
        hit = next(
            hit
            for hit in await self._loom.memory.recall.search(quote, layers=["raw"], touch=False)
            if quote in hit.text
        )
        statement = Statement(
            text=text,
            voice=Voice.INFERENCE,
            author=_STAND_IN,
            sources=(Quote(hit.id, quote),),
            evidence_for=((relation, self._hypothesis),) if relation else (),
            people=((hit.author or "").partition(" <")[0],),
            projects=("Tidewater",),
        )
        await self._loom.memory.claims.remember(statement)

    async def _plan_the_launch(self) -> None:
        decisions = await self._loom.memory.claims.state(kinds=[Kind.DECISION])
        launch = [claim.id for claim in decisions if "launch" in claim.text]
        await self._loom.frontier.add_task("Book the launch webinar", under=[self._goal, *launch])

    async def _draft_a_reply(self) -> None:
        for card in await self._loom.cards.list():
            await self._loom.cards.look(card.id)  # She has seen none of them, so none has changed under her eyes.
            if card.draft and card.title == "Pilot agreement":
                await self._loom.cards.offer_draft(card.id, _REPLY, _STAND_IN)
