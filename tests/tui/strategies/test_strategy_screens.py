from tests.support.chat import ask, write_build
from tests.support.pilot import NARROW, running


async def test_write_break_mend_and_compare(loom):
    await ask(loom, "Any news?")
    async with running(loom, NARROW) as app:
        await app.press("escape", "S")
        await app.sees("rolling summary", "Sandbox: ")
        await app.press("n", *"mine", "enter")
        await app.sees("class Mine(Strategy)", "is live")
        await app.press("(", "ctrl+s")
        await app.sees("Line 1: SyntaxError", "stays live")
        await app.press("home", "delete", "ctrl+s")
        await app.sees("is live")

        write_build(loom, "ctx.slot('a', 'From another terminal')")
        await app.sees("From another terminal")
        await app.press("escape")
        await app.sees("Sandbox: ", "▸ mine")
        await app.press("c")
        await app.sees("as it was on")
        await app.press("1")
        await app.sees("Any news?", "+From another terminal", "-Answer briefly")


async def test_removing_an_edit_brings_the_bundled_strategy_back_and_keeps_the_file(loom):
    await loom.strategies.save("recall", "broken(")
    async with running(loom) as app:
        await app.press("tab", "S")
        await app.sees("✗ line 1")
        await app.press("x")
        await app.sees("Remove recall?")
        await app.press("y")
        await app.sees("The file is now")
    assert (await loom.strategies.get("recall")).bundled
    assert (loom.settings.paths.strategies / "recall.py.removed").read_text() == "broken("


async def test_the_editor_indents(loom):
    await loom.strategies.save("aaa", "")
    async with running(loom) as app:
        await app.press("tab", "S")
        await app.sees("aaa")
        await app.press("g", "enter")
        await app.sees("aaa.py")
        await app.press(
            *"if", "space", "a", ":", "enter", "b", "enter", *"pass", "enter", "c", "enter", "tab", "backspace"
        )
        await app.press("tab", "tab", "d", "shift+tab", "ctrl+s")
        await app.sees("Line 5: IndentationError")
    assert loom.strategies.files.find("aaa").read_text() == "if a:\n    b\n    pass\nc\n    d"
