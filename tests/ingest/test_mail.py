import mailbox
from email import message_from_bytes, policy

import pytest

from loomtui.domain.records import Voice
from loomtui.ingest import limits
from loomtui.ingest.walk import walk
from tests.support.samples import calendar, entries, event, mail, mbox, on_disk, outcome, pdf, skipped


def with_files(**files):
    message = message_from_bytes(mail(Content_Type="text/plain"), policy=policy.default)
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
    found, *_ = entries("a.eml", mail(f"No, we go ahead.\n\n{older}"))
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
    mark = "> " * start.startswith(">")
    body = f"See below.\n\n{start}\n{mark}\n{mark}We will not renew."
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


def takeout(labels):
    return mbox(f"X-GM-THRID: 1\nX-Gmail-Labels: {labels}\n".encode() + mail())


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("All.mbox", takeout("Spam,Unread"), "is spam"),
        ("All.mbox", takeout("Sent,\n Papierkorb"), "was deleted"),
        ("All.mbox", takeout("=?UTF-8?Q?Entw=C3=BCrfe,Ge=C3=B6ffnet?="), "is an unsent draft"),
        ("Junk E-mail.mbox", mbox(mail()), "is spam"),
        ("Deleted Items/a.eml", mail(), "was deleted"),
        ("mail/.INBOX.Entw&APw-rfe/cur/1700000000.1.host:2,S", mail(), "is an unsent draft"),
    ],
)
def test_spam_trash_and_drafts_are_named_and_left_out(name, content, reason):
    assert (entries(name, content), skipped(name, content)) == ([], [(name, reason)])


def test_sent_mail_by_any_usual_name_and_no_other():
    places = [("All.mbox", takeout("Gesendet,Geöffnet")), ("Éléments envoyés.mbox/mbox", mbox(mail()))]
    places += [("Posta inviata/a.eml", mail()), ("All.mbox", takeout("Invoices/Sent,Contracts/Drafts"))]
    assert [entries(*place)[0].mail.sent for place in places] == [True, True, True, False]


def test_apple_mail():
    def emlx(flags):
        properties = f'<?xml version="1.0"?><plist><dict><key>flags</key><integer>{flags}</integer></dict></plist>'
        return b"%-10d\n" % len(mail()) + mail() + properties.encode()

    (found,) = entries("Sent Messages.mbox/1A/Data/Messages/7.emlx", emlx(1))
    assert (found.text, found.mail.sent) == ("Can you send the contract?", True)
    assert skipped("7.partial.emlx", emlx(3)) == [("7.partial.emlx", "was deleted")]


@pytest.mark.parametrize(
    ("plain", "kept"),
    [
        ("", "Your flight leaves"),
        ("Your mail program cannot show HTML. " * 9, "Your flight leaves"),
        ("*Your flight* leaves at 07:05. Code PLUM42.", "*Your flight*"),
    ],
)
def test_a_plain_part_that_is_a_stub_gives_way(plain, kept):
    message = message_from_bytes(mail(plain, Content_Type="text/plain"), policy=policy.default)
    message.add_alternative("<p>Your flight leaves at 07:05. Code PLUM42.</p>", subtype="html")
    assert entries("a.eml", message.as_bytes())[0].text.startswith(kept)


def test_only_a_calendar_that_asks_for_an_answer_makes_a_mail_an_invitation():
    files = [calendar(f"METHOD:{method}", event("DTSTART:20260305T140000Z")) for method in ("REQUEST", "PUBLISH")]
    assert [entries("a.eml", with_files(a_ics=file.encode()))[0].mail.invitation for file in files] == [True, False]


def test_an_invitations_body_is_searchable_but_is_not_its_senders_question():
    def inviting(guest):
        invitation = calendar("METHOD:REQUEST", event("DTSTART:20260305T140000Z", f"ATTENDEE:mailto:{guest}"))
        return [
            (one.kind, one.text) for one in entries("a.eml", with_files(a_ics=invitation.encode())) if not one.event
        ]

    (_, own), (kind, body) = inviting("sam@example.com")
    assert (own, kind) == ("(a calendar invitation)", "quoted")
    assert inviting("ann@example.com") == [("mail", body)]
