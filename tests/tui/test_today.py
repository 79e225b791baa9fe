from datetime import timedelta

from loomtui.demo.story import build
from loomtui.domain.records import Entry, Event
from tests.office import test_agenda as ics
from tests.support.loop import World, advance, mail, now, say, sent_mail, tick
from tests.support.pilot import NARROW, running
from tests.support.scenes import SCENES, staged


async def meeting(loom, title, hour):
    start = now(loom).replace(hour=hour)
    event = Event(title, start, start + timedelta(minutes=90))
    entry = Entry(text=title, kind="event", title=title, source_id=title, time=start, event=event)
    await loom.memory.intake.add("calendar:home", [entry])


async def test_the_app_opens_on_today_which_follows_what_arrives(loom):
    async with running(loom, NARROW) as app:
        await app.sees("Chat · Today", "Monday 2 March", "/connect")
        await meeting(loom, "Board call", 14)
        advance(loom, minutes=10)
        await meeting(loom, "Dentist", 15)
        await mail(loom, "Can you approve the payroll by 5pm today?", subject="Payroll")
        await tick(loom)
        await app.sees("14:00 Board call", "! clashes: Dentist", "Next   Ana: Can you approve", "due today")
        await app.sees("New event: Dentist")
        assert "New event: Board call" not in app.text
        await app.type("When is the board call?")
        await app.press("enter")
        await app.sees("Recall only")
        await app.press("ctrl+y")
        await app.sees("Chat · Today", "14:00 Board call")


async def test_a_line_is_finished_brought_back_and_opened_by_key(loom):
    promise = "Hi Dan,\n\nI will send you the questionnaire tomorrow."
    await sent_mail(loom, "dan@example.com", promise, days_ago=4)
    await tick(loom)
    async with running(loom, NARROW) as app:
        await app.sees("Next   To Dan", "3 days late")
        await app.press("escape", "G", "enter")
        await app.until(lambda: app.app.main.active.id == "cards")
        await app.press("ctrl+y", "escape", "G", "x")
        await app.no_longer_sees("Next   To Dan")
        assert await loom.memory.owed.every() == []
        await app.press("u")
        await app.sees("Next   To Dan")


async def test_today_tells_what_changed_since_i_last_looked(loom, cli):
    await say(loom, "Kickoff is on 16 March", kind="decision", about="kickoff/date")
    advance(loom, days=1)
    await loom.today.visit()
    advance(loom, days=3)
    await say(loom, "Kickoff is on 30 March", kind="decision", about="kickoff/date")
    task = await loom.frontier.add_task("Send references", due=now(loom))
    advance(loom, days=9)
    today = (await cli("today", "--json", env={"LOOMTUI_NOW": now(loom).isoformat()})).json
    assert [line["text"] for line in today["changed"]] == ["Kickoff is on 30 March (was “Kickoff is on 16 March” [c1])"]
    assert [(one["id"], one["overdue"]) for one in today["due"]] == [(task.id, True)]
    assert today["events"] == [] and [card["title"] for card in today["cards"]] == ["Send references"]


async def test_a_long_line_stays_visible_and_a_huge_paste_becomes_an_attachment(loom):
    async with running(loom, NARROW) as app:
        await app.sees("/connect")
        await app.type("word " * 200_000)
        await app.sees("pasted text (1,000,000 characters)")
        await app.press("escape", "n")
        await app.sees("New task")
        await app.type("Call the landlord " * 6 + "about the boiler")
        await app.sees("about the boiler")


async def test_backing_out_of_a_card_s_evidence_returns_to_the_card(loom):
    await mail(loom, "Can you confirm the price?")
    await tick(loom)
    async with running(loom, NARROW) as app:
        await app.sees("Next   Ana")
        await app.press("tab", "enter")
        await app.sees("From")
        await app.press("enter")
        await app.until(lambda: app.app.main.active.id == "memory")
        await app.sees("Can you confirm the price?")
        await app.press("escape")
        await app.until(lambda: app.app.main.active.id == "cards")


async def test_coming_back_shows_the_top(loom):
    await meeting(loom, "Board call", 14)
    for number in range(30):
        await loom.frontier.add_task(f"Chore {number}", due=now(loom))
    async with running(loom, NARROW) as app:
        await app.sees("14:00 Board call", "more")
        await app.press("escape", "G", "enter", "G")
        await app.no_longer_sees("14:00 Board call")
        await app.press("tab", "ctrl+y")
        await app.sees("14:00 Board call")


async def test_undo_puts_the_cursor_back_on_its_line(loom):
    for days, text in enumerate(("Water the plants", "Pay the rent", "Call the bank"), 3):
        await loom.frontier.add_task(text, due=now(loom) + timedelta(days=days))
    async with running(loom, NARROW) as app:
        await app.sees("Call the bank")
        await app.press("escape", "j", "x")
        await app.sees("Done: “Pay the rent”", "Done: Pay the rent")
        await app.burst("u", "D")
        await app.sees("Dropped: “Pay the rent”")


async def test_a_mail_is_forwarded_and_an_event_moved_or_cancelled_from_its_line(loom):
    await meeting(loom, "Board call", 14)
    await mail(loom, "Can you approve the payroll by 5pm today?", subject="Payroll")
    await tick(loom)
    async with running(loom, NARROW) as app:
        await app.sees("14:00 Board call", "Next   Ana")
        await app.press("escape", "f")
        await app.sees("no mail to forward")
        await app.press("D")
        await app.sees("No calendar can be written to")
        await app.press("e")
        await app.sees("Move Board call")
        await app.press("escape", "j", "f")
        await app.sees("Fwd: Payroll")


async def test_news_tells_each_change_to_the_calendar_once(loom):
    async def news(*events):
        await ics.read(loom, "work.ics", *events)
        await tick(loom)
        advance(loom, minutes=10)
        return [line.text for line in (await loom.today.build()).changed]

    mine = "ORGANIZER:mailto:sam@example.com", "ATTENDEE:mailto:ben@example.com"
    assert await news(ics.meeting("Review", "1400", "1500"), ics.meeting("Lunch", "1200", "1300", *mine)) == []
    assert await news(
        ics.meeting("Review", "1600", "1700", "SEQUENCE:1"),
        ics.meeting("Lunch", "1200", "1300", *mine, "SEQUENCE:1", "STATUS:CANCELLED"),
        ics.meeting("Walk", "0800", "0900", *mine),
        ics.meeting("Board", "1000", "1100", *ics.invited("NEEDS-ACTION")),
    ) == [
        "Review moved to Wed 4 Mar 16:00, from Wed 4 Mar 14:00",
        "Lunch on Wed 4 Mar 2026 12:00 is cancelled",
        "New event from Ann Lee: Board on Wed 4 Mar 2026 10:00",
        "New event: Walk on Wed 4 Mar 2026 08:00",
    ]


async def test_the_header_counts_a_sync_as_a_check(loom, settings, monkeypatch):
    World.connect(settings, monkeypatch)
    await loom.connectors.sync()
    async with running(loom, NARROW) as app:
        await app.sees("synced just now", "checked just now")


async def test_the_demo_shows_the_new_date_and_drops_a_hint_that_is_done(tmp_path):
    await build(tmp_path / "demo")
    async with staged(tmp_path / "demo", SCENES["narrow"]) as app:
        await app.sees("23 April", "tab then a")
        await app.press("escape", *"j" * 9)
        await app.until(lambda: "23 April" in str(app.app.main.chat.today.query_one("#footing").content))
        await app.sees("▸ Check")
        await app.press("tab", "a")
        await app.no_longer_sees("tab then a")
