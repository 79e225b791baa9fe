from datetime import timedelta

from loomtui.domain.records import Entry, Event
from tests.support.loop import advance, mail, now, say, sent_mail, tick
from tests.support.pilot import NARROW, running


async def meeting(loom, title, hour):
    start = now(loom).replace(hour=hour)
    event = Event(title, start, start + timedelta(minutes=90))
    entry = Entry(text=title, kind="event", title=title, source_id=title, time=start, event=event)
    await loom.memory.intake.add("calendar:home", [entry])


async def test_the_app_opens_on_today_which_follows_what_arrives(loom):
    async with running(loom, NARROW) as app:
        await app.sees("Chat · Today", "Monday 2 March", "/connect")
        await meeting(loom, "Board call", 14)
        await meeting(loom, "Dentist", 15)
        await mail(loom, "Can you approve the payroll by 5pm today?", subject="Payroll")
        await tick(loom)
        await app.sees("14:00 Board call", "! clashes: Dentist", "Next   Ana: Can you approve", "due today")
        await app.sees("New event: Dentist")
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
        await app.sees("Next   Dan", "3 days late")
        await app.press("escape", "G", "enter")
        await app.until(lambda: app.app.main.active.id == "cards")
        await app.press("ctrl+y", "escape", "G", "x")
        await app.no_longer_sees("Next   Dan")
        assert await loom.memory.owed.every() == []
        await app.press("u")
        await app.sees("Next   Dan")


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
