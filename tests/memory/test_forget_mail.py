"""Forgetting a mail reaches its attachment, its forwards and its quotations, before and after they arrive."""

import textwrap
from email.message import EmailMessage

import pytest

from loomtui.store import records

SIGNATURE = "Ann Lee, Head of People, Harbour Freight, 12 Quay Street, Rostock, Germany"
SECRET = (
    "Between us, the board has agreed to let Jonas go at the end of the quarter.\n"
    "His severance will be zanzibar thousand euros, and nobody else is to hear of it before then.\n"
    "Please keep the usual meetings going so that nothing looks out of place."
)
TERMS = "Terms of the quokka settlement, to be signed in March by both of the parties."
LATER = "Tue, 24 Feb 2026 09:00:00 +0100"


def quoted(text):
    lines = textwrap.wrap(text.replace("\n", " "), 50)
    return "On Mon, 23 Feb 2026 at 09:00, Ann Lee <ann@example.com> wrote:\n" + "\n".join(f"> {x}" for x in lines)


def forwarded(text):
    headers = "From: Ann Lee <ann@example.com>\nDate: Mon, 23 Feb 2026 at 09:00\nSubject: Private\nTo: sam@example.com"
    return f"---------- Forwarded message ---------\n{headers}\n\n{text}"


@pytest.fixture
def receive(loom, tmp_path):
    async def read(name, text, attachment=None, **headers):
        message = EmailMessage()
        usual = {"From": "Bo <bo@example.com>", "Subject": name, "Message-ID": f"<{name}@example.com>", "Date": LATER}
        for header, value in (usual | headers).items():
            message[header] = value
        message.set_content(text)
        if attachment:
            message.add_attachment(attachment, filename="terms.txt")
        (tmp_path / f"{name}.eml").write_bytes(message.as_bytes())
        await loom.memory.intake.files([tmp_path / f"{name}.eml"])

    return read


@pytest.fixture
def everything(loom):
    async def text():
        return " ".join(map(str, await loom.store.read(lambda db: records.select(db, "true")))).lower()

    return text


async def from_ann(receive, name, text, attachment=None):
    headers = {"From": "Ann Lee <ann@example.com>", "Date": "Mon, 23 Feb 2026 09:00:00 +0100"}
    await receive(name, text, attachment, **headers)


async def pass_it_around(receive):
    await receive("forward", f"Have a look.\n\n{forwarded(SECRET)}", TERMS, Subject="Fwd: Private")
    await receive("elsewhere", f"Is this true?\n\n{quoted(SECRET)}")
    await receive("trimmed", f"That is a lot.\n\n{quoted(SECRET.splitlines()[1])}")
    await receive("reply", f"Understood.\n\n{quoted(SECRET)}", **{"In-Reply-To": "<private@example.com>"})


@pytest.mark.parametrize("forgotten_first", [False, True])
async def test_no_copy_of_a_forgotten_mail_is_kept(loom, receive, everything, forgotten_first):
    await from_ann(receive, "private", SECRET, TERMS)
    if not forgotten_first:
        await pass_it_around(receive)
    preview, done = await loom.memory.eraser.preview("r1"), await loom.memory.eraser.forget("r1")
    assert preview.records == done.records and preview.attachments == ["r2"]
    if not forgotten_first:
        assert len(preview.forwards) >= 2 and len(preview.quoted_by) >= 3 and "forward or quote" in str(preview)
        assert "zanzibar" not in await everything()
    await from_ann(receive, "private", SECRET, TERMS)
    await pass_it_around(receive)
    left = await everything()
    assert "zanzibar" not in left and "quokka" not in left
    assert all(own in left for own in ("have a look", "is this true", "that is a lot", "understood"))


@pytest.mark.parametrize("forgotten_first", [False, True])
async def test_a_short_mail_is_found_too(loom, receive, everything, forgotten_first):
    await from_ann(receive, "private", "The code is zanzibar")
    if forgotten_first:
        await loom.memory.eraser.forget("r1")
    await receive("forward", f"FYI\n\n{forwarded('The code is zanzibar')}", Subject="Fwd: Private")
    await receive("elsewhere", f"Thanks\n\n{quoted('The code is zanzibar')}")
    if not forgotten_first:
        await loom.memory.eraser.forget("r1")
    assert "zanzibar" not in await everything()


async def test_what_shares_only_a_signature_is_left_alone(loom, receive, everything):
    await from_ann(receive, "private", f"{SECRET}\n{SIGNATURE}")
    await from_ann(receive, "lunch", f"Lunch is at noon.\n{SIGNATURE}")
    await receive("one", f"FYI\n\n{forwarded(f'The party is on Friday. {SIGNATURE}')}", Subject="Fwd: Party")
    done = await loom.memory.eraser.forget("r1")
    await receive("two", f"FYI\n\n{forwarded(f'The lift is broken. {SIGNATURE}')}", Subject="Fwd: Lift")
    assert (done.records, done.quoted_by, done.words_stay_in) == (["r1"], [], [])
    left = await everything()
    assert "party is on friday" in left and "lift is broken" in left and "[forgotten]" not in left


async def test_the_users_own_copies_are_listed_and_stay(loom, receive, everything, tmp_path):
    await from_ann(receive, "private", SECRET, TERMS)
    notes = [tmp_path / "diary.md", tmp_path / "saved.txt"]
    notes[0].write_text(f"A hard day. {SECRET.splitlines()[1]}")
    notes[1].write_text(TERMS)
    await loom.memory.intake.files(notes)
    done = await loom.memory.eraser.forget("r1")
    assert done.words_stay_in == ["r3", "r4"] and "r3, r4" in str(done)
    notes[1].write_text(f"{TERMS}\n")
    await loom.memory.intake.files(notes)
    assert "quokka" in await everything()


async def test_a_later_forward_of_a_longer_mail_loses_only_the_forgotten_lines(loom, receive, everything):
    await from_ann(receive, "private", SECRET)
    await loom.memory.eraser.forget("r1")
    longer = f"Here are the minutes of our meeting, which ran for most of the afternoon.\n{SECRET}"
    await receive("forward", f"FYI\n\n{forwarded(longer)}", Subject="Fwd: Minutes")
    left = await everything()
    assert "minutes of our meeting" in left and "[forgotten]" in left and "zanzibar" not in left
