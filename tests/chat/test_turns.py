import asyncio
import sys

import pytest

from loomtui.domain.errors import BadInput, NotFound
from loomtui.domain.records import Layer, Voice
from loomtui.models.endpoint import Endpoint
from loomtui.store import records
from tests.support.chat import ask, decide, note, write_build, write_strategy


@pytest.fixture
def go_remote(monkeypatch):
    """From then on the scripted server on loopback counts as remote."""
    return lambda: monkeypatch.setattr(Endpoint, "remote", True, raising=False)


async def test_without_a_model_it_cites_what_holds_and_never_its_own_questions(loom):
    await decide(loom, "Launch on 12 March")
    claim, passage = await decide(loom, "Launch on 9 April"), await note(loom, "The launch needs a press kit.")
    await ask(loom, "When is the launch?")
    reply = await ask(loom, "What about the launch?")
    assert "Recall only" in reply.text and "9 April" in reply.text and "12 March" not in reply.text
    assert [citation.id for citation in reply.details.citations] == [claim.id, passage]
    assert [record.voice for record in await loom.store.read(records.in_thread, reply.conversation)] == []


async def test_a_reply_is_streamed_cited_traced_and_filed(loom, model):
    claim = await decide(loom, "Launch on 9 April")
    model.say(f"It is on 9 April [{claim.id}], or so [r999] says.", reasoning="Look it up.").say("Dogs are fine.")
    seen = []
    reply = await ask(loom, "When do we launch?", watch=lambda update: seen.append(update.reply.text))
    assert len(set(seen)) > 2 and reply.details.reasoning == "Look it up." and reply.tokens == 120
    assert [citation.id for citation in reply.details.citations] == [claim.id]
    assert "r999" in reply.details.warnings[0]
    trace = await loom.chat.trace(reply.id)
    assert (trace.messages, trace.tools) == (model.requests[0]["messages"], model.requests[0]["tools"])

    await loom.chat.send(reply.conversation, "My dog is called Rex.")
    filed = await loom.store.read(records.in_thread, reply.conversation)
    assert [(r.text, r.voice) for r in filed] == [
        ("My dog is called Rex.", Voice.USER),
        ("Dogs are fine.", Voice.INFERENCE),
    ]
    assert [message["role"] for message in model.requests[1]["messages"]] == ["system", "user", "assistant", "user"]

    await loom.chat.set_model(reply.conversation, "none")
    recalled = await loom.chat.send(reply.conversation, "What about the dog?")
    assert "Rex" in recalled.text and "are fine" not in recalled.text


async def test_a_failure_keeps_the_message_and_can_be_tried_again(loom, model):
    model.fail(401, "Bad key")
    failed = await ask(loom)
    assert failed.status == "failed" and "\n" not in failed.details.error
    again = await loom.chat.regenerate(failed.id)
    assert (again.text, again.versions) == ("OK.", (failed.id, again.id))


async def test_a_stopped_reply_is_kept(loom, model):
    model.stall("Half of")
    id, written = (await loom.chat.new()).id, asyncio.Event()
    turn = asyncio.create_task(loom.chat.send(id, "Go?", watch=lambda update: update.reply.text and written.set()))
    await written.wait()
    turn.cancel()
    await asyncio.wait([turn])
    assert [(m.text, m.status) for m in await loom.chat.messages(id)] == [("Go?", "done"), ("Half of", "stopped")]
    assert await asyncio.to_thread(model.hung_up.wait, 20)


async def test_a_partial_reply_survives_kill_9(loom, model):
    model.stall("Half of")
    id = (await loom.chat.new()).id
    command = (sys.executable, "-m", "loomtui", "ask", "Go?", "--conversation", id)
    process = await asyncio.create_subprocess_exec(*command, stdin=asyncio.subprocess.DEVNULL)
    async for _ in loom.store.changes():
        if any(message.text == "Half of" for message in await loom.chat.messages(id)):
            break
    process.kill()
    await process.wait()
    await loom.chat.current()
    assert [(m.text, m.status) for m in await loom.chat.messages(id, 1)] == [("Half of", "stopped")]


async def test_a_window_error_is_retried_once_with_less(loom, model):
    write_build(loom, "ctx.slot('filler', ['some words here'] * 1000)")
    model.overflow()
    assert (await ask(loom, strategy="mine")).text == "OK."
    assert len(model.prompt(1)) < 0.7 * len(model.prompt(0))
    model.overflow().overflow()
    assert (await ask(loom, strategy="mine")).status == "failed" and len(model.requests) == 4


async def test_editing_branches_and_both_branches_stay(loom, model):
    id = (await ask(loom, "First?")).conversation
    await loom.chat.send(id, "Second?")
    first = (await loom.chat.messages(id))[0]
    await loom.chat.send(id, "Other?", instead_of=first.id)
    assert [message.text for message in await loom.chat.messages(id)] == ["Other?", "OK."]
    assert "First?" not in model.prompt()
    await loom.chat.show_branch(first.id)
    assert "Second?" in await loom.chat.export(id)
    assert [found.title for found in await loom.chat.list("SECOND")] == ["First?"]
    assert await loom.chat.list("third") == []


async def test_files_and_images_are_attached(loom, model, tmp_path):
    (tmp_path / "a.py").write_text("print('seven')")
    (tmp_path / "b.png").write_bytes(b"\x89PNG\r\n\x1a\nfictional")
    files = [await loom.chat.attachment(tmp_path / name) for name in ("a.py", "b.png")]
    assert "sees no images" in (await ask(loom, attachments=files)).details.warnings[0]
    loom.settings.update({"model.vision": True})
    reply = await ask(loom, attachments=files)
    assert "print('seven')" in model.prompt() and "data:image/png;base64," in model.prompt()
    await loom.chat.send(reply.conversation, "And again?")
    assert "seven" in model.prompt()
    with pytest.raises(BadInput):
        await loom.chat.attachment(tmp_path)


async def test_local_only_material_never_reaches_a_remote_model(loom, model, go_remote):
    write_strategy(
        loom,
        """
        def build(self, ctx):
            hits = ctx.memory.search("salary")
            ctx.state.setdefault("kept", [hit.text for hit in hits])
            ctx.slot("all", [*hits, *ctx.state["kept"], *ctx.memory.state(), *ctx.history.recent(9)])
        """,
    )
    record = await note(loom, "The salary is 91000 a year.", source="diary")
    model.say("The salary is 91000, I say with no citation.").say(f"It is 91000 [{record}].")
    await ask(loom, "What is the salary?", strategy="mine")
    id = (await ask(loom, "What is the salary?", strategy="mine")).conversation
    await loom.memory.intake.set_local_only("diary", True)
    model.call("memory_remember", text="The salary is about 91000").say("Still 91000, as a salary.")
    await loom.chat.send(id, "Sure?")

    go_remote()
    model.requests.clear()
    model.call("memory_search", query="salary")
    assert (await loom.chat.send(id, "And the salary now?")).status == "done"
    assert len(model.requests) == 2 and "91000" not in str(model.requests)


async def test_forget_reaches_every_copy(loom, model):
    write_build(loom, "ctx.slot('e', ctx.memory.search('vault'))", "ctx.state['seen'] = ctx.input.text")
    record = await note(loom, "The vault code is 4471 until June.")
    model.say(f"4471 [{record}]")
    reply = await ask(loom, "The spare key lies under stone 9932.", strategy="mine")
    await loom.memory.eraser.forget(record)
    await loom.memory.eraser.forget((await loom.memory.recall.search("spare key"))[0].id)
    tables = ("messages", "traces", "strategy_states", "conversations", "records")
    rows = str([await loom.store.read(lambda db, t=table: db.rows(f"SELECT * FROM {t}")) for table in tables])
    assert "4471" not in rows and "9932" not in rows
    with pytest.raises(NotFound):
        await loom.chat.trace(reply.id)


async def test_preview_and_compare_change_nothing(loom, model):
    id = (await ask(loom, "First?")).conversation
    await loom.chat.send(id, "Second?")
    write_build(
        loom, "ctx.memory.propose('A guess')", "ctx.memory.ingest('Text')", "ctx.slot('a', ctx.model.ask('Hm'))"
    )
    before = await loom.store.read(lambda db: db.value("PRAGMA data_version"))
    assert (await loom.chat.preview(id, "Third?")).messages[-1]["content"] == "Third?"
    first, second = await loom.chat.compare("window", "mine")
    assert "-First?" in second.diff and "-First?" not in first.diff
    assert await loom.store.read(lambda db: db.value("PRAGMA data_version")) == before and len(model.requests) == 2


async def test_documents_digest_and_research(loom, model):
    passage = await note(loom, "Notice is thirty days.", layer=Layer.KNOWLEDGE)
    await note(loom, "Notice: lunch is late.")
    await ask(loom, "How long is the notice period?", strategy="documents")
    assert f"[{passage}]" in model.prompt() and "lunch" not in model.prompt()

    model.call("memory_search", query="lunch").say("Found it.").say("Late.")
    assert (await ask(loom, "Food?", strategy="research")).text == "Late."
    assert "Found it." in model.prompt() and "lunch is late" in model.prompt()

    id = (await ask(loom, "Alpha?", strategy="window")).conversation
    await loom.chat.send(id, "Beta?")
    await loom.chat.set_strategy(id, "digest")
    await loom.chat.set_options(id, {"keep": "1"})
    model.say("They spoke of the first letter.")
    await loom.chat.send(id, "Gamma?")
    assert "first letter" in model.prompt(-2) and "Alpha" not in model.prompt(-2) and "Beta" in model.prompt(-2)


async def test_the_ask_command(cli, loom):
    claim = await decide(loom, "Launch on 9 April")
    answer = (await cli("ask", "--json", input="When do we launch?")).json
    assert (answer["citations"], answer["strategy"], answer["warnings"]) == ([claim.id], "recall", [])
    assert "piped words" in (await cli("ask", "Read this", "-c", "--preview", input="piped words")).out
    assert "There are: digest" in (await cli("ask", "Hm?", "--strategy", "nope", status=1)).err
    await cli("ask", status=2)
