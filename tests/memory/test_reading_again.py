"""What becomes of quotations, contacts and skipped mail in the store, and of a file that is read a second time."""

import os

import pytest

from loomtui.domain.records import Entry, Mail
from loomtui.loom import Loom
from loomtui.store import meta, records
from tests.support.samples import calendar, event, mail, mbox

ASKED = "What is the deposit for the hall?\nWhen do the doors open?"
QUESTION = mail(ASKED, "q", From="Sam <sam@example.com>", Date="Sun, 01 Mar 2026 14:02:30 +0100")
ABOVE = "From: Sam <sam@example.com>\nSent: Sunday, March 1, 2026 2:02 PM\nSubject: Hall\n\n"


@pytest.fixture
def read(loom, tmp_path):
    async def read(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return await loom.memory.intake.files([tmp_path / name])

    return read


async def held(loom):
    found = await loom.store.read(records.after, 0, 100)
    return sorted((one.kind, one.author, one.text) for one in found)


async def test_a_quotation_is_found_while_it_is_the_only_copy(loom, read):
    await read("reply.eml", mail(f"I will ask.\n\n{ABOVE}{ASKED}"))
    (hit,) = await loom.memory.recall.search("doors", kind="quoted")
    assert (hit.author, hit.time.day, hit.text) == ("Sam", 1, ASKED)

    await read("question.eml", QUESTION)
    await read(
        "rewrapped.eml", mail("Asked.\n\n> What is the deposit\n> for the hall?", "r", References="<q@example.com>")
    )
    assert [kind for kind, _, _ in await held(loom)] == ["mail"] * 3


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
async def test_answers_typed_into_a_known_mail_are_the_repliers(loom, read, order):
    answered = ASKED.replace("\n", "\nIt is 4,200 euros.\n")
    mails = [QUESTION, mail(f"See below.\n\n{ABOVE}{answered}", In_Reply_To="<q@example.com>")]
    result = await read("all.mbox", mbox(*(mails[at] for at in order)))
    assert (await held(loom))[-1] == ("quoted", "Ann Lee", "It is 4,200 euros.")
    assert result.added == 3 == (await read("copy.mbox", mbox(*mails))).unchanged


async def test_a_reply_does_not_bring_back_a_forgotten_mail(loom, read):
    await read("question.eml", QUESTION)
    await loom.memory.eraser.forget("r1")
    await read("reply.eml", mail(f"I will ask.\n\n{ABOVE}{ASKED}"))
    (reply,) = await loom.store.read(records.after, 0, 100)
    assert (reply.text, reply.mail.quoted) == ("I will ask.", "")


async def test_mail_that_has_moved_to_the_trash_leaves_recall_and_is_counted(loom, read):
    await read("all.mbox", mbox(b"X-GM-THRID: 1\nX-Gmail-Labels: Inbox\n" + mail(), QUESTION))
    for _ in range(2):
        result = await read("all.mbox", mbox(b"X-GM-THRID: 1\nX-Gmail-Labels: Trash\n" + mail(), QUESTION))
        assert ([one.reason for one in result.skipped], result.failed) == (["1 mail: it was deleted"], [])
    assert await held(loom) == [("mail", "Sam", ASKED)]


async def test_reading_again_after_an_upgrade_corrects_and_does_not_double(loom, read, tmp_path):
    body = f"Booked.\n\nOn Sun, 1 Mar 2026 at 14:02, Sam <sam@example.com> wrote:\n{ASKED}"
    misread = Entry(text=body, kind="mail", source_id="<m1@example.com>", mail=Mail(message_id="<m1@example.com>"))
    await loom.memory.intake.add("mail:work", [misread])
    older = [Entry(text="It broke", author="Nora"), Entry(text="No longer in the file", author="Bo")]
    await loom.memory.intake.add(str(tmp_path / "a.csv"), older)
    await loom.store.write(meta.put, "intake.outdated_through", 3)

    await read("a.eml", mail(body))
    result = await read("a.csv", "user,message,status\nNora,It broke,closed")
    assert (result.added, result.updated) == (0, 1)
    assert [text for _, _, text in await held(loom)] == ["Booked.", older[1].text, "It broke\nstatus: closed", ASKED]


async def test_an_unchanged_file_is_not_parsed_until_it_or_the_user_changes(loom, read, settings, monkeypatch):
    invitation = calendar(event("DTSTART:20260305T140000Z", "ATTENDEE;PARTSTAT=DECLINED:mailto:sam@work.example"))
    await read("a.ics", invitation)
    with monkeypatch.context() as patch:
        patch.delattr("loomtui.ingest.apart.read_apart")
        assert (await read("a.ics", invitation)).unchanged == 1
    settings.update({"me.addresses": ["sam@work.example"]})
    await read("a.ics", invitation)
    assert (await loom.store.read(records.get, "r1")).event.response == "declined"


async def test_a_pruned_file_that_comes_back_is_read_again(loom, read, tmp_path):
    await read("a.md", "The hall holds eighty.")
    (tmp_path / "a.md").unlink()
    await loom.memory.intake.drop_missing(tmp_path)
    assert (await read("a.md", "The hall holds eighty.")).added == 1


async def test_pruning_keeps_a_file_whose_name_is_not_utf8(loom, tmp_path):
    (folder := tmp_path / "notes").mkdir()
    try:
        (folder / os.fsdecode(b"caf\xe9.md")).write_text("The hall holds eighty.")
    except OSError:
        pytest.skip("This file system takes only UTF-8 names.")
    (folder / "plan.pages").write_text("x")
    result = await loom.memory.intake.files([folder])
    await loom.memory.intake.drop_missing(folder)
    assert (result.missing, [one.reason for one in result.skipped]) == (0, ["is in a format that is not read (.pages)"])
    assert len(await held(loom)) == 1


async def test_contacts_are_people_until_they_are_forgotten(loom, read):
    await read("a.vcf", "BEGIN:VCARD\nVERSION:3.0\nFN:Nora Lind\nEMAIL:nora@example.com\nEND:VCARD\n")
    await read("a.md", "Something else.")
    await loom.memory.eraser.forget("r2")
    assert [(one.name, one.aliases) for one in await loom.memory.people.every()] == [
        ("Nora Lind", ("nora@example.com",))
    ]
    await loom.memory.eraser.forget("r1")
    assert await loom.memory.people.every() == []


async def test_a_stored_event_learns_my_answer_when_my_address_becomes_known(read, settings):
    await read("a.ics", calendar(event("DTSTART:20260305T140000Z", "ATTENDEE;PARTSTAT=DECLINED:mailto:s@work.example")))
    settings.update({"me.addresses": ["s@work.example"]})
    async with Loom.open(settings) as reopened:
        assert (await reopened.store.read(records.get, "r1")).event.response == "declined"
