"""The six invariants of memory, after every step of seeded random sequences on a real store."""

import random
from contextlib import suppress
from datetime import timedelta

import pytest

from loomtui.domain.claims import CORE_KINDS, FALLEN, Basis, Status
from loomtui.domain.errors import BadInput, Refused
from loomtui.domain.records import Layer, Voice
from tests.support.claims import heard, on, say

TOPICS = ["date", "price", "venue", None]


class World:
    def __init__(self, loom, seed):
        self.loom, self.random = loom, random.Random(seed)
        self.ledger = loom.memory.claims
        self.claims = {}
        self.ruled = set()

    async def step(self):
        """Returns the claims before it."""
        moves = [self.state] * 6 + [self.wait, self.revoke, self.accept, self.dispute, self.correct, self.forget]
        with suppress(BadInput, Refused):
            await (self.random.choice(moves) if self.claims else self.state)()
        before, self.claims = self.claims, {claim.id: claim for claim in await self.ledger.state(every_status=True)}
        return before

    def some(self):
        return self.random.choice(list(self.claims))

    async def state(self):
        pick, now = self.random.choice, self.loom.settings.clock.now()
        topic, start = pick(TOPICS), now + timedelta(days=self.random.randint(-6, 3))
        text, voice = f"{topic} is {pick('ABC')}", pick(list(Voice))
        quoted = voice is Voice.OUTSIDE or self.random.random() < 0.3
        claim = await say(
            self.loom,
            text,
            voice,
            kind=pick(["note", "decision", "task"]),
            basis=pick([None, None, Basis.FACT, Basis.HYPOTHESIS]),
            about=topic,
            valid_from=start,
            valid_until=pick([None, None, None, start + timedelta(days=3)]),
            depends_on=(self.some(),) if self.claims and self.random.random() < 0.4 else (),
            sources=(await heard(self.loom, f"{text} {self.random.random()}", voice=voice),) if quoted else (),
        )
        if voice is Voice.USER and not quoted:
            self.ruled.add(claim.id)

    async def wait(self):
        self.loom.settings.clock.set(self.loom.settings.clock.now() + timedelta(days=self.random.randint(1, 3)))

    async def revoke(self):
        await self.ledger.revoke(self.some())

    async def accept(self):
        await self.ledger.accept(self.some())

    async def dispute(self):
        self.ruled.add((await self.ledger.dispute(self.some(), f"not so {self.random.random()}")).id)

    async def correct(self):
        self.ruled.add((await self.ledger.correct(self.some(), f"rather {self.random.random()}")).id)

    async def forget(self):
        await self.loom.memory.eraser.forget(self.some())


def steps(check):
    @pytest.mark.parametrize("seed", range(4))
    async def test(loom, seed):
        world = World(loom, f"{check.__name__}{seed}")
        for _ in range(60):
            await check(world, await world.step(), world.claims)

    return test


@steps
async def test_1_only_what_holds_is_current_and_a_dispute_brings_its_rival(world, before, claims):
    context = await world.loom.context.build("date price venue", 20_000)
    lines = {id: line for line in context.text.splitlines() for id in claims if line.lstrip("- ").startswith(f"[{id}]")}
    assert lines or not any(claim.current and claim.about for claim in claims.values())
    for id, line in lines.items():
        claim = claims[id]
        assert claim.status is not Status.REVOKED
        assert claim.status is Status.ACTIVE or claim.status in line.lower()
        assert set(claim.rivals) <= set(lines)
    assert {claim.id for claim in await world.ledger.state()} == {id for id, claim in claims.items() if claim.current}


@steps
async def test_2_a_weaker_voice_never_displaces_a_stronger(world, before, claims):
    for claim in claims.values():
        if claim.superseded_by and not claim.overruled_at:
            assert claims[claim.superseded_by].voice.rank >= claim.voice.rank
        if claim.kind in CORE_KINDS and claim.voice is not Voice.USER:
            assert claim.status is not Status.ACTIVE
        for other in claims.values():
            if claim.status is other.status is Status.ACTIVE and claim.topic == other.topic:
                assert claim.text == other.text


@steps
async def test_3_the_later_equal_wins_and_nothing_revives(world, before, claims):
    now = world.loom.settings.clock.now()
    for claim in claims.values():
        assert not claim.current or claim.valid_from <= now
        if winner := claims.get(claim.superseded_by):
            assert winner.topic == claim.topic
            assert claim.overruled_at or winner.valid_from >= claim.valid_from
        if claim.id in before and before[claim.id].status in FALLEN:
            assert claim.status in FALLEN
        for other in claims.values():
            if claim.current and other.current and (claim.topic, claim.voice) == (other.topic, other.voice):
                assert other.valid_from <= claim.valid_from or other.contests or not other.accepted


@pytest.mark.parametrize("seed", range(10))
async def test_3_the_order_of_arrival_makes_no_difference(loom, seed):
    dice = random.Random(seed)
    said = [(dice.choice("AB"), on(1, day)) for day in dice.sample(range(1, 28), 6)]
    for topic in ("one", "two", "three"):
        for value, start in dice.sample(said, len(said)):
            await say(loom, f"{topic} {value}", about=topic, valid_from=start)

    latest = max(said, key=lambda pair: pair[1])[0]
    assert {claim.text for claim in await loom.memory.claims.state()} == {
        f"{t} {latest}" for t in ("one", "two", "three")
    }


@steps
async def test_4_only_a_ruling_raises_a_basis(world, before, claims):
    for claim in claims.values():
        assert claim.id not in before or claim.basis is before[claim.id].basis
        if claim.id not in before and claim.id not in world.ruled:
            assert claim.voice is not Voice.INFERENCE or claim.basis in (Basis.INFERENCE, Basis.HYPOTHESIS)
            alike = [old for old in before.values() if old.text == claim.text and old.status not in FALLEN]
            split_off = any(old.restated == claim.valid_from for old in before.values())
            if alike and all(old.basis is Basis.HYPOTHESIS for old in alike) and not split_off:
                assert claim.basis is Basis.HYPOTHESIS


@steps
async def test_5_all_that_rests_on_a_fallen_claim_is_marked(world, before, claims):
    def rests_on(id, seen):
        for base in set(claims[id].depends_on) - seen:
            seen.add(base)
            rests_on(base, seen)
        return seen

    fell = {id for id, claim in claims.items() if claim.status in FALLEN and id in before and before[id].current}
    for claim in claims.values():
        if claim.current and claim.id in before and before[claim.id].depends_on == claim.depends_on:
            causes = {id for id in rests_on(claim.id, set()) & fell if claims[id].superseded_by != claim.id}
            assert claim.needs_review or not causes


@pytest.mark.parametrize("seed", range(4))
async def test_6_recalled_text_is_never_a_source(loom, seed):
    dice, allowed = random.Random(seed), set()
    for number in range(30):
        layer, kind, voice = dice.choice(
            [
                (Layer.SUMMARIES, "digest", Voice.INFERENCE),
                (Layer.RAW, "turn", Voice.INFERENCE),
                (Layer.RAW, "turn", Voice.USER),
            ]
        )
        quote = await heard(loom, f"Decision: take option {number}", layer=layer, kind=kind, voice=voice, time=on(3, 1))
        allowed |= {quote.record} if voice is Voice.USER else set()
        with suppress(Refused):
            await say(loom, f"Option {number}", dice.choice(list(Voice)), sources=(quote,))
    await loom.memory.curation.from_structure()

    claims = await loom.memory.claims.state(every_status=True)
    assert {quote.record for claim in claims for quote in claim.sources} == allowed
