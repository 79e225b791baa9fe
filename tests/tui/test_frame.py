import pytest

from loomtui.tui.places import PLACES
from tests.support.claims import say
from tests.support.pilot import NARROW, WIDE, running


async def test_three_panes_when_wide_and_tabs_or_zoom_otherwise(loom):
    await say(loom, "Validate the segment", kind="goal")
    async with running(loom, WIDE) as app:
        await app.sees("Goal: Validate the segment", "─ Chat", "─ Cards", "[state]")
        await app.press("tab", "z")
        await app.no_longer_sees("[state]")
        await app.press("z")
        await app.sees("[state]")
        await app.pilot.resize_terminal(*NARROW)
        await app.no_longer_sees("[state]")
        await app.press("3")
        await app.sees("[state]")


async def test_a_remapped_key_works_and_help_shows_it(loom):
    loom.settings.update({"keys": {"memory.new": "N"}})
    async with running(loom) as app:
        await app.press("shift+tab", "question_mark")
        await app.sees("memory.new")
        assert next(line for line in app.text.splitlines() if "memory.new" in line).split()[1] == "N"
        await app.press("escape", "N")
        await app.sees("Remember")


async def test_the_palette_reaches_another_panes_action(loom):
    async with running(loom, NARROW) as app:
        await app.press("ctrl+p")
        await app.type("state on a date")
        await app.sees("Memory: Show the state on a date")
        await app.until(lambda: "General" not in app.text)
        await app.press("enter")
        await app.sees("Leave it empty for today")


@pytest.mark.parametrize("place", PLACES)
async def test_every_screen_opens_on_an_empty_store_and_closes(loom, place):
    async with running(loom, NARROW) as app:
        await app.press("tab", PLACES[place].key)
        await app.until(lambda: app.app.screen is not app.app.main)
        await app.press("escape")
        await app.until(lambda: app.app.screen is app.app.main)


async def test_a_setting_is_saved_with_the_files_comments_and_a_bad_value_is_refused(loom, home):
    config = home / "config.toml"
    config.write_text(f"# mine\n{config.read_text()}")
    async with running(loom, NARROW) as app:
        await app.press("tab", "comma", "j", "j", "enter")
        await app.type("x")
        await app.press("enter")
        await app.sees("is unknown")
        assert "line 5" not in app.text
        await app.press("escape", "j", "j", "enter", "2")
        await app.until(lambda: app.app.theme == "loom-light")
    assert config.read_text().startswith("# mine")
    assert 'theme = "loom-light"' in config.read_text()


async def test_an_urgent_card_rings_once(loom, monkeypatch):
    loom.settings.update({"app.alert": "bell"})
    async with running(loom) as app:
        rings = []
        monkeypatch.setattr(app.app, "bell", lambda: rings.append(1))
        await app.sees("[state]")
        await say(loom, "Send the offer", kind="commitment", due=loom.settings.clock.now().replace(day=1))
        await loom.loop.tick()
        await app.until(lambda: rings)
        await say(loom, "Something else")
        await app.sees("Something else")
        assert rings == [1]


async def test_keys_that_arrive_in_a_burst_act_in_order(loom):
    await say(loom, "Launch in May")
    async with running(loom, NARROW) as app:
        await app.press("shift+tab")
        await app.sees("Launch in May")
        # Outside the dialog, these letters would revoke, dispute and forget.
        await app.burst("e", *["backspace"] * 3, *"Decembrx", "backspace", "backspace", *"er", "enter")
        await app.sees("Launch in December")
