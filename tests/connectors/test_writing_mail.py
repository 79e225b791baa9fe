"""Writing, replying, forwarding and archiving, against Dovecot, an SMTP server and a Maildir."""

import mailbox
from dataclasses import replace
from email import message_from_bytes, policy

import pytest

from loomtui.domain.actions import Action, Level, Outcome
from loomtui.domain.cards import CardStatus, Proposal
from loomtui.domain.errors import BadInput, LoomError, Refused
from loomtui.domain.letters import Envelope
from tests.strategy.test_triage import rule
from tests.support.loop import tick
from tests.support.samples import mail

TO_SEVERAL = {"To": "sam@example.com, bo@example.com", "Cc": "Cy <cy@example.com>, sam+x@example.com"}


@pytest.fixture
async def receive(loom, dovecot, work, sync, stored):
    await loom.connectors.set_trust("work", Level.ASK)

    async def deliver(*mails):
        dovecot.deliver(work, *mails)
        await sync()
        return [record for record in await stored() if record.mail][-1]

    return deliver


async def send(loom, smtp, card):
    assert (await loom.cards.approve(card.id)).receipt.outcome is Outcome.VERIFIED
    return smtp.mails[-1], smtp.received[-1].rcpt_tos


def files_of(message):
    return {part.get_filename(): part.get_payload(decode=True) for part in message.iter_attachments()}


async def test_a_new_mail_goes_with_its_copies_and_files(loom, receive, smtp, tmp_path):
    (deck := tmp_path / "Bücher 2026.pdf").write_bytes(bytes(range(256)))
    envelope = Envelope(to=("Ann <ann@example.com>; bo@example.com",), cc=("BO@example.com", "cy@example.com"))
    card = await loom.mail.write(
        replace(envelope, subject="Deck\r\nBcc: x@example.com", attachments=(str(deck),)), "Hi"
    )
    assert (smtp.mails, card.drafter) == ([], "user")
    sent, reached = await send(loom, smtp, card)
    assert reached == ["ann@example.com", "bo@example.com", "cy@example.com"]
    assert (sent["Cc"], sent["Bcc"]) == ("cy@example.com", None)
    assert files_of(sent) == {deck.name: deck.read_bytes()}


@pytest.mark.parametrize(
    ("envelope", "cause"),
    [
        (Envelope(), "whom"),
        (Envelope(to=("ann",)), "not a mail address"),
        (Envelope(to=("a@example.com\nBcc: b@example.com",)), "not a mail address"),
        (Envelope(to=("a@example.com",), attachments=("missing.pdf",)), "no such file"),
    ],
)
async def test_a_bad_envelope_names_its_cause(loom, envelope, cause):
    with pytest.raises(BadInput, match=cause):
        await loom.mail.write(envelope, "Hi")


async def test_only_the_user_attaches_files(loom, tmp_path):
    action = Action("mail.draft", "a@example.com", {"to": ["a@example.com"], "attachments": [str(tmp_path)]})
    with pytest.raises(Refused, match="Only the user"):
        await loom.cards.propose(Proposal(title="Notes", why="", action=action), proposer="user")


async def test_a_reply_keeps_everyone_and_its_thread(loom, receive, smtp):
    record = await receive(mail("The notes are in the wiki.", Subject="RE: Notes", **TO_SEVERAL))
    sent, reached = await send(loom, smtp, await loom.mail.reply(record.id, "Thanks."))
    assert reached == ["ann@example.com", "bo@example.com", "cy@example.com"]
    assert (sent["Subject"], sent["In-Reply-To"]) == ("Re: Notes", "<m1@example.com>")
    await loom.connectors.sync()
    assert [one.text for one in await loom.mail.thread(record.id)] == ["The notes are in the wiki.", "Thanks."]


async def test_a_cards_recipients_can_be_narrowed_undone_and_survive_a_tick(loom, receive, smtp):
    record = await receive(mail(Cc="cy@example.com"))
    [card] = await tick(loom)
    assert card.envelope.cc == ("cy@example.com",)
    alone = await loom.mail.toggle_everyone(card.id)
    assert (alone.envelope.cc, loom.mail.is_stock(alone)) == ((), True)
    with pytest.raises(Refused, match="changed since"):
        await loom.cards.approve(card.id, seen=card.digest)
    assert (await loom.cards.undo(card.id)).envelope == card.envelope
    written = await loom.mail.reply(record.id, "Yes.", await loom.mail.reply_envelope(record.id, sender_only=True))
    assert [one.id for one in await tick(loom)] == [written.id] == [card.id]
    assert (await send(loom, smtp, card))[1] == ["ann@example.com"]


async def test_a_forward_carries_the_text_and_the_files(loom, receive, smtp):
    original = message_from_bytes(mail("Here is the scan."), policy=policy.default)
    original.add_attachment(b"\x89PNG\0", maintype="image", subtype="png", filename="scan.png")
    record = await receive(original.as_bytes())
    card = await loom.mail.forward(record.id, Envelope(to=("bo@example.com",)), "For your files.")
    assert ("attached", "scan.png") in card.wording().particulars
    sent, reached = await send(loom, smtp, card)
    assert (reached, sent["Subject"], files_of(sent)) == (
        ["bo@example.com"],
        "Fwd: Contract",
        {"scan.png": b"\x89PNG\0"},
    )
    assert "From: Ann Lee <ann@example.com>" in sent.get_body().get_content()


async def test_a_forward_that_a_strategy_offers_carries_the_files_too(loom, receive, smtp):
    rule(loom, "forward_to='books@example.com'", when="True")
    original = message_from_bytes(mail("Here is the invoice."), policy=policy.default)
    original.add_attachment(b"\x89PNG\0", maintype="image", subtype="png", filename="scan.png")
    await receive(original.as_bytes())
    [card] = await tick(loom)
    sent, reached = await send(loom, smtp, card)
    assert (reached, files_of(sent)) == (["books@example.com"], {"scan.png": b"\x89PNG\0"})


async def test_archiving_takes_the_thread_and_undo_brings_it_back(loom, receive, dovecot, work):
    await receive(mail("Hello.", id="m0"), mail(In_Reply_To="<m0@example.com>"), mail("Lovely.", id="x", Subject="Hi"))
    [card] = await tick(loom)
    assert (await loom.cards.archive(card.id)).status is CardStatus.SKIPPED
    assert [one["Subject"] for one in dovecot.mails(work, "INBOX")] == ["Hi"]
    assert (len(dovecot.mails(work, "Archive")), await tick(loom)) == (2, [])
    assert (await loom.cards.undo(card.id)).status is CardStatus.WAITING
    assert (len(dovecot.mails(work, "INBOX")), dovecot.mails(work, "Archive")) == (3, [])
    assert ([one.id for one in await tick(loom)], len(await loom.memory.owed.every())) == ([card.id], 1)


async def test_archiving_in_a_maildir_needs_trust_and_a_failure_leaves_the_card(loom, tmp_path):
    inbox = mailbox.Maildir(root := tmp_path / "Mail")
    inbox.add(mail())
    await loom.connectors.add("local", {"kind": "mail", "maildir": str(root)})
    [card] = await tick(loom)
    with pytest.raises(Refused, match="trusted only to observe"):
        await loom.cards.archive(card.id)
    await loom.connectors.set_trust("local", Level.DRAFT)
    (root / ".Archive").touch()
    with pytest.raises(LoomError, match="not archived"):
        await loom.cards.archive(card.id)
    (root / ".Archive").unlink()
    await loom.cards.archive(card.id)
    assert (len(list(root.glob("new/*"))), len(inbox.get_folder("Archive"))) == (0, 1)
    await loom.cards.undo(card.id)
    assert (len(list(root.glob("new/*"))), len(inbox.get_folder("Archive"))) == (1, 0)


async def test_the_commands(receive, cli):
    record = await receive(mail(**TO_SEVERAL))
    card = (await cli("mail", "reply", record.id, "--text", "Yes.", "--cc", "di@example.com", "--json")).json
    assert card["action"]["payload"]["to"] == ["ann@example.com"]
    assert card["action"]["payload"]["cc"] == ["bo@example.com", "cy@example.com", "di@example.com"]
    edited = (await cli("mail", "edit", card["id"], "--cc", "", "--subject", "Signed", "--json")).json
    assert (edited["title"], edited["action"]["payload"]["cc"], edited["draft"]) == ("Signed", [], "Yes.")
