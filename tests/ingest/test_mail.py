import mailbox
from email import message_from_bytes, policy

import pytest

from loomtui.domain.records import Voice
from loomtui.ingest import limits
from loomtui.ingest.walk import walk
from tests.support.samples import calendar, entries, event, mail, mbox, on_disk, outcome, pdf


def with_files(**files):
    message = message_from_bytes(mail(), policy=policy.default)
    for name, content in files.items():
        message.add_attachment(content, "application", "octet-stream", filename=name.replace("_", "."))
    return message.as_bytes()


@pytest.mark.parametrize(
    "older",
    [
        "On Mon, 2 Mar 2026 at 08:00, Sam <sam@example.com>\nwrote:\n\n> Can we cancel?\n> > Earlier",
        "Am 02.03.2026 um 08:00 schrieb Sam:\n> Can we cancel?",
        "-----Original Message-----\nFrom: Sam\n\nCan we cancel?",
        "________________\nFrom: Sam <sam@example.com>\nSent: Monday\nTo: Ann\nSubject: Plan\n\nCan we cancel?",
    ],
)
def test_quoted_mail_is_kept_but_is_not_the_authors_text(older):
    (found,) = entries("a.eml", mail(f"No, we go ahead.\n\n{older}"))
    assert found.text == "No, we go ahead."
    assert "Can we cancel?" in found.mail.quoted


def test_an_itinerary_is_not_a_quoted_mail():
    text = "Your train:\nFrom: Berlin\nTo: Paris\nDate: 3 May"
    assert entries("a.eml", mail(text))[0].text == text


def test_html_only_mail_with_answers_between_quotations():
    html = (
        "<div>On Monday, Sam wrote:</div><blockquote>Price?</blockquote><p>Ten.</p><blockquote>When?</blockquote>May."
    )
    assert entries("a.eml", mail(html, Content_Type="text/html"))[0].text == "Ten.\n\nMay."


@pytest.mark.parametrize(
    "start", ["---------- Forwarded message ---------\nFrom: Bo", "> Begin forwarded message:\n> From: Bo"]
)
def test_a_forwarded_mail_is_searchable_as_its_own_authors_word(start):
    body = f"See below.\n\n{start}\n\nWe will not renew."
    own, forwarded = entries("a.eml", mail(body, Subject="Fwd: Renewal"))
    assert (own.text, forwarded.author, forwarded.mail) == ("See below.", "Bo", None)
    assert "We will not renew." in forwarded.text


@pytest.mark.parametrize(
    ("sender", "author", "address"),
    [
        ("=?utf-8?q?Lee=2C_Zo=C3?= =?utf-8?q?=AB?= <Z@Example.com>", "Lee, Zoë", "z@example.com"),
        ("=?x-unknown?b?Wm/Dqw?= <z@example.com>", "Zoë", "z@example.com"),
        ("z at example.com (Zoë)", "Zoë", "z@example.com"),
        ('"sam@example.com" <eve@example.com>', "sam@example.com", "eve@example.com"),
    ],
)
def test_senders(sender, author, address):
    (found,) = entries("a.eml", mail(From=sender))
    assert (found.author, found.mail.sender) == (author, address)


def test_an_impossible_date_gives_way_to_the_time_of_receipt():
    (found,) = entries("a.eml", mail(Date="Mon, 30 Jun 3609 15:33:50 +0600", Received="by x; 2 Mar 2026 07:00 -0000"))
    assert found.time.isoformat() == "2026-03-02T07:00:00+00:00"


def test_attachments_are_read_and_are_never_the_users_word():
    invitation = calendar(event("SUMMARY:Review", "DTSTART:20260305T140000Z")).encode()
    chat = b'[{"uuid": "c", "chat_messages": [{"sender": "human", "text": "I resign."}]}]'
    files = {"offer_pdf": pdf("Ten euros"), "scan_pdf": pdf(""), "a_ics": invitation, "chat_json": chat, "x_png": b"\0"}
    own, offer, invited, said = entries("a.eml", with_files(**files))
    assert own.mail.attachments == ("offer.pdf", "scan.pdf", "a.ics", "chat.json", "x.png")
    assert (offer.title, offer.place, offer.thread, offer.author) == ("offer.pdf", "page 1", own.thread, "Ann Lee")
    assert (invited.event.uid, said.voice, said.kind) == ("e1", Voice.OUTSIDE, "forwarded")


def test_a_mailbox_threads_replies_and_survives_bad_messages(monkeypatch):
    monkeypatch.setattr(limits, "MESSAGE", 1000)
    box = mbox(
        mail("Quote:\n\nFrom Russia with love\nYear: 1963\n>From here"),
        mail("x" * 2000, "big"),
        b"X-Only: this\n\n",
        mail("Second", "m2", In_Reply_To="<m1@example.com>"),
        mail("Third", "m3", In_Reply_To="<m2@example.com>", Date=None),
    )
    found, problems = outcome("a.mbox", box)
    assert found[0].text == "Quote:\n\nFrom Russia with love\nYear: 1963\nFrom here"
    assert [one.thread for one in found] == ["<m1@example.com>"] * 3
    assert found[2].time.hour == 8
    assert [problem[:9] for problem in problems] == ["message 2", "message 3"]


def test_only_the_place_where_a_mail_lies_makes_it_the_users(tmp_path):
    box = mailbox.Maildir(tmp_path / "mail")
    box.add(mail(From="sam@example.com"))
    box.add_folder("Sent").add(mail("Mine", "m2"))
    (tmp_path / "mail" / "cur" / "1700000000.1.host:2,T").write_bytes(mail("Deleted", "m3"))
    assert [one.voice for path in walk([tmp_path]) for one in on_disk(path)[0]] == [Voice.OUTSIDE, Voice.USER]

    labelled = b"X-GM-THRID: 1\nX-Gmail-Labels: Opened,Sent\n" + mail()
    takeout = entries("All.mbox", mbox(labelled, b"Received: by x\n" + labelled))
    assert [one.mail.sent for one in takeout + entries("Sent", mbox(mail()))] == [True, False, True]
