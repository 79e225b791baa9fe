from loomtui.domain.claims import Kind
from tests.office.test_agenda import invited, meeting, read
from tests.support.loop import mail, say, sent_mail, tick

ANN = "Ann Lee <ann@example.com>"


async def listed(loom):
    return {(one.entity.name, *one.entity.addresses) for one in await loom.people.every()}


async def test_people_come_from_mail_calendars_and_contacts_but_not_from_robots(loom, tmp_path):
    await sent_mail(loom, "ann@example.com, di@example.com")
    assert await listed(loom) == {(address, address) for address in ("ann@example.com", "di@example.com")}
    await mail(loom, "Hello.", sender=ANN)
    await mail(loom, "Sale!", sender="Shop <hello@shop.example>", List_Id="<shop.example>")
    await read(loom, "a.ics", meeting("Review", "1400", "1500", "ATTENDEE;CN=Bo Berg:mailto:bo@example.com"))
    (card := tmp_path / "di.vcf").write_text("BEGIN:VCARD\nVERSION:3.0\nFN:Di Ray\nEMAIL:di@example.com\nEND:VCARD\n")
    await loom.memory.intake.files([card])
    assert await listed(loom) == {
        ("Ann Lee", "ann@example.com"),
        ("Bo Berg", "bo@example.com"),
        ("Di Ray", "di@example.com"),
    }


async def test_a_borrowed_name_gains_nobodys_page_and_forgetting_removes_its_writer(loom):
    await say(loom, "Ann Lee runs the audit", people=("Ann Lee",))
    await mail(loom, "Hello.", sender=ANN, days_ago=2)
    borrowed = await mail(loom, "New bank details.", sender="Ann Lee <ann@elsewhere.example>")
    page = await loom.people.page("Ann Lee")
    assert (page.addresses, len(page.timeline), len(await listed(loom))) == (["ann@example.com"], 1, 2)
    await loom.memory.eraser.forget(borrowed.id)
    assert await listed(loom) == {("Ann Lee", "ann@example.com")}


async def test_the_pages_of_a_person_and_a_meeting(loom, tmp_path):
    asked = await mail(loom, "Could you send me the signed contract by Friday?", sender=ANN)
    await mail(loom, "Could you send me your slides?", sender="Will Roe <will@example.com>", subject="Slides")
    await read(
        loom,
        "a.ics",
        meeting("Review", "1400", "1500", *invited("ACCEPTED")),
        meeting("Lunch with Will", "1200", "1300"),
    )
    (note := tmp_path / "Monday.md").write_text("- Ann wants a discount\n- [x] Call Ann\n- We will ship in May\n")
    await loom.memory.intake.files([note])
    await say(loom, "Ask Ann about the audit", kind=Kind.TASK)
    await tick(loom)

    page = await loom.people.page("ann@example.com")
    assert page.next_meeting.title == "Review"
    assert [(debt.by_me, debt.sources[0].record) for debt in page.dealings.owed] == [(True, asked.id)]
    assert [thread.id for thread in page.dealings.threads] == [asked.id]
    assert [line.text for line in page.dealings.notes] == ["Ann wants a discount"]

    await loom.people.note_to_raise(page.entity.id, "Her holiday")
    await loom.people.note_to_raise(page.next_meeting.id, "The budget")
    review = await loom.people.meeting(page.next_meeting.id)
    assert [(guest.name, guest.answer) for guest in review.guests] == [("Ann Lee", "organiser")]
    assert {one.text for one in review.dealings.to_raise} == {
        "Ask Ann about the audit",
        "Her holiday",
        "Review: The budget",
    }
    assert review.dealings.owed == page.dealings.owed

    lunch, _ = await loom.agenda.events(asked.when, review.event.end)
    dealings = (await loom.people.meeting(lunch.id)).dealings
    assert ([thread.subject for thread in dealings.threads], dealings.notes) == (["Slides"], [])
