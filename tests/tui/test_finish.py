"""Small things that a person notices."""

from tests.support.loop import say
from tests.support.pilot import NARROW, running


async def test_resume_shows_the_goal_and_the_rest_at_80x24(loom):
    await say(loom, "Win pilots", kind="goal")
    for number in range(20):
        await say(loom, f"Decision {number}, which takes a good many words to state in full", kind="decision")
    async with running(loom, NARROW) as app:
        await app.type("/resume")
        await app.press("enter")
        await app.sees("Where things stand", "Win pilots", "Changed", "Holds")


async def test_a_dialog_names_its_keys_and_completes_a_path(loom, tmp_path):
    (tmp_path / "quarterly-notes.md").write_text("Notes")
    async with running(loom, NARROW) as app:
        await app.press("tab", "plus")
        await app.sees("Add files", "⏎ OK", "tab complete")
        await app.type(f"{tmp_path}/quar")
        await app.press("tab", "enter")
        await app.sees("1 record added")


async def test_hints_leave_out_a_key_that_would_be_typed(loom):
    async with running(loom, (200, 40)) as app:
        await app.sees("^T inspect")
        assert "+ add files" not in app.text
        await app.press("tab")
        await app.sees("+ add files")


async def test_evidence_leads_with_what_was_said(loom):
    await say(loom, "Send the deck", kind="commitment", due=loom.settings.clock.now())
    async with running(loom, NARROW) as app:
        await app.press("tab")
        await app.sees("▸ Send the deck — ", "2 Mar")


async def test_no_color_leaves_the_terminals_own_colours(loom, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with running(loom, NARROW) as app:
        await app.sees("Chat")
        styles = [part.style for strip in app.app.screen._compositor.render_strips() for part in strip if part.style]
        assert styles and all(colour.is_default for one in styles for colour in (one.color, one.bgcolor) if colour)


async def test_a_remapped_key_keeps_its_hint(loom):
    loom.settings.update({"keys": {"cards.approve": "o"}})
    await say(loom, "Send the deck", kind="commitment", due=loom.settings.clock.now())
    async with running(loom, NARROW) as app:
        await app.press("tab")
        await app.sees("⏎ open  o approve")


async def test_the_palette_finds_a_setting_and_q_closes_its_screen(loom):
    async with running(loom) as app:
        await app.press("ctrl+p", *"theme")
        await app.sees("Setting: Theme")
        await app.press("enter")
        await app.sees("terminal-light")
        await app.press("escape", "q")
        await app.until(lambda: app.app.screen is app.app.main)
        await app.press("tab", "B")
        await app.sees("Backed up to")
    assert len(list(loom.settings.paths.backups.glob("*.db"))) == 1


async def test_own_notes_are_added_as_ones_own_word_and_a_bare_value_shows_its_topic(loom, tmp_path):
    (path := tmp_path / "plan.md").write_text("Decision (launch/date): 9 April")
    async with running(loom) as app:
        app.app.main.add_files(f"{path} --mine")
        await app.sees("launch/date: 9 April")
    assert [claim.voice for claim in await loom.memory.claims.state()] == ["user"]
    assert "launch/date: 9 April" in (await loom.context.build("")).text
