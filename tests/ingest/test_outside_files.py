"""Other people's real files. What is expected here was read off the files by a model."""

import pytest

from loomtui.ingest.walk import walk
from tests.support.programs import shared_data
from tests.support.samples import on_disk


@pytest.fixture(scope="module")
def everything():
    root = shared_data("files")
    return root, {path.name: on_disk(path) for path in walk([root])}


def test_every_file_is_read_or_refused_for_a_true_reason(everything):
    root, read = everything
    assert set(read) == {path.name for path in root.rglob("*") if path.is_file()}
    assert {name: problems[0].partition(";")[0] for name, (_, problems) in read.items() if problems} == {
        "empty.docx": "has no text",
        "calendar_with_unicode.ics": "has no events",
        "grayscale-image.pdf": "has no text",
        "libreoffice-writer-password.pdf": "needs a password",
    }
    assert [name for name, found in read.items() if found == ([], [])] == ["2021-08-08-a-post.md"]  # zero bytes
    assert not any("\ufffd" in f"{one.text}{one.author}{one.title}" for found, _ in read.values() for one in found)


@pytest.mark.parametrize(
    ("name", "records", "author", "time"),
    [
        ("fake-email-utf-16.eml", 1, "Matthew Robinson", "2022-12-16T17:04:16-05:00"),
        ("raw_email_bad_time.eml", 1, "Атиковa", "2008-06-30T02:34:00-07:00"),
        ("mbox_iso8859_encoding.mbox", 1, "Lucía Charlie", "2016-11-07T19:44:27+01:00"),
        ("unmunged.mbox", 2, "Jeffrey Stedfast", None),
        ("each_week_but_one_deleted.ics", 7, None, "2019-03-04T00:30:00+01:00"),
        ("issue_237_fail_to_parse_timezone_with_non_ascii_tzid.ics", 1, None, "2017-05-11T18:30:00+02:00"),
        ("testarchive.zip", 147, "Hamza Faran", "2016-01-15T05:55:52+00:00"),
        ("002_with_images.json", 4, "user", "2025-06-12T00:23:18+00:00"),
        ("webvtt_example_02.vtt", 5, "Esme", None),
    ],
)
def test_authors_and_times(everything, name, records, author, time):
    found, _ = everything[1][name]
    assert (len(found), found[0].author) == (records, author)
    assert (found[0].time and found[0].time.isoformat(timespec="seconds")) == time
