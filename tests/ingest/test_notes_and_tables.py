import io
from datetime import datetime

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
