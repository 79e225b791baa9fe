import io
from datetime import datetime
from zipfile import ZipFile

import pytest

from tests.support.samples import entries, outcome, skipped, zipped


def tasks(name, text):
    return [(task["text"], task["done"]) for one in entries(name, text) for task in one.meta.get("tasks", ())]


def test_tasks_of_obsidian_logseq_and_org_mode():
    obsidian = "- [/] Renew\n- [-] Paint\n- [i] A remark\n\n> [!todo] Calls\n> - [ ] Ring"
    assert tasks("a.md", obsidian) == [("Renew", False), ("Paint", True), ("Ring", False)]
    expected = [("Renew (due 2026-03-12)", False), ("Paint", True)]
    assert tasks("a.md", "- LATER [#A] Renew\n  DEADLINE: <2026-03-12 Thu>\n\t- DONE Paint") == expected
    assert tasks("a.org", "* Hall\n** TODO Renew :home:\nDEADLINE: <2026-03-12 Thu>\n** DONE Paint") == expected


@pytest.mark.parametrize(
    ("name", "opener", "closer"),
    [
        ("a.md", "<!--", "-->"),
        ("a.md", "%%", "%%"),
        ("a.md", "```", "```"),
        ("a.org", "#+BEGIN_COMMENT", "#+END_COMMENT"),
        ("a.org", "* COMMENT Old", "* New"),
    ],
)
def test_no_task_comes_from_a_comment_however_long(name, opener, closer):
    text = f"`<!--` opens one.\n\n{opener}\n" + "- [ ] Hidden\n\n" * 300 + f"{closer}\n- [ ] Shown"
    assert tasks(name, text) == [("Shown", False)]


@pytest.mark.parametrize(
    ("name", "top"),
    [
        ("a.md", "---\ntitle: Hall: first visit\ndate: 2026-02-19\ntags:\n\t- hall\n---"),
        ("a.md", "---\nDate created: [[2026-02-19]]\n---"),
        ("a.md", "---\ndate: 19. Februar 2026\n---"),
        ("a.md", "title:: Hall\ndate:: [[Feb 19th, 2026]]"),
        ("a.md", "# Hall\n\n**Date:** 19 February 2026"),
        ("a.org", "#+TITLE: Hall\n#+DATE: <2026-02-19 Thu>"),
        *((name, "") for name in ("2026_02_19.md", "202602191430 Hall.md", "Hall 19.02.2026.txt", "a/2026/02/19.md")),
        *((name, "") for name in ("Feb 19th, 2026.md", "Hall 19 February 2026.org", "2026.02.19.txt")),
    ],
)
def test_a_notes_date(name, top):
    assert {f"{one.time:%Y-%m-%d}" for one in entries(name, f"{top}\n\nThe deposit is due.")} == {"2026-02-19"}


def test_an_unclear_date_is_named_and_a_number_is_none():
    assert "'03/04/2026', is unclear" in skipped("a.md", "---\ndate: 03/04/2026\n---\nDue.")[0][1]
    assert [entries(name, "Due.")[0].time for name in ("invoice 20261345.md", "v1.2.10.md")] == [None, None]


def test_a_table_of_messages_keeps_its_other_columns():
    (found,) = entries("a.csv", "id,user,from,message,status,refund\n1,u7,Nora,It broke,escalated,49.90")
    assert (found.author, found.text) == ("Nora", "It broke\nuser: u7\nstatus: escalated\nrefund: 49.90")


def saved(document):
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def test_a_workbook():
    from openpyxl import Workbook

    book = Workbook()
    for row in (["Deposits"], [], ["Name", "Due", "Sum"], ["Acme", datetime.fromisoformat("2026-03-12"), 0.1 + 0.2]):
        book.active.append(row)
    book.create_sheet("Notes")["C900"] = "Cash only"
    assert [(one.place, one.text) for one in entries("a.xlsx", saved(book))] == [
        ("Sheet › row 1", "Name: Acme\nDue: 2026-03-12\nSum: 0.3"),
        ("Notes › row 1", "Cash only"),
    ]


def test_a_deck():
    from pptx import Presentation

    deck = Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Pilot"
    slide.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "Opens in April"
    table = slide.shapes.add_table(1, 2, 0, 0, 9, 9).table
    table.cell(0, 0).text, table.cell(0, 1).text = "Shops", "40"
    slide.notes_slide.notes_text_frame.text = "Mention Tromsø"
    (found,) = entries("a.pptx", saved(deck))
    assert (found.place, found.text) == ("slide 1", "Pilot\nOpens in April\nShops | 40\n\nMention Tromsø")


def test_an_open_document():
    body = """<tracked-changes><p>Deleted</p></tracked-changes><h outline-level="1">Plan</h>
        <p>Pay<s/><span>3*4</span><annotation><p>Check</p></annotation>.</p><list><list-item><p>Ring</p></list-item></list>
        <table><table-row><table-cell><p>Shops</p></table-cell><table-cell><p>40</p></table-cell></table-row></table>"""
    (found,) = entries("a.odt", zipped({"content.xml": f'<document xmlns="urn:text">{body}</document>'}))
    assert found.text.split("\n\n") == ["# Plan", "Pay 3*4.", "[comment] Check", "- Ring", "Shops | 40"]


def test_contacts_of_old_and_new_phones():
    old = "VERSION:2.1\nN;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:Brandt;Zo=\n=C3=AB\nTEL;CELL:555 0101\n"
    old += "PHOTO;ENCODING=BASE64;JPEG:AAA\n AAA\n"
    new = "VERSION:3.0\nFN:Nora Lind\nORG:Fjord;Events\nitem1.EMAIL;TYPE=work:nora@example.com\nNOTE:Met in\n  Oslo"
    cards = "".join(f"BEGIN:VCARD\n{card}\nEND:VCARD\n" for card in (old, "not a line", new))
    found, problems = outcome("a.vcf", cards)
    assert problems == ["contact 2 is damaged"]
    assert [one.text for one in found] == [
        "Zoë Brandt\nPhone: 555 0101",
        "Nora Lind\nOrganisation: Fjord, Events\nEmail: nora@example.com\nNote: Met in Oslo",
    ]


@pytest.mark.parametrize(
    ("name", "source"),
    [("a.rtf", r"{\rtf1 Hi}"), ("a.txt", r"{\rtf1 Hi}"), ("a.enex", "<en-export/>"), ("a.kml", "<?xml ?><kml/>")],
)
def test_a_format_with_no_reader_is_never_stored_as_source(name, source):
    found, (problem,) = outcome(name, source)
    assert not found and problem.startswith("is in a format that is not read")


def test_an_archive_names_what_it_leaves_out():
    archive = zipped({"a.md": "Hi", "b.pages": "x"})
    assert skipped("a.zip", archive) == [("a.zip/b.pages", "is in a format that is not read (.pages)")]


@pytest.mark.parametrize(
    ("table", "time"),
    [
        ("Buchungstag;Wertstellung;Betrag\n15.03.2026;16.03.2026;4,50", "2026-03-15 00:00"),
        ("Who,Transaction Date,Time\nBo,03/15/2026,10:30", "2026-03-15 10:30"),
        ("Qui;Date opération\nBo;15 mars 2026", "2026-03-15 00:00"),
        ("Booking date,Sum\n20260315,4", "2026-03-15 00:00"),
        ("Shipped,Date\n2026-03-20,2026-03-15", "2026-03-15 00:00"),
        ("2026-03-15,Bread,4.50\n2026-03-16,Milk,1.20", "2026-03-15 00:00"),
        ("Posted,From,Text\n2026-03-15 09:00,Bo,Hello", "2026-03-15 09:00"),
        ("Sum,Order,Version,Sort code,Birthday\n45000,20260315,1.2.10,20-12-34,1980-03-15", None),
    ],
)
def test_a_date_column_is_found_by_its_values(table, time):
    found = entries("a.csv", table)[0]
    assert (found.time and f"{found.time:%Y-%m-%d %H:%M}") == time


def test_rows_with_unclear_dates_are_counted():
    ((_, reason),) = skipped("a.csv", "Booked,Sum\n01/02/2026,4\n02/03/2026,5")
    assert reason.startswith("the date of 2 rows, such as '01/02/2026', is unclear")


@pytest.mark.parametrize(
    ("value", "style", "shown"),
    [
        (1067, "00000", "01067"),
        (123456, "00000", "123456"),
        (12345678, r"00000\-0000", "01234-5678"),
        (1234, r"[<=99999]00000;00000\-0000", "01234"),
        (7, '"A-"000', "A-007"),
        (1200, "#,##0.00", "1200"),
        (10.5, "000", "10.5"),
    ],
)
def test_a_code_keeps_its_zeros(value, style, shown):
    from openpyxl import Workbook

    book = Workbook()
    book.active.cell(1, 1, value).number_format = style
    assert entries("a.xlsx", saved(book))[0].text == shown


def test_comments_on_cells_are_their_authors():
    from openpyxl import Workbook
    from openpyxl.comments import Comment

    book = Workbook()
    book.active.cell(1, 2, "Hotel Adler").comment = Comment("Pays late", "Nora")
    comment = entries("a.xlsx", saved(book))[-1]
    assert (comment.author, comment.text) == ("Nora", "Comment on B1 (Hotel Adler): Pays late")

    archive = ZipFile(io.BytesIO(saved(book)))
    parts = {name: archive.read(name).decode() for name in archive.namelist()}
    for links, kind in (("worksheets/_rels/sheet1", "threadedComment"), ("_rels/workbook", "person")):
        link = f'<Relationship Id="{kind}" Type="x/{kind}" Target="/xl/{kind}.xml"/></Relationships>'
        parts[f"xl/{links}.xml.rels"] = parts[f"xl/{links}.xml.rels"].replace("</Relationships>", link)
    parts["xl/person.xml"] = '<all><person id="p" displayName="Bo"/></all>'
    parts["xl/threadedComment.xml"] = (
        '<all><threadedComment ref="B1" personId="p" dT="2026-03-01T09:00:00.00">'
        "<text>Paid</text></threadedComment></all>"
    )
    _, comment = entries("a.xlsx", zipped(parts))
    assert (comment.author, comment.time.day, comment.text) == ("Bo", 1, "Comment on B1 (Hotel Adler): Paid")


def test_an_org_files_own_keywords():
    text = "#+TODO: TODO HOLD(h@/!) | DONE KILL\n#+SEQ_TODO: ASK TOLD\n* HOLD A\n* KILL B\n* ASK C\n* TOLD D\n* VAT E"
    assert tasks("a.org", text) == [("A", False), ("B", True), ("C", False), ("D", True)]


def test_no_task_comes_from_an_archived_heading():
    text = "* Old :ARCHIVE:home:\n** TODO A\n** More\n- [ ] B\n* TODO C :ARCHIVE:\n* TODO D"
    assert tasks("a.org", text) == [("D", False)]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, ["Forms", "Templates"]),
        ({"app.json": "{}"}, ["Forms"]),
        ({"app.json": "{}", "templates.json": '{"folder": "Forms"}'}, ["Templates"]),
    ],
)
def test_no_task_comes_from_a_vaults_templates(settings, expected):
    files = {f"v/{name}/a.md": f"- [ ] {name}" for name in ("Forms", "Templates")}
    vault = zipped(files | {f"v/.obsidian/{name}": text for name, text in settings.items()})
    assert [text for text, _ in tasks("a.zip", vault)] == expected
    assert len(entries("a.zip", vault)) == 2


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("Water ⏳ 2026-03-11", "Water (due 2026-03-11)"),
        ("Water ⏳ 2026-03-11 📅 2026-03-12", "Water ⏳ 2026-03-11 📅 2026-03-12"),
        ("Fix the shelf ^abc123", "Fix the shelf"),
        ("Read [[https://x.example][glaze book]]", "Read glaze book"),
        ("Ask [[Nora Lind|Nora]] and [[Bo]] about **the** [plan](https://x.example)", "Ask Nora and Bo about the plan"),
        ("Check `[[a]]` and 2^10", "Check `[[a]]` and 2^10"),
    ],
)
def test_a_tasks_title(written, title):
    assert tasks("a.md", f"- [ ] {written}") == [(title, False)]
