"""Folder walks, stated limits, and input that means harm."""

import json
import os
import random

import pytest

from loomtui.ingest import limits
from loomtui.ingest.problems import Problem
from loomtui.ingest.walk import walk
from tests.support.samples import calendar, docx, entries, event, mail, mbox, on_disk, outcome, pdf, zipped


def test_a_walk_skips_hidden_ignored_and_binary_files_and_survives_loops(tmp_path):
    root = tmp_path / "vault"
    names = [
        "a.md",
        "B.MD",
        ".obsidian/x.md",
        "~$lock.docx",
        "p.png",
        "data.json",
        "build/x.md",
        "sub/no.txt",
        "sub/yes.txt",
    ]
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("{}")
    (root / "Inbox").write_bytes(mbox(mail()))
    (root / ".gitignore").write_text("build/\n*.txt\n\\\n")
    (root / "sub" / ".loomignore").write_text("!yes.txt")
    (root / "sub" / "loop").symlink_to(root)
    (root / "self.md").symlink_to("self.md")
    os.mkfifo(root / "pipe.md")

    assert [str(path.relative_to(root)) for path in walk([root, root / "a.md"])] == [
        "B.MD",
        "Inbox",
        "a.md",
        "sub/yes.txt",
    ]
    assert list(walk([root / "p.png", root / "absent"])) == [
        root / "p.png",
        Problem(f"{root}/absent", "does not exist"),
    ]
    assert on_disk(root / "pipe.md") == ([], ["is not a regular file"])


def test_an_archive_keeps_its_members_apart_and_names_a_bad_one():
    found, problems = outcome(
        "a.zip", zipped({"a.md": "One", "../../b.md": "Two", "c.pdf": "x", "__MACOSX/._a.md": "x"})
    )
    assert [(one.source_id, one.text) for one in found] == [("a.md/#1", "One"), ("b.md/#1", "Two")]
    assert problems == ["is not a PDF file"]


def test_expansion_and_nesting_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION", 10_000)
    bomb = zipped({"a.txt": "a" * 1_000_000})
    for name, content in (("a.zip", bomb), ("b.zip", zipped({"a.zip": bomb})), ("a.docx", docx(" " * 1_000_000))):
        assert "unpacks to more than 200 times" in outcome(name, content)[1][0]

    nested = zipped({"a.txt": "Deep"})
    for _ in range(limits.NESTING - 1):
        nested = zipped({"a.zip": nested})
    assert entries("a.zip", nested)[0].text == "Deep"
    assert "nested more than 3 deep" in outcome("a.zip", zipped({"a.zip": nested}))[1][0]


def test_a_file_past_its_limit_is_refused_unread(tmp_path):
    with (tmp_path / "a.md").open("wb") as file:
        file.truncate(limits.TEXT + 1)
    assert on_disk(tmp_path / "a.md") == ([], ["is larger than the limit of 32 MB"])


def test_a_line_past_the_limit_costs_only_itself(monkeypatch):
    monkeypatch.setattr(limits, "LINE", 100)
    found, (problem,) = outcome("a.jsonl", json.dumps({"text": "x" * 500}) + '\n{"text": "ok"}')
    assert found[0].text == "ok" and problem.startswith("line 1: is larger")


def test_a_flood_of_problems_is_counted():
    assert outcome("a.jsonl", "x\n" * 150)[1][limits.PROBLEMS :] == ["has 50 more parts that could not be read"]


def test_deep_nesting_in_a_page_or_a_mail_is_refused():
    assert outcome("a.html", "<b></i>" * 50_000)[1] == ["has HTML nested more than 1,000 deep"]
    parts = "".join(f"--b{n}\nContent-Type: multipart/mixed; boundary=b{n + 1}\n\n" for n in range(800))
    deep = mail(parts, Content_Type="multipart/mixed; boundary=b0")
    assert outcome("a.eml", deep)[1] == ["has parts nested more than 30 deep"]


def test_yaml_aliases_cannot_multiply():
    levels = "".join(f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * 9)}]\n" for n in range(1, 12))
    assert all("front_matter" not in one.meta for one in entries("a.md", f"---\nk0: &k0 x\n{levels}---\n"))


SEEDS = {
    "a.md": b"---\na: [1, {b: 2}]\ndate: 2026-01-01\n---\n# H\n\n- [ ] t [[l]]\n\n```\nx\n```\n> q\n\na|b\n-|-\n",
    "a.html": b"<title>t</title><h1>H</h1><blockquote><pre>a</pre></blockquote><table><tr><td><a href=http://x>y</a>",
    "a.csv": b'author;time;text\nAnn;01/02/2026;"a\nb"\nBo;25/02/2026;c\n',
    "a.jsonl": b'{"id": 1, "author": "A", "time": "2026-01-01T00:00", "text": "a"}\n' * 2,
    "a.json": b'{"mapping": {"a": {"message": {"id": "a", "author": {"role": "user"}, "content": {"parts": ["x"]}}}}}',
    "a.vtt": b"WEBVTT\n\n00:01.000 --> 00:02.000\n<v A>x\n\n2\n00:00:03,000 --> 00:00:04,000\nB: y\n",
    "a.mbox": mbox(mail("a\n> b", Subject="=?utf-8?b?w6k=?=", Content_Type="text/plain; charset=utf-8"), mail()),
    "a.ics": calendar(event("DTSTART;TZID=Europe/Berlin:20260302T090000", "RRULE:FREQ=MONTHLY;COUNT=3")).encode(),
    "a.pdf": pdf("text"),
    "a.docx": docx("<w:p><w:r><w:t>x</w:t></w:r></w:p>"),
    "a.zip": zipped({"a.md": "# x", "b.eml": mail()}),
}
# Damage to a text format is for our own code to name; elsewhere the parser is a library's.
BY_LIBRARY = (".ics", ".pdf", ".docx", ".zip")
SPLINTERS = [b"\0", b"\xff\xfe", b"\n", b"\r", b'"', b"{", b"[", b"<", b"=?", b"9" * 30, b"\\ud800", b"-", b"\xe2\x80"]


@pytest.mark.parametrize("name", SEEDS)
def test_damaged_files_give_entries_or_reasons(name, capfd):
    chance = random.Random(name)
    for _ in range(int(os.environ.get("LOOMTUI_FUZZ", 100))):
        data = bytearray(SEEDS[name])
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(data) + 1)
            data[at : at + chance.choice([0, 0, 1, 8])] = chance.choice([*SPLINTERS, b"", data[at - 20 : at]])
        found, problems = outcome(name, bytes(data))
        assert all(one.text.strip() and (one.time is None or one.time.tzinfo) for one in found), data
        assert name.endswith(BY_LIBRARY) or not any("is damaged" in problem for problem in problems), (data, problems)
    assert capfd.readouterr() == ("", "")
