from textual.events import Key

from loomtui.store import messages
from loomtui.tui.chat.transcript import PAGE
from tests.support.chat import decide, note, write_build
from tests.support.pilot import NARROW, running


async def say(app, text):
    chat = app.app.main.panes[0]
    await app.until(lambda: chat.ready.is_set() and not chat.busy)
    await app.type(text)
    await app.until(lambda: chat.composer.text == text)
    await app.press("enter")
    return chat


async def test_a_cited_answer_opens_in_memory_by_key_and_by_mouse(loom):
    async with running(loom, NARROW) as app:
        await say(app, "/remember decision: Launch on 9 April")
        await app.sees("Remembered (decision): [c1]")
        chat = await say(app, "When do we launch?")
        await app.sees("Recall only", "[c1] Launch on 9 April")
        await app.until(lambda: not chat.busy)
        await app.press("escape", "enter")
        await app.until(lambda: app.app.main.active.id == "memory")
        await app.press("1")
        await app.sees("[c1] Launch")
        y, row = next((y, row) for y, row in enumerate(app.text.splitlines()) if "[c1] Launch" in row)
        await app.pilot.click(offset=(row.index("[c1]") + 1, y))
        await app.until(lambda: app.app.main.active.id == "memory")


async def test_streaming_stopping_retrying_copying_and_inspecting(loom, model):
    await decide(loom, "Launch on 9 April")
    model.stall("Half of [bold]it\x1b[31m").say("Run:\n\n```sh\nmake test\n```\n\nSee [c1].", reasoning="Thought hard.")
    async with running(loom) as app:
        chat = await say(app, "How?")
        await app.sees("Half of [bold]it")
        await app.press("escape")
        await app.sees("Stopped.", "Half of")
        await app.until(lambda: not chat.busy)
        await app.press("ctrl+r")
        await app.sees("make test", "‹2/2›", "reasoning, 2 words", "[c1] decision")
        await app.until(lambda: not chat.busy)
        await app.press("escape", "t", "Y")
        await app.sees("Thought hard.")
        await app.until(lambda: app.app.clipboard == "make test\n")
        await app.press("ctrl+t")
        await app.sees("recall@", "your message")
        await app.press("tab")
        await app.sees("── system")
        await app.press("escape", "left_square_bracket")
        await app.sees("Half of", "‹1/2›")


async def test_a_card_is_ruled_on_in_the_chat_but_never_from_the_composer(loom, model):
    model.call("draft_mail", to="ana@example.com", subject="Friday", body="Does Friday work?")
    async with running(loom, NARROW) as app:
        chat = await say(app, "Mail Ana")
        await app.sees("Does Friday work?", "a approve")
        await app.until(lambda: not chat.busy)
        await app.press("a")
        assert chat.composer.text == "a" and len(await loom.cards.list()) == 1
        await app.press("escape", "a")
        await app.sees("verified")
    assert len(list(loom.settings.paths.drafts.glob("*.eml"))) == 1


async def test_a_draft_survives_and_commands_complete(loom):
    async with running(loom) as app:
        chat = await say(app, "Zebras?")
        await app.sees("Recall only")
        await app.press(*"/stratgy", "enter")
        await app.sees("Did you mean /strategy?")
        chat.composer.put("")
        await app.press(*"/stra", "tab", *"win", "tab", "enter")
        await app.sees("window · no model")
        await app.press("f3")
        await app.sees("The system prompt")
        await app.press("x", "enter")
        await app.sees("is not a whole number")
        await app.press("backspace", "7", "enter", *"half")
    assert (await loom.chat.current()).options["window"]["turns"] == 7
    async with running(loom) as app:
        chat = app.app.main.panes[0]
        await app.until(lambda: chat.composer.text == "half" and chat.ready.is_set())
        await app.press("ctrl+n")
        await app.no_longer_sees("Recall only")
        await app.press("ctrl+l", *"zeb", "enter")
        await app.sees("Recall only", "half")


async def test_editing_a_message_makes_a_branch(loom):
    async with running(loom) as app:
        chat = await say(app, "First?")
        await app.sees("Recall only")
        await app.until(lambda: not chat.busy)
        await app.press("escape", "e")
        await app.sees("editing")
        await app.press("!", "enter")
        await app.sees("‹2/2›  First?!")


async def test_a_long_conversation_mounts_a_page_and_can_be_walked(loom):
    id = (await loom.chat.current()).id

    def fill(db):
        for depth in range(200):
            messages.add(db, id, depth, ("user", "assistant")[depth % 2], f"Message {depth}.")

    await loom.store.write(fill)
    async with running(loom, NARROW) as app:
        await app.press("ctrl+y")
        await app.sees("Message 199.")
        transcript = app.app.main.panes[0].transcript
        assert len(transcript.views) == PAGE
        await app.press("escape")
        for _ in range(40):
            if "Message 186." not in app.text:
                await app.press("k")
        await app.sees("Message 186.")
        await app.press("g")
        await app.sees("Message 0.")
        await app.press("G")
        await app.sees("Message 199.")


async def test_keys_that_arrive_in_a_burst_keep_their_order(loom):
    async with running(loom) as app:
        chat = app.app.main.panes[0]
        await chat.ready.wait()
        for key in ("x", "backspace", "h", "i", "enter", "z"):
            app.app.post_message(Key(key, key if len(key) == 1 else None))
        await app.sees("you  hi", "Recall only")
        assert chat.composer.text == "z"


async def test_a_crashed_strategys_warning_is_in_view_beside_a_long_reply(loom):
    for number in range(12):
        await decide(loom, f"Launch step {number} " + "takes a good many words to tell " * 4, f"launch/{number}")
        await note(loom, f"Launch note {number} " + "goes on and on about it " * 8)
    write_build(loom, "1 / 0")
    loom.settings.update({"chat.strategy": "mine"})
    async with running(loom, NARROW) as app:
        chat = await say(app, "What about the launch?")
        await app.sees("Launch step 0")
        await app.until(lambda: not chat.busy)
        await app.settled()
        assert chat.transcript.scroll_y < chat.transcript.max_scroll_y
        assert "ZeroDivisionError" in app.text and "mine.py" in app.text


async def test_adding_files_behind_another_pane_leaves_the_chat_at_its_end(loom, tmp_path):
    id = (await loom.chat.current()).id
    for depth in range(10):
        await loom.store.write(messages.add, id, depth, ("user", "assistant")[depth % 2], f"Message {depth}.\n\nMore.")
    (path := tmp_path / "note.md").write_text("A note.")
    async with running(loom, NARROW) as app:
        await app.press("ctrl+y")
        await app.sees("Message 9.")
        await app.press("tab")
        app.app.main.add_files(str(path))
        await app.sees("1 record added")
        await app.settled()
        app.app.clear_notifications()
        await app.press("1")
        await app.sees("Message 9.", "1 record added")


async def test_a_command_typed_while_browsing_is_a_command(loom):
    async with running(loom) as app:
        chat = await say(app, "Anything?")
        await app.sees("Recall only")
        await app.until(lambda: not chat.busy)
        await app.burst("escape", "slash", *"add")
        assert chat.composer.text == "/add"
