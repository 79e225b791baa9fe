import pytest

from loomtui.domain.claims import Kind
from loomtui.domain.threads import short_name
from tests.office.test_agenda import invited, meeting, read
from tests.support.embedding import use_local_model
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


async def test_someone_who_has_never_written_has_the_name_that_the_user_gave_them(loom):
    await say(loom, "Dana Whit signs off the budget", people=("Dana Whit",))
    to = '"\'Dana Whit\'" <dw@example.com>, "bo@example.com" <bo@example.com>'
    await sent_mail(loom, to, "I will send you the deck by Friday.", days_ago=1)
    await tick(loom)
    assert await listed(loom) == {("Dana Whit", "dw@example.com"), ("bo@example.com", "bo@example.com")}
    assert [debt.person for debt in await loom.memory.owed.every()] == ["Dana Whit"]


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


async def cards(loom, path, *people):
    path.write_text("".join(f"BEGIN:VCARD\nVERSION:3.0\nFN:{n}\nEMAIL:{a}\nEND:VCARD\n" for n, a in people))
    await loom.memory.intake.files([path])


ALEXES = ("Alex Weber", "alex@dentist.example"), ("Alex Weber", "alex@roofer.example")
ROTHS = ("Anna Roth", "family@roth.example"), ("Bernd Roth", "family@roth.example")


async def test_cards_of_namesakes_are_two_people_and_a_note_stays_with_its_own(loom, tmp_path):
    await cards(loom, tmp_path / "c.vcf", *ALEXES)
    await cards(loom, tmp_path / "other.vcf", ("Weber Alex", "alex@roofer.example"))
    assert await listed(loom) == set(ALEXES)
    roofer = (await loom.people.page("alex@roofer.example")).entity
    note = await loom.people.note_to_raise(roofer.id, "The gutter")
    corrected = await loom.memory.claims.correct(note.id, "The chimney")
    assert [one.id for one in await loom.memory.people.of_claim(corrected.id)] == [roofer.id]


@pytest.mark.parametrize("writer", [None, "Anna Roth", "Bernd Roth"])
async def test_cards_that_share_an_address_are_two_people(loom, tmp_path, writer):
    if writer:
        await mail(loom, "Hello.", sender=f"{writer} <family@roth.example>")
        await listed(loom)
    await cards(loom, tmp_path / "c.vcf", *ROTHS)
    assert len(await loom.people.every()) == 2
    for name, address in ROTHS:
        page = await loom.people.page(name)
        assert (page.entity.name, page.addresses) == (name, [address])


@pytest.mark.parametrize("pair", [ALEXES, ROTHS])
async def test_what_two_people_shared_means_the_one_who_is_left(loom, tmp_path, pair):
    await cards(loom, tmp_path / "c.vcf", *pair)
    await loom.memory.eraser.forget("r1")
    assert await listed(loom) == {pair[1]}
    assert (await loom.people.page(pair[1][0])).addresses == [pair[1][1]]


async def test_an_edited_card_stays_with_its_person(loom, tmp_path):
    await say(loom, "Di runs the audit", people=("Di Ray",))
    for card in ("Di Ray", "di@a.example"), ("Di Ray", "di@bb.example"), ("Di Berg", "di@bb.example"):
        await cards(loom, tmp_path / "c.vcf", card)
        (only,) = await loom.people.every()
        assert (only.entity.name, only.entity.claims) == (card[0], 1) and card[1] in only.entity.addresses


@pytest.mark.parametrize("pair", [ALEXES, ROTHS])
async def test_a_card_that_takes_anothers_place_in_the_file_is_no_edit(loom, tmp_path, pair):
    await cards(loom, tmp_path / "c.vcf", pair[1])
    await cards(loom, tmp_path / "c.vcf", *pair)
    assert len(await loom.people.every()) == 2
    await cards(loom, tmp_path / "c.vcf", pair[0])
    assert await listed(loom) == {pair[0]}


@pytest.mark.parametrize("card_comes", ["first", "last", "never"])
async def test_an_author_is_found_whichever_was_read_first(loom, tmp_path, card_comes):
    card = "Jörg Müller", "joerg@mueller.example"
    if card_comes == "first":
        await cards(loom, tmp_path / "c.vcf", card)
    his = await mail(loom, "Die Rechnung.", sender='"Müller, Jörg" <joerg@mueller.example>')
    await mail(loom, "Noch eine Rechnung.", sender=ANN)
    if card_comes == "last":
        await listed(loom)
        await cards(loom, tmp_path / "c.vcf", card)
    for author in (*card, "Müller, Jörg", "Joerg@Mueller.example"):
        assert [hit.id for hit in await loom.memory.recall.search("Rechnung", author=author)] == [his.id]


async def test_an_address_finds_no_mail_of_a_namesake(loom, tmp_path):
    await cards(loom, tmp_path / "c.vcf", *ALEXES)
    bills = [await mail(loom, f"The bill, {n}.", sender="{} <{}>".format(*alex)) for n, alex in enumerate(ALEXES)]
    assert [hit.id for hit in await loom.memory.recall.search("bill", author=ALEXES[1][1])] == [bills[1].id]


@pytest.mark.parametrize(
    ("name", "short"),
    [
        ("Müller, Jörg", "Jörg"),
        ("Müller, Dr. Jörg <j@example.com>", "Jörg"),
        ("Dr. Maya Chen, PhD", "Maya"),
        ("Chen, Maya, Jr.", "Maya"),
        ("Dr. Chen", "Dr. Chen"),
        ("ann@example.com", "ann@example.com"),
    ],
)
def test_a_name_is_shortened_to_the_first_name(name, short):
    assert short_name(name) == short


async def test_today_and_a_draft_use_the_first_name(loom):
    await mail(loom, "Could you send me the signed contract by tomorrow?", sender='"Müller, Jörg" <j@example.com>')
    (card,) = (await loom.loop.tick()).cards
    assert card.draft.startswith("Hi Jörg,")
    brief = (await loom.briefs.run("weekly")).text
    assert "Jörg: " in brief and "Müller,:" not in brief


async def test_a_persons_own_card_is_found_first_and_shown_on_their_page(loom, tmp_path, cli):
    ann = "FN:Ann Lee\nORG:Lee Kilns\nEMAIL:ann@example.com\nADR:;;4 Mill Yard;Leeds;;;\nTEL:555 0101"
    people = (ann, "FN:Bo Berg\nTEL:555 0102", "FN:Cy Ray\nTEL:555 0103")
    (path := tmp_path / "c.vcf").write_text("".join(f"BEGIN:VCARD\nVERSION:3.0\n{one}\nEND:VCARD\n" for one in people))
    await use_local_model(loom)
    await mail(loom, "Hello.", sender=ANN)
    await loom.memory.intake.files([path])
    await tick(loom)
    assert (await loom.memory.recall.search("Ann Lee phone"))[0].title == "Ann Lee"
    assert "555 0101" in (await cli("people", "show", "Ann")).out
