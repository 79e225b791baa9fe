import json

from tests.support.talk import say


async def test_search_prints_hits_as_text_as_json_and_in_batches(loom, cli):
    id = await say(loom, "The \x1b[31m contract ends in June.", source_id="m17")
    shown = await cli("search", "contract", "ends")
    assert f"{id}  2026-02-20  message  Dana" in shown.out and "\x1b" not in shown.out and "keywords only" in shown.err
    (hit,) = (await cli("search", "contract", "--json", "--layer", "raw")).json
    assert hit.keys() >= {"id", "layer", "text", "author", "time", "source", "source_id", "score", "outdated"}
    assert (hit["source_id"], hit["time"]) == ("m17", "2026-02-20T10:00:00+01:00")
    batch = await cli("search", "--batch", input="contract\n\nbanjo\nJune")
    assert [len(json.loads(line)) for line in batch.out.splitlines()] == [1, 0, 0, 1]


async def test_search_needs_a_query(cli):
    assert "QUERY" in (await cli("search", status=2)).err


async def test_curate_says_what_it_did_and_what_waits(loom, cli):
    await say(loom, "Decision: renew the contract", author="Sam")
    result = (await cli("curate", "--json")).json
    assert (result["claims"], result["waiting"], result["paused"]) == (1, 1, "no model is set")
