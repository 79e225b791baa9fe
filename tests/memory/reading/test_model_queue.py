"""How the model reader works through its queue: batches, long records, failures, age, cost and consent."""

import asyncio
import json

import pytest

from loomtui.domain.records import Entry, Mail
from loomtui.models.errors import ModelError
from tests.support.model import Answer
from tests.support.readings import reading, shown, states
from tests.support.talk import at, say

NOTHING = {"readings": []}


def texts(model):
    return [[record["text"] for record in shown(request, "r")] for request in model.requests]


async def mails(loom, number, day="2026-02-20"):
    entries = [
        Entry(
            text=f"Hello Sam, could you look over order {day} {n} and tell me by Friday whether it can ship? Thanks.",
            kind="mail",
            thread=f"{day} {n}",
            author=f"Buyer {n}",
            title=f"Order {n}",
            time=at(loom, f"{day}T08:00"),
            mail=Mail(sender=f"buyer{n}@example.org", to=("sam@example.com",)),
        )
        for n in range(number)
    ]
    await loom.memory.intake.add("inbox", entries)


async def test_small_talk_yields_nothing_and_is_read_once(loom, model):
    await say(loom, "Good morning!")
    await loom.memory.curation.run()
    await loom.memory.curation.run()
    assert len(model.requests) == 1 and await loom.memory.claims.state(every_status=True) == []


async def test_threads_share_requests_that_open_alike_and_hold_the_schema_once(loom, settings, model):
    settings.update({"model.context_window": 128_000})
    await mails(loom, 100)
    estimate = await loom.memory.curation.estimate()
    assert not model.requests and (await loom.memory.curation.run()).read == estimate.records == 100
    assert len(model.requests) == estimate.calls == 5
    assert len({request["messages"][0]["content"] for request in model.requests}) == 1
    assert json.dumps(model.requests[0]).count("depends_on") == 2  # once in the rules, and once in the schema


async def test_all_of_a_long_record_is_read_and_a_stop_loses_no_part(loom, model):
    filler = "".join(f"Paragraph {number} says little.\n\n" for number in range(900))
    id = await say(loom, f"We hire Jo. {filler}We go with Postgres.", author="Sam")

    def respond(request):
        text = shown(request, "r")[-1]["text"]
        found = [states(said, kind="decision") for said in ("We hire Jo", "We go with Postgres") if said in text]
        return Answer("Busy", status=429) if len(model.requests) == 2 else {"readings": [reading(id, *found)]}

    model.respond_with(respond)
    assert (await loom.memory.curation.run()).waiting == 1
    assert (await loom.memory.curation.run()).read == 1
    assert [claim.text for claim in await loom.memory.claims.state()] == ["We hire Jo", "We go with Postgres"]
    first, _, *rest = (request[-1] for request in texts(model))
    assert "".join([first, *rest]) == f"We hire Jo. {filler}We go with Postgres."


async def test_malformed_output_is_retried_under_the_cap_then_reported_and_never_stored(loom, model):
    id = await say(loom, "The office moves to Leeds.")
    model.respond_with(lambda _: {"readings": [reading(id, states("The office moves to Leeds", kind="gossip"))]})
    result = await loom.memory.curation.run()
    assert (len(model.requests), result.failed, result.waiting) == (3, 1, 0) and id in result.problems[0]
    assert (await loom.memory.spending.today()).tokens == 3 * 120
    assert await loom.memory.claims.state(every_status=True) == []
    model.respond_with(None)
    assert await loom.memory.curation.retry() == 1 and (await loom.memory.curation.run()).read == 1


async def test_a_record_that_the_model_refuses_does_not_take_others_with_it(loom, model):
    for text in ("Fine", "Poison", "Also fine"):
        await say(loom, text)
    model.respond_with(lambda request: Answer("Filtered", status=400) if "Poison" in str(request) else NOTHING)
    result = await loom.memory.curation.run()
    assert (result.read, result.failed) == (2, 1)


async def test_work_survives_a_failure_and_a_stop_and_goes_in_the_order_of_writing(loom, model):
    for day in (11, 13, 12):
        await say(loom, f"Day {day}", f"2026-02-{day}T10:00")
    model.fail(429).stall()
    result = await loom.memory.curation.run()
    assert (result.read, result.waiting) == (0, 3) and "rate limit" in result.problems[0]
    task = asyncio.create_task(loom.memory.curation.run())
    assert await asyncio.to_thread(model.stalled.wait, 60)
    task.cancel()
    await asyncio.wait([task])
    assert (await loom.memory.curation.run()).read == 3
    assert texts(model)[-1] == ["Day 11", "Day 12", "Day 13"]


async def test_a_long_queue_does_not_keep_new_mail_waiting(loom, model):
    await mails(loom, 250)
    await say(loom, "Today", "2026-03-02T08:00")
    await loom.memory.curation.run(limit=1)
    assert texts(model) == [["Today"]]


async def test_a_window_smaller_than_it_said_gets_less(loom, model):
    await say(loom, "word " * 3000)
    model.fail(400, "This model's maximum context length is exceeded.")
    assert (await loom.memory.curation.run()).read == 1
    assert len(model.prompt(1)) < len(model.prompt(0)) < 8192 * 4


async def test_old_mail_is_sent_only_when_asked_for(loom, model, cli):
    await say(loom, "The old lease", "2025-06-01T10:00")
    assert (await loom.memory.curation.run()).waiting == 0 and await loom.memory.recall.search("lease")
    usual, wider = [(await cli("curate", "--estimate", *days, "--json")).json for days in ([], ["--days", "365"])]
    assert (usual["records"], usual["older"], wider["records"], wider["calls"]) == (0, 1, 1, 1) and not model.requests
    assert (await loom.memory.curation.run(days=365)).read == 1


@pytest.mark.parametrize("cap", [{"curation.daily_tokens": 20_000}, {"curation.daily_dollars": 0.16}])
async def test_a_backlog_stops_at_the_share_of_the_cap_that_is_kept_for_new_mail(loom, settings, model, cap):
    settings.update(cap | {"model.name": "openai/gpt-4o", "model.remote": True, "curation.new_mail_share": 0.5})
    curation, spending = loom.memory.curation, loom.memory.spending
    await curation.consent(True)
    model.respond_with(lambda _: Answer(json.dumps(NOTHING), usage=(1000, 3000)))
    await mails(loom, 100)
    result = await curation.run()
    assert 0 < result.read < 100 and "cap" in result.paused and not result.problems
    assert str(await spending.backlog()) == f"daily cap spent, {100 - result.read} records unread"
    await say(loom, "Today", "2026-03-02T08:00")
    assert (await curation.run()).read == 1 and texts(model)[-1] == ["Today"]
    settings.clock.set(at(loom, "2026-03-03T00:01"))
    assert not (await spending.backlog()).cap_spent and (await curation.run()).read == result.read


async def test_what_a_local_model_makes_of_other_records_holds_nothing_local_only(loom, model):
    await say(loom, "Decision: keep the diagnosis quiet", "2026-02-20T09:00", "Sam", source="diary", thread="t")
    await loom.memory.intake.set_local_only("diary", True)
    await say(loom, "What about the decision to keep quiet?", thread="t")
    assert (await loom.memory.curation.run()).read == 2
    assert ["diagnosis" in model.prompt(number) for number in range(2)] == [True, False]


async def test_a_remote_model_is_asked_about_once_and_never_sees_local_only_material(loom, settings, model):
    curation = loom.memory.curation
    settings.update({"model.remote": True})
    assert await curation.consent_needed() is None
    await say(loom, "Decision: keep the diagnosis quiet", "2026-02-20T09:00", "Sam", source="diary", thread="t")
    await loom.memory.intake.set_local_only("diary", True)
    await say(loom, "What about the decision to keep quiet?", thread="t")
    await curation.run()
    assert await curation.consent_needed() == "openai/scripted" and not model.requests

    await curation.consent(False)
    await curation.run()
    assert await curation.consent_needed() is None and not model.requests
    await curation.consent(True)
    assert (await curation.run()).read == 1 and "diagnosis" not in model.prompt()

    await say(loom, "More")
    settings.update({"model.name": "openai/another"})
    await curation.run()
    assert await curation.consent_needed() == "openai/another" and len(model.requests) == 1


async def test_curation_may_have_a_model_of_its_own_or_none(loom, settings, model):
    await say(loom, "Hello")
    settings.update(
        {"curation.model.name": "openai/cheap", "curation.model.api_base": model.url, "curation.enabled": False}
    )
    assert "enabled is false" in (await loom.memory.curation.run()).paused
    settings.update({"curation.enabled": True})
    await loom.memory.curation.run()
    assert [request["model"] for request in model.requests] == ["cheap"]


async def test_a_streamed_background_call_is_booked_and_a_failed_one_is_not(loom, model):
    speaker, ask = await loom.memory.spending.speaker(), [{"role": "user", "content": "Hi"}]
    model.say("Hello").fail(500)
    assert [part async for part in speaker.stream(ask)][-1].text == "Hello"
    with pytest.raises(ModelError):
        await anext(speaker.stream(ask))
    assert (await loom.memory.spending.today()).tokens == 120


async def test_an_answer_that_breaks_off_counts_against_the_cap(loom, model):
    await say(loom, "Hello")
    model.garble('{"readings": [')
    assert (await loom.memory.curation.run()).problems and (await loom.memory.spending.today()).input > 1000


async def test_the_consent_card_gives_the_cost_of_what_waits_now(loom, settings, model):
    settings.update({"model.name": "openai/gpt-4o", "model.remote": True})
    whys = []
    for number in (1, 30):
        await mails(loom, number)
        await loom.loop.tick()
        whys += [card.why for card in await loom.cards.list() if card.type == "consent"]
    assert [why.partition(" takes")[0] for why in whys] == ["Reading 1 record", "Reading 30 records"]
    assert "tokens, $0." in whys[1] and not model.requests


async def test_undated_notes_do_not_use_up_the_share_for_new_mail(loom, settings, model):
    settings.update({"curation.new_mail_share": 1.0})
    await say(loom, "An old note", None)
    settings.clock.set(at(loom, "2026-03-02T12:00"))
    await say(loom, "Today", "2026-03-02T11:00")
    assert (await loom.memory.curation.run()).waiting == 1 and texts(model) == [["Today"]]
