"""`answers/` holds what a language model answered to each scenario, from the requests alone.

Each reading is filed under the opening of its record, and names claims by their text, so that ids may shift.
`story/` is three weeks of a fictional founder's mail, notes and chat.
"""

import json
from datetime import datetime
from pathlib import Path

import pytest

from loomtui.domain.errors import LoomError
from loomtui.domain.progress import unreported
from loomtui.evaluation import scenario
from loomtui.evaluation.play import evaluate
from tests.support.loop import schema_of
from tests.support.readings import shown
from tests.support.talk import say


def replaying(name):
    recorded = json.loads((Path(__file__).with_name("answers") / f"{name}.json").read_text("utf-8"))

    def respond(request):
        if schema_of(request) != {"readings"}:
            return {"text": "Thank you.", "evidence": []}
        ids = {(claim["text"], claim["kind"]): claim["id"] for claim in shown(request, "c")}

        def with_ids(value):
            if isinstance(value, dict) and "claim" in value:
                return ids.get((value["claim"], value["kind"]))
            if isinstance(value, dict):
                return {key: with_ids(item) for key, item in value.items()}
            return [with_ids(item) for item in value] if isinstance(value, list) else value

        answered = [(record["id"], recorded.get(record["text"][:60])) for record in shown(request, "r", new=True)]
        return {"readings": [{"record": id, **with_ids(reading)} for id, reading in answered if reading]}

    return respond


@pytest.mark.parametrize("name", scenario.names())
async def test_a_capable_models_answers_end_in_the_labelled_state(loom, settings, model, name):
    settings.update({"model.context_window": 128_000})
    model.respond_with(replaying(name))
    result = await evaluate(loom, [name], unreported)
    assert [mark.what for mark in result.marks[name] if not mark.right] == [] == result.problems
    assert result.calls == len(model.requests)


async def test_a_model_that_finds_nothing_scores_low_and_sees_nothing_of_the_users(loom, settings, model, cli):
    settings.update({"model.remote": True})
    await say(loom, "My own secret")
    model.respond_with(lambda request: None if schema_of(request) == {"readings"} else {"text": "Hi", "evidence": []})
    scores = (await cli("eval", "festival", "--json")).json
    assert scores["changed"]["right"] < scores["changed"]["of"] / 2 and scores["cost"]["calls"] == len(model.requests)
    assert "secret" not in str(model.requests) and await loom.memory.spending.model() is None


async def test_a_model_that_cannot_be_reached_gets_no_score(loom, model):
    model.fail(401)
    with pytest.raises(LoomError, match="key"):
        await evaluate(loom, ["studio"], unreported)


async def test_three_weeks_of_a_founder_end_as_they_should(loom, settings, model):
    folder = Path(__file__).with_name("story")
    turns = [line.split(" ", 1) for line in (folder / "chat.txt").read_text().splitlines()]
    settings.update({"me.addresses": ["sam@tallyho.example"], "me.timezone": "UTC", "model.context_window": 128_000})
    model.respond_with(replaying("story"))
    for week, evening in enumerate(("05", "13", "23")):
        settings.clock.set(datetime.fromisoformat(f"2026-03-{evening}T18:00"))
        for day, text in turns[week : week + 1]:
            await say(loom, text, f"2026-{day}T09:00", "Sam", kind="turn", thread="chat")
        await loom.memory.intake.files([folder / f"week-{week + 1}"], mine=True)
        await loom.memory.reader.run()
        assert (await loom.memory.curation.run()).checks == []

    claims = await loom.memory.claims.state(every_status=True)
    wanted = {"deck": "done", "model": "done", "Xero integration": "done", "morning": "revoked"}
    wanted |= {"14 April": "superseded", "28 April": "superseded", "12 May": "active"}
    for words, status in wanted.items():
        assert [claim.status for claim in claims if words in claim.text] == [status], words
    assert [(claim.needs_review, "venue" in claim.text) for claim in claims if claim.my_work and claim.current] == [
        (True, True)
    ]
    owed = {(debt.direction, debt.person) for debt in await loom.memory.owed.every()}
    assert owed == {("to_me", "Marco Bellini"), ("by_me", "Mei Chen"), ("by_me", "Dana Whitfield")}
    assert [person.name for person in await loom.memory.people.every() if "Dana" in person.name] == ["Dana Whitfield"]
