"""A file as people really save it gives what the clean one gives, or a message where it is ambiguous."""

import json
from datetime import datetime

import pytest

from loomtui.ingest.decoding import decode
from tests.support.samples import ZONE, calendar, entries, event, mail, mbox, outcome

CLEAN = {
    "note.md": "---\nauthor: Zoë\n---\n# Café\n\n- [ ] call Müller\n",
    "note.txt": "Café with Zoë\n\nSecond part.\n",
    "page.html": "<title>Café</title>\n<p>Grüße, Zoë</p>\n",
    "chat.jsonl": '{"author": "Zoë", "text": "Café?"}\n{"text": "Sure"}\n',
    "chat.json": '[\n{"author": "Zoë", "text": "Café?"}\n]\n',
    "table.csv": 'Name,Note\nZoë,"café, then\nlunch"\nBo,tea\n',
    "talk.srt": "1\n00:00:01,000 --> 00:00:02,000\nZoë: Café time\n\n2\n00:00:03,000 --> 00:00:04,000\nBo: Sure\n",
    "days.ics": calendar(event("SUMMARY:Café with\n  Zoë", "DTSTART:20260305T140000Z")),
    "one.eml": mail("At the café?", Subject="Grüße").decode(),
    "all.mbox": mbox(mail("At the café?"), mail("Yes", "m2")).decode(),
}
SAVED = {
    "utf-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 with no mark": lambda text: text.encode("utf-16-be"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "old mac line ends": lambda text: text.replace("\n", "\r").encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "blank lines around": lambda text: f"\n{text}\n\n".encode(),
}


@pytest.mark.parametrize("name", CLEAN)
def test_encodings_marks_line_ends_and_capital_suffixes(name):
    expected = entries(name, CLEAN[name])
    assert "é" in expected[0].text + str(expected[0].title) + expected[-1].text
    stem, suffix = name.split(".")
    for how, save in SAVED.items():
        assert entries(f"{stem}.{suffix.upper()}", save(CLEAN[name])) == expected, how


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Встреча переносится на четверг, потому что договор ещё не подписан.", "cp1251"),
        ("会議は木曜日に延期されました。契約書がまだ署名されていないためです。", "cp932"),
        (
            "Spotkanie zostało przełożone na środę, ponieważ umowa nie jest jeszcze podpisana. Proszę o pamięć.",
            "cp1250",
        ),
        ("Toplantı yarın öğleden sonra başlıyor", "cp1254"),
        ("“It’s €5” — naïve café", "cp1252"),
    ],
)
def test_older_character_sets_are_recognised(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_a_few_foreign_words_far_into_a_table_are_recognised():
    table = "id,name\n" + "1,Ann Lee\n" * 3000 + "2,Встреча переносится на четверг\n"
    assert entries("a.csv", table.encode("cp1251"))[-1].text.endswith("на четверг")


def test_one_stray_byte_does_not_spoil_a_utf8_file():
    assert decode("Zoë, Müller and ".encode() + b"Ren\xe9 too") == "Zoë, Müller and René too"


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-02-14T09:12:00+01:00",
        "2026-02-14 08:12Z",
        "2026-02-14 09:12",
        "2026/02/14 09:12",
        "14.02.2026 09:12",
        "14/02/2026 09:12",
        "2/14/26 9:12 AM",
        "14 Feb 2026, 09:12 CET",
        "February 14th, 2026 at 3:12am EST",
        "Sat, 14 Feb 2026 09:12:00 +0100",
        "Sat Feb 14 2026 09:12:00 GMT+0100 (Central European Standard Time)",
        "20260214T091200",
        1771056720,
        "1771056720000",
        46067.383333333,
    ],
)
def test_spellings_of_one_time(spelling):
    (found,) = entries("a.jsonl", json.dumps({"text": "hi", "time": spelling}))
    assert found.time == datetime(2026, 2, 14, 9, 12, tzinfo=ZONE)


@pytest.mark.parametrize(
    "spelling", ["01/02/2026", "14 Feb", "yesterday", "2026-02-30", "14 Feb 2026 09:12 IST", 17, [1]]
)
def test_an_unclear_time_is_named_with_its_line_and_never_guessed(spelling):
    found, (problem,) = outcome("a.jsonl", '{"text": "ok"}\n' + json.dumps({"text": "hi", "time": spelling}))
    assert [one.text for one in found] == ["ok"]
    assert problem.startswith("line 2: ") and str(spelling) in problem and "write it like" in problem


@pytest.mark.parametrize(("other", "month"), [("25/02/2026", 2), ("02/25/2026", 1)])
def test_another_date_in_the_file_settles_the_order(other, month):
    assert entries("a.csv", f"author,date,text\nAnn,01/02/2026,a\nBo,{other},b\n")[0].time.month == month


@pytest.mark.parametrize(
    "text",
    [
        "Name;Seats;Note\nAcme;12;soon, please\nZeta;3;\n",
        "sep=|\nName|Seats|Note\nAcme|12|soon, please\nZeta|3|\n",
        "Name\tSeats\tNote\nAcme\t12\tsoon, please\n\t\t\n\nZeta\t3\n",
        'Customers,,\nExported,2026-01-01,\n,,\nName,Seats,Note\nAcme,12,"soon, please"\nZeta,3,\n',
        '"Name", "Seats", "Note",\n"Acme", "12", "soon, please",\n"Name", "Seats", "Note",\n"Zeta", "3", "",\n',
    ],
)
def test_separators_titles_and_blank_rows(text):
    rows = [(one.place, one.text) for one in entries("a.csv", text)]
    assert rows == [("row 1", "Name: Acme\nSeats: 12\nNote: soon, please"), ("row 2", "Name: Zeta\nSeats: 3")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", '{"ID": 7, "Author": " Ann ", "Time": "2026-02-14T09:12", "TEXT": "hi"}'),
        (
            "a.jsonl",
            '# exported\n\n{"id": "7", "sender": {"name": "Ann"}, "created_at": "2026-02-14T09:12", "content": "hi"},',
        ),
        ("a.jsonl", '[\n {\n  "id": "7", "author": "Ann",\n  "time": "2026-02-14T09:12", "text": "hi"\n }\n]'),
        ("a.json", '{"messages": [{"id": "7", "author": "Ann", "time": "2026-02-14T09:12", "text": "hi"}]}'),
        ("a.csv", "Chat log\nID;FROM;Date;Time;Message\n7;Ann;14.02.2026;09:12;hi"),
    ],
)
def test_names_and_layouts_of_a_message(name, text):
    (found,) = entries(name, text)
    assert (found.source_id, found.author, found.text) == ("7", "Ann", "hi")
    assert found.time == datetime(2026, 2, 14, 9, 12, tzinfo=ZONE)
