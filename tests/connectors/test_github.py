from datetime import timedelta

import pytest

from loomtui.domain.actions import Action, Level, Outcome
from loomtui.domain.errors import LoomError
from tests.support.samples import NOW
from tests.support.web_servers import GitHub

COMMENT = Action("github.comment", "acme/app", {"repo": "acme/app", "number": 7, "body": "On it."}, "code")


@pytest.fixture
async def github(loom):
    server = GitHub()
    table = {"kind": "github", "url": server.url, "repos": ["acme"]}
    assert await loom.connectors.add("code", table, GitHub.TOKEN) == "Logged in as sam."
    yield server
    server.stop()


def waiting(records):
    return sorted(one.title for one in records if one.request and one.request.open)


async def test_pages_through_requests_then_asks_only_for_changes(github, sync, stored):
    for number in (1, 2, 3):
        github.issue("review", number, "Review")
    github.issue("assigned", 4, "Fix")
    github.issue("assigned", 5, "Not wanted", repo="other/app")
    await sync()
    assert waiting(await stored()) == [f"acme/app#{n}: Review" for n in (1, 2, 3)] + ["acme/app#4: Fix"]

    github.log.clear()
    await sync()
    assert [status for _, _, status in github.log] == [304] * 4

    del github.lists["review"][0]
    await sync()
    assert waiting(await stored()) == ["acme/app#2: Review", "acme/app#3: Review", "acme/app#4: Fix"]


async def test_a_mention_waits_until_the_user_has_commented(loom, github, sync, stored):
    github.issue("mentioned", 7, "Pricing")
    for body in ("First", "cc @samuel", "@sam what do you think?"):
        github.comment(7, "bo", body)
    await sync()
    (mention,) = await stored()
    assert (mention.author, mention.request.open, mention.request.action.payload["number"]) == ("bo", True, 7)

    actor = loom.connectors.actor("code")
    await actor.act(COMMENT, "key")
    await actor.act(COMMENT, "key")
    assert (await actor.verify(COMMENT, "key")).outcome is Outcome.VERIFIED
    assert len(github.comments[7]) == 4
    await sync()
    assert waiting(await stored()) == []


async def test_a_server_error_after_posting_is_settled_by_reading_back(loom, github):
    github.fail_after_posting = True
    actor = loom.connectors.actor("code")
    assert (await actor.act(COMMENT, "key")).outcome is Outcome.UNVERIFIED
    assert (await actor.verify(COMMENT, "key")).outcome is Outcome.VERIFIED
    assert (await actor.verify(COMMENT, "another key")).outcome is Outcome.FAILED


@pytest.mark.parametrize(
    ("status", "headers", "minutes"),
    [
        (403, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(NOW.timestamp()) + 1800}, 30),
        (429, {"Retry-After": 120}, 2),
        (403, {}, 1),
    ],
)
async def test_waits_as_long_as_a_rate_limit_says(loom, github, status, headers, minutes):
    github.refusal = status, headers, '{"message": "API rate limit exceeded"}'
    await loom.connectors.sync()
    (state,) = await loom.connectors.status()
    assert (state.retry_at, "rate limit exceeded" in state.error) == (NOW + timedelta(minutes=minutes), True)


async def test_the_token_goes_only_to_its_server(loom, github, site):
    github.refusal = 200, {"Link": f'<{site.url}/next>; rel="next"'}, '{"login": "sam", "items": []}'
    assert "another server" in (await loom.connectors.sync())[0].error
    assert site.log == []
    with pytest.raises(LoomError, match="such as acme/app"):
        await loom.connectors.actor("code").act(Action("github.comment", "", COMMENT.payload | {"repo": "a/.."}), "key")


async def test_a_secret_that_the_server_echoes_is_hidden(loom, github):
    github.refusal = 400, {}, f'{{"message": "Cannot use {GitHub.TOKEN}"}}'
    assert (await loom.connectors.sync())[0].error == "GitHub answered HTTP 400: Cannot use [secret]."


async def test_requests_become_cards_that_close_when_they_are_met(loom, github):
    github.issue("review", 1, "Add pricing")
    github.issue("mentioned", 7, "Launch", "@sam is April fine?")
    await loom.connectors.set_trust("code", Level.ASK)
    await loom.loop.tick()
    cards = {card.type: card for card in await loom.cards.list()}
    assert sorted(cards) == ["reply", "review"]

    await loom.cards.edit(cards["reply"].id, "April is fine.")
    assert (await loom.cards.approve(cards["reply"].id)).receipt.outcome is Outcome.VERIFIED
    assert github.comments[7][0]["body"].startswith("April is fine.")
    github.lists["review"].clear()
    await loom.loop.tick()
    assert await loom.cards.list() == []


async def test_an_old_mention_makes_no_request_but_an_old_review_does(github, sync, stored):
    long_ago = dict.fromkeys(("created_at", "updated_at"), "2023-05-01T09:00:00Z")
    github.issue("review", 1, "Old review").update(long_ago)
    github.issue("mentioned", 2, "Old and quiet", "@sam ping").update(long_ago)
    github.issue("mentioned", 3, "Old but busy", "@sam ping").update(long_ago)
    github.comment(3, "bo", "Still broken")
    github.issue("mentioned", 4, "New", "@sam ping")
    await sync()
    assert waiting(await stored()) == ["acme/app#1: Old review", "acme/app#4: New"]
    assert not any("/issues/2/" in path for _, path, _ in github.log)
