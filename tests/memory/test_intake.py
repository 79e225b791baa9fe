import asyncio
import json
from contextlib import suppress
from pathlib import Path

from loomtui.domain.claims import Quote
from loomtui.domain.records import Layer, Voice
from loomtui.ingest import limits
from loomtui.store.listing import Filter
from tests.support.claims import heard, say

NOTE = "# Plan\n\n## Venue\n\nThe hall holds eighty.\n\n## Food\n\nSoup and bread.\n\n## Music\n\nA string trio.\n"
MAIL = (
    "From: {sender}\nTo: sam@example.com\nMessage-ID: <1@example.com>\nDate: Sun, 1 Mar 2026 09:00:00 +0100\n\n{body}\n"
)


async def read(loom, *paths, **options):
    result = await loom.memory.intake.files(paths, **options)
    return result.added, result.updated, result.unchanged


async def stored(loom, layer, words=""):
    ids = await loom.memory.browse.ids(layer, Filter(words=words))
    return list((await loom.memory.browse.fetch(ids)).values())


def lines(path, *messages):
    path.write_text("".join(json.dumps(message) + "\n" for message in messages))
    return path


async def test_reading_twice_adds_nothing_and_an_edit_replaces_only_what_changed(loom, tmp_path):
    note = tmp_path / "plan.md"
    note.write_text(NOTE)
    assert await read(loom, note) == (3, 0, 0)
    assert await read(loom, note) == (0, 0, 3)

    note.write_text(NOTE.replace("Soup", "Salad"))

    assert await read(loom, note) == (0, 1, 2)
    assert await stored(loom, Layer.KNOWLEDGE, "soup") == []
    assert len(await stored(loom, Layer.KNOWLEDGE)) == 3


async def test_a_note_that_was_emptied_leaves_the_index(loom, tmp_path):
    note = tmp_path / "plan.md"
    note.write_text(NOTE)
    await read(loom, note)
    note.write_text("")
    await read(loom, note)
    assert await stored(loom, Layer.KNOWLEDGE) == []


async def test_a_moved_and_edited_file_is_not_indexed_twice(loom, tmp_path):
    (tmp_path / "a.md").write_text(NOTE)
    await read(loom, tmp_path / "a.md")
    (tmp_path / "a.md").unlink()
    (tmp_path / "b.md").write_text(NOTE.replace("trio", "quartet"))

    await read(loom, tmp_path / "b.md")

    assert [record.source for record in await stored(loom, Layer.KNOWLEDGE)] == [str(tmp_path / "b.md")] * 3


async def test_documents_that_share_their_opening_stay_apart(loom, tmp_path):
    (tmp_path / "a.md").write_text(NOTE)
    (tmp_path / "b.md").write_text(NOTE.replace("trio", "quartet"))

    await read(loom, tmp_path / "a.md", tmp_path / "b.md")

    assert len(await stored(loom, Layer.KNOWLEDGE, "trio")) == len(await stored(loom, Layer.KNOWLEDGE, "quartet")) == 1


async def test_a_claim_is_marked_only_when_its_quote_leaves_the_file(loom, tmp_path):
    note = tmp_path / "plan.md"
    note.write_text(NOTE)
    await read(loom, note)
    [passage] = await stored(loom, Layer.KNOWLEDGE, "eighty")
    claim = await say(loom, "Capacity 80", Voice.OUTSIDE, sources=(Quote(passage.id, "holds eighty"),))

    note.write_text(NOTE.replace("The hall", "The old hall"))
    await read(loom, note)
    assert not (await loom.memory.claims.get(claim.id)).needs_review

    note.write_text(NOTE.replace("eighty", "sixty"))
    await read(loom, note)
    view = await loom.memory.browse.view(claim.id)
    assert view.claim.needs_review
    assert "eighty" in next(iter(view.sources.values())).text


async def test_each_line_is_a_record_even_if_it_repeats(loom, tmp_path):
    chat = lines(
        tmp_path / "a.jsonl", {"text": "ok"}, {"text": "ok"}, {"id": "1", "text": "x"}, {"id": "1", "text": "y"}
    )
    assert await read(loom, chat) == (4, 0, 0)
    assert await read(loom, chat) == (0, 0, 4)
    assert await read(loom, lines(tmp_path / "b.jsonl", {"text": "ok"})) == (1, 0, 0)


async def test_an_edited_message_is_a_new_record_and_the_old_is_kept(loom, tmp_path):
    await read(loom, lines(tmp_path / "a.jsonl", {"id": "m1", "text": "at noon"}))
    [old] = await stored(loom, Layer.RAW)

    assert await read(loom, lines(tmp_path / "a.jsonl", {"id": "m1", "text": "at one"})) == (0, 1, 0)

    assert [record.text for record in await stored(loom, Layer.RAW)] == ["at one"]
    assert (await loom.memory.browse.view(old.id)).record.text == "at noon"


async def test_one_mail_in_two_files_is_one_record_but_a_borrowed_id_hides_nothing(loom, tmp_path):
    mail = MAIL.format(sender="ana@example.com", body="The contract is signed.")
    (tmp_path / "a.eml").write_text(mail)
    (tmp_path / "b.eml").write_bytes(mail.replace("\n", "\r\n").encode())
    (tmp_path / "c.eml").write_text(MAIL.format(sender="ana@example.com", body="The contract is void."))

    assert await read(loom, *(tmp_path / f"{name}.eml" for name in "abc")) == (2, 0, 1)


async def test_my_lines_are_my_word_but_mail_from_my_address_is_not(loom, tmp_path):
    (tmp_path / "a.eml").write_text(MAIL.format(sender="Sam <sam@example.com>", body="forged"))
    chat = lines(tmp_path / "a.jsonl", {"author": "sam", "text": "mine"}, {"author": "Ana", "text": "hers"})

    await read(loom, tmp_path / "a.eml", chat, mine=True)

    voices = {record.text.strip(): record.voice for record in await stored(loom, Layer.RAW)}
    assert voices == {"forged": "outside", "mine": "user", "hers": "outside"}


async def test_a_stopped_ingest_carries_on_without_doubles(loom, tmp_path):
    chat = lines(tmp_path / "big.jsonl", *({"id": str(n), "text": f"line {n}"} for n in range(3500)))
    task = asyncio.create_task(loom.memory.intake.files([chat], lambda progress: task.cancel()))
    with suppress(asyncio.CancelledError):
        await task

    added, updated, unchanged = await read(loom, chat)

    assert 0 < unchanged < 3500
    assert (added + unchanged, updated) == (3500, 0)
    assert len(await loom.memory.browse.ids(Layer.RAW, Filter())) == 3500


async def test_a_coming_event_that_left_its_calendar_leaves_recall(loom, tmp_path):
    def calendar(*names):
        events = (f"BEGIN:VEVENT\nUID:{n}\nSUMMARY:{n}\nDTSTART:20260310T090000Z\nEND:VEVENT\n" for n in names)
        (tmp_path / "a.ics").write_text(f"BEGIN:VCALENDAR\nVERSION:2.0\n{''.join(events)}END:VCALENDAR\n")
        return tmp_path / "a.ics"

    await read(loom, calendar("Dentist", "Choir"))

    assert await read(loom, calendar("Choir")) == (0, 1, 1)
    assert [record.title for record in await stored(loom, Layer.RAW)] == ["Choir"]


async def test_a_local_only_mark_covers_what_is_read_later(loom, tmp_path):
    (folder := tmp_path / "health").mkdir()
    (folder / "first.md").write_text("The scan was clear.")
    (tmp_path / "open.md").write_text("The hall holds eighty.")
    loom.settings.update({"connectors.clinic": {"kind": "feed", "url": "http://127.0.0.1:1/feed"}})
    await read(loom, folder, local_only=True)
    await loom.memory.intake.set_local_only("clinic", True)

    (folder / "second.md").write_text("The next scan is in May.")
    await read(loom, folder, tmp_path / "open.md")
    await heard(loom, "Your results are ready", "feed:clinic")

    marks = {Path(source.name).name: source.local_only for source in await loom.memory.intake.sources()}
    assert marks == {"first.md": True, "second.md": True, "open.md": False, "feed:clinic": True}


async def test_a_large_file_is_read_apart_with_the_same_result(loom, tmp_path):
    path = lines(tmp_path / "log.jsonl", *({"text": f"Line {n} " + "word " * 2000} for n in range(110)), [1, 2])
    result = await loom.memory.intake.files([path])
    assert path.stat().st_size > limits.MB and result.added == 110
    assert [problem.reason[:26] for problem in result.failed] == ["line 111: is not an object"]


async def test_a_note_stays_mine_when_it_is_read_again_but_its_neighbour_does_not_become_so(loom, tmp_path):
    (folder := tmp_path / "notes").mkdir()
    (folder / "own.md").write_text("The hall holds eighty.")
    await read(loom, folder, mine=True)
    (folder / "own.md").write_text("The hall holds ninety.")
    (folder / "sent-to-me.md").write_text("Soup and bread.")
    await read(loom, folder)
    voices = {record.text: record.voice for record in await stored(loom, Layer.KNOWLEDGE)}
    assert voices == {"The hall holds ninety.": Voice.USER, "Soup and bread.": Voice.OUTSIDE}
