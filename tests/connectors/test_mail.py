import mailbox
from datetime import timedelta

import pytest

from loomtui.connectors.drafts import DraftFolder
from loomtui.connectors.mail.compose import compose
from loomtui.connectors.mail.options import Server
from loomtui.domain.actions import Action, Outcome
from loomtui.domain.errors import LoomError
from loomtui.domain.records import Voice
from loomtui.ingest import limits
from tests.support.mail_servers import PASSWORD, SmtpServer
from tests.support.samples import NOW, mail


def reply(kind="mail.send", **changes):
    payload = {"to": ["ann@example.com"], "subject": "Re: Contract", "body": "Grüße!\n.\nFrom here on, yes."}
    thread = {"in_reply_to": "<m2@example.com>", "references": ["<m1@example.com>"]}
    return Action(kind, "ann@example.com", payload | thread | changes, "work")


async def test_reads_inbox_and_sent_mail_and_marks_nothing_read(dovecot, work, sync, stored):
    dovecot.deliver(work, mail(), mail("I decided to resign.", "forged", From="sam@example.com"))
    dovecot.deliver(work, mail("Here it is.", "m2", From="sam@example.com"), folder="Sent Items")

    assert (await sync()).added == 3
    assert [(one.text, one.voice, one.source) for one in await stored()] == [
        ("Here it is.", Voice.USER, "mail:work"),
        ("Can you send the contract?", Voice.OUTSIDE, "mail:work"),
        ("I decided to resign.", Voice.OUTSIDE, "mail:work"),
    ]
    with dovecot.session(work) as imap:
        imap.select(readonly=True)
        assert imap.search(None, "UNSEEN")[1] == [b"1 2"]

    dovecot.deliver(work, mail("And the invoice?", "m3"))
    assert [(await sync()).added, (await sync()).added] == [1, 0]


async def test_a_card_closes_when_its_mail_is_deleted_on_the_server(loom, dovecot, work, sync):
    dovecot.deliver(work, mail(), mail("Could you sign the lease?", "m2", Subject="Lease"))
    await sync()
    assert len((await loom.loop.tick()).cards) == 2
    with dovecot.session(work) as imap:
        imap.select()
        imap.store("1", "+FLAGS", r"\Deleted")
    await sync()
    assert [card.title for card in await loom.cards.list()] == ["Lease"]


async def test_a_renumbered_folder_is_read_again_without_doubles(loom, dovecot, account, sync, stored):
    user = account["user"]
    with dovecot.session(user) as imap:
        imap.create("Projects")
    dovecot.deliver(user, mail("one", "1"), mail("two", "2"), mail("three", "3"), folder="Projects")
    await loom.connectors.add("work", account | {"folders": ["Projects"]}, PASSWORD)
    await sync()
    with dovecot.session(user) as imap:
        imap.delete("Projects")
        imap.create("Projects")
    dovecot.deliver(user, mail("new, with UID 1", "4"), mail("two", "2"), folder="Projects")

    assert (await sync()).added == 1
    assert [one.text for one in await stored()] == ["one", "two", "three", "new, with UID 1"]


async def test_a_huge_or_broken_mail_does_not_hold_up_the_rest(dovecot, work, sync, stored, monkeypatch):
    monkeypatch.setattr(limits, "MESSAGE", 2000)
    monkeypatch.setattr("loomtui.connectors.mail.imap._BATCH_BYTES", 1000)
    dovecot.deliver(work, mail("x " * 2000, "big", Subject="Huge"), b"X-Nothing: here\n\n", mail())

    result = await sync()
    assert [problem.path for problem in result.skipped] == ["INBOX, UID 1", "INBOX, UID 2"]
    assert [one.text for one in await stored()] == ["Huge", "Can you send the contract?"]


async def test_sends_one_threaded_reply_however_often_it_is_tried(loom, dovecot, smtp, work):
    actor = loom.connectors.actor("work")
    assert (await actor.verify(reply(), "key")).outcome is Outcome.UNVERIFIED
    sent = await actor.act(reply(cc=["Bo <bo@example.com>"]), "key")
    await actor.act(reply(), "key")

    (got,) = smtp.mails
    assert smtp.received[0].rcpt_tos == ["ann@example.com", "bo@example.com"]
    assert (got["From"], got["In-Reply-To"]) == ("Sam <sam@example.com>", "<m2@example.com>")
    assert got["References"].split() == ["<m1@example.com>", "<m2@example.com>"]
    assert got.get_content().splitlines() == ["Grüße!", ".", "From here on, yes."]
    assert "250 Queued as 1" in sent.detail
    checked = await actor.verify(reply(), "key")
    assert (checked.outcome, checked.reference) == (Outcome.VERIFIED, got["Message-ID"])
    assert len(dovecot.mails(work, "Sent Items")) == 1


async def test_a_draft_is_saved_on_the_server_and_not_sent(loom, dovecot, smtp, work):
    actor, draft = loom.connectors.actor("work"), reply("mail.draft")
    assert (await actor.verify(draft, "key")).outcome is Outcome.FAILED
    await actor.act(draft, "key")
    await actor.act(draft, "key")

    assert (await actor.verify(draft, "key")).outcome is Outcome.VERIFIED
    assert [one["Subject"] for one in dovecot.mails(work, "Drafts")] == ["Re: Contract"]
    assert smtp.received == []


async def test_a_refusal_means_that_nobody_got_it(loom, dovecot, smtp, work):
    actor = loom.connectors.actor("work")
    with pytest.raises(LoomError, match=r"refused the address nobody@example\.com: 550"):
        await actor.act(reply(cc=["nobody@example.com"]), "key")
    smtp.fault = "refuse"
    with pytest.raises(LoomError, match=r"554 Looks like spam\. Nothing was sent"):
        await actor.act(reply(), "key")
    assert smtp.received == dovecot.mails(work, "Sent Items") == []


async def test_a_hang_up_after_the_mail_is_neither_success_nor_failure(loom, smtp, work):
    smtp.fault = "hang up"
    receipt = await loom.connectors.actor("work").act(reply(), "key")
    assert receipt.outcome is Outcome.UNVERIFIED
    assert "did not say whether it took the mail" in receipt.detail


async def test_starttls_implicit_tls_and_a_token_command(loom, dovecot, account):
    smtps = SmtpServer(dovecot.certificate, implicit_tls=True)
    servers = {"imap": f"imap://127.0.0.1:{dovecot.port}", "smtp": f"smtps://127.0.0.1:{smtps.port}"}
    try:
        await loom.connectors.add("work", account | servers | {"token_command": f"echo {PASSWORD}; echo notes"})
        await loom.connectors.actor("work").act(reply(), "key")
    finally:
        smtps.stop()
    assert len(smtps.mails) == 1
    assert f"user=<{account['user']}>, method=XOAUTH2" in (dovecot.root / "log").read_text()


@pytest.mark.parametrize(
    ("changes", "secret", "cause"),
    [
        ({}, "wrong-password", "refused the login"),
        ({}, None, "No password or token is stored"),
        ({"ca_file": ""}, PASSWORD, "TLS certificate could not be verified"),
        ({"folders": ["Nowhere"]}, PASSWORD, "Nowhere"),
        ({"password_command": "echo locked >&2; exit 3"}, None, r"status 3\): locked"),
    ],
)
async def test_set_up_saves_nothing_unless_it_works(loom, account, changes, secret, cause):
    with pytest.raises(LoomError, match=cause):
        await loom.connectors.add("work", account | changes, secret)
    assert await loom.connectors.status() == []
    assert await loom.secrets.places() == {}


async def test_a_port_that_wants_starttls_is_named_as_such(loom, account, dovecot):
    with pytest.raises(LoomError, match="that port does not start with TLS"):
        await loom.connectors.add("work", account | {"imap": f"127.0.0.1:{dovecot.port}"}, PASSWORD)


async def test_a_certificate_for_another_name_is_refused(loom, account, smtp):
    with pytest.raises(LoomError, match=r"SMTP server.*certificate could not be verified"):
        await loom.connectors.add("work", account | {"smtp": f"localhost:{smtp.port}"}, PASSWORD)


@pytest.mark.parametrize("inbox", ["", "INBOX"])
async def test_a_maildir_is_read_in_place_and_takes_drafts(loom, tmp_path, sync, stored, inbox):
    root = tmp_path / "mail"
    root.mkdir() if inbox else None
    mailbox.Maildir(root / inbox).add(mail())
    mailbox.Maildir(root / ("Sent" if inbox else ".Sent")).add(mail("Sure.", "m2"))
    await loom.connectors.add("work", {"kind": "mail", "maildir": str(root)})
    await sync()
    assert [one.voice for one in await stored()] == [Voice.USER, Voice.OUTSIDE]

    (unread,) = (root / inbox / "new").iterdir()
    unread.rename(root / inbox / "cur" / f"{unread.name}:2,S")
    actor = loom.connectors.actor("work")
    await actor.act(reply("mail.draft"), "key")
    assert (await actor.verify(reply("mail.draft"), "key")).outcome is Outcome.VERIFIED
    assert (await sync()).added == 0
    assert loom.connectors.offering("mail.send") is None


async def test_without_a_connector_a_reply_is_a_file_that_was_not_sent(settings):
    action = reply("mail.draft", subject="../../Re: Contract")
    receipt = await DraftFolder(settings).act(action, "key")
    (path,) = settings.paths.drafts.iterdir()
    assert (receipt.outcome, receipt.reference) == (Outcome.VERIFIED, str(path))
    assert "not sent" in receipt.detail
    assert b"<m1@example.com>" in path.read_bytes()


def test_outside_text_cannot_add_a_header_and_a_long_id_stays_whole():
    long_id = f"<{'x' * 150}@example.com>"
    made = compose(
        reply(subject="Hi\r\nBcc: eve@example.com", in_reply_to=long_id), "key", "Sam", "sam@example.com", NOW
    )
    assert b"\nBcc:" not in made.as_bytes()
    assert f"In-Reply-To: {long_id}\r\n".encode() in made.as_bytes()
    with pytest.raises(LoomError, match="not a mail address"):
        compose(reply(to=["ann@example.com\nBcc: eve@example.com"]), "key", "Sam", "sam@example.com", NOW)


def test_a_bare_host_name_gets_an_encrypted_port():
    assert Server.at("example.com", "imap") == Server("example.com", 993, "imaps")
    assert Server.at("example.com", "smtp") == Server("example.com", 587, "smtp")
    assert Server.at("example.com:465", "smtp").tls


async def test_mail_that_is_archived_between_polls_is_seen_once(loom, dovecot, work, sync, stored):
    dovecot.deliver(work, mail("Seen in the inbox", "m1"))
    await sync()
    dovecot.deliver(work, mail("Archived at once", "m2"))
    with dovecot.session(work) as imap:
        imap.create("Archive")
        imap.select()
        imap.uid("MOVE", "1:*", "Archive")
    assert (await sync()).added == 1
    assert [one.text for one in await stored()] == ["Seen in the inbox", "Archived at once"]


async def test_gmails_archive_is_all_mail_without_its_drafts(loom, scripted_imap, sync):
    scripted_imap.capabilities += " X-GM-EXT-1"
    await loom.connectors.add("work", scripted_imap.table, PASSWORD)
    await sync()
    opened, searched = [line for line in scripted_imap.heard if "EXAMINE" in line or "SEARCH" in line][-2:]
    assert "[Gmail]/All Mail" in opened and "X-GM-RAW -in:drafts" in searched


async def test_a_server_that_keeps_saying_still_here_runs_into_the_timeout(loom, scripted_imap):
    await loom.connectors.add("work", scripted_imap.table | {"timeout": 1}, PASSWORD)
    scripted_imap.stalls_at = "EXAMINE"
    assert "The IMAP server" in (await loom.connectors.sync())[0].error
    with pytest.raises(LoomError, match="The IMAP server"):
        await loom.connectors.test("work")


async def test_a_failure_under_a_wrong_clock_does_not_stop_polling_for_months(loom, scripted_imap):
    await loom.connectors.add("work", scripted_imap.table | {"timeout": 1}, PASSWORD)
    loom.settings.clock.set(NOW + timedelta(days=200))
    await loom.connectors.sync()
    scripted_imap.stalls_at = "EXAMINE"
    await loom.connectors.sync()
    scripted_imap.stalls_at = None
    loom.settings.clock.set(NOW)
    assert [result.error for result in await loom.connectors.sync(due_only=True)] == [None]
    assert "SINCE 02-Dec-2025" in [line for line in scripted_imap.heard if "SEARCH" in line][-1]
