"""The mail connector: reads the inbox and sent mail, saves drafts, sends, archives, and checks the result."""

from collections.abc import AsyncIterator, Iterator
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING

from loomtui.clients.tls import tls_context
from loomtui.connectors.blocking import each_in_thread, in_thread
from loomtui.connectors.mail.mailbox import Fetched, Mailbox
from loomtui.connectors.mail.options import Login, MailOptions
from loomtui.connectors.protocol import Batch, Connector, Cursor, message_id
from loomtui.domain.actions import Action, Outcome, Receipt
from loomtui.domain.errors import BadInput, LoomError
from loomtui.domain.text import count
from loomtui.ingest import limits
from loomtui.ingest.problems import Problem

if TYPE_CHECKING:
    from loomtui.connectors.mail.smtp import Smtp
    from loomtui.ingest.formats import Found


class MailConnector(Connector[MailOptions]):
    about = "Mail by IMAP or from a Maildir; drafts, and sends by SMTP"
    options_type = MailOptions
    secret_label = "Password"

    @property
    def needs_secret(self) -> bool:
        options = self.options
        return bool(options.imap or options.smtp) and not (options.password_command or options.token_command)

    @property
    def actions(self) -> frozenset[str]:
        return frozenset({"mail.draft", "mail.archive"} | ({"mail.send"} if self.options.smtp else set()))

    async def test(self) -> str:
        login = await self._login()
        found = await in_thread(lambda: self._mailbox(login).describe())
        return f"{found} {await in_thread(lambda: self._smtp(login).describe())}" if self.options.smtp else found

    async def poll(self, cursor: Cursor) -> AsyncIterator[Batch]:
        async for batch in each_in_thread(self._batches(await self._login(), cursor)):
            yield batch

    async def in_inbox(self, since: datetime) -> set[str] | None:
        from email.parser import BytesHeaderParser

        from loomtui.ingest.mail.headers import Headers

        def message_ids() -> set[str]:
            found = map(BytesHeaderParser().parsebytes, self._mailbox(login).inbox_headers(since))
            return {id for headers in found if (id := Headers(headers).mail().message_id)}

        login = await self._login()
        try:
            return await in_thread(message_ids)
        except FileNotFoundError:
            return None  # A mail program has just renamed a file. The next sync looks again.

    async def act(self, action: Action, key: str) -> Receipt:
        login = await self._login()
        if action.kind == "mail.archive":
            return await in_thread(lambda: _archive(self._mailbox(login), action))
        return await in_thread(self._act, login, action, key)

    async def verify(self, action: Action, key: str) -> Receipt:
        if action.kind == "mail.archive":  # Doing it again does no harm, and reads the inbox back.
            return await self.act(action, key)
        login = await self._login()
        return await in_thread(lambda: self._verify(self._mailbox(login), action, key))

    def _batches(self, login: Login, cursor: Cursor) -> Iterator[Batch]:
        for mails, moved in self._mailbox(login).news(cursor, self.settings.clock.now()):
            yield Batch.of((found for mail in mails for found in self._read(mail)), moved)

    def _read(self, mail: Fetched) -> "Found":
        from loomtui.ingest.document import in_memory
        from loomtui.ingest.mail.message import read_mail
        from loomtui.ingest.read import read_document

        document = in_memory(mail.place, mail.data, self.settings.clock.zone, self.settings.clock.now())
        yield from read_document(document, partial(read_mail, mail.data, sent=mail.sent, received=mail.received))
        if not mail.whole:
            yield Problem(mail.place, f"{limits.too_large(limits.MESSAGE)}, so only its start was read")

    def _act(self, login: Login, action: Action, key: str) -> Receipt:
        from loomtui.connectors.mail.attachments import attach_those_of
        from loomtui.connectors.mail.compose import compose, recipients

        mailbox, id = self._mailbox(login), message_id(key, self._sender)
        mail = compose(action, key, self.settings.config.me.name, self._sender, self.settings.clock.now())
        if (earlier := self._verify(mailbox, action, key)).outcome is Outcome.VERIFIED:
            return earlier
        if forwarded := action.payload.get("forwards"):
            if (original := mailbox.original(str(forwarded))) is None:
                raise LoomError("The mail that you are forwarding is no longer in your mailbox, nor are its files.")
            attach_those_of(mail, original)
        data = mail.as_bytes()
        if action.kind == "mail.draft":
            mailbox.save("drafts", data)
            return Receipt(Outcome.UNVERIFIED, "Saved a draft. It was not sent.", reference=id)
        if not (everyone := list(dict.fromkeys(recipients(action, "to") + recipients(action, "cc")))):
            raise BadInput("The mail has no recipient.")
        smtp = self._smtp(login)
        detail = f"{smtp.server} accepted it for {', '.join(everyone)} ({smtp.send(self._sender, everyone, data)})."
        try:
            # Some servers file a copy by themselves.
            if self.options.save_sent and not mailbox.holds("sent", id):
                mailbox.save("sent", data)
        except Exception as error:  # It has gone, so nothing may now report it as failed.
            detail += f" No copy could be saved: {self.credentials.hide(str(error))}"
        return Receipt(Outcome.UNVERIFIED, detail, reference=id)

    def _verify(self, mailbox: Mailbox, action: Action, key: str) -> Receipt:
        id = message_id(key, self._sender)
        if action.kind == "mail.draft":
            if mailbox.holds("drafts", id):
                return Receipt(Outcome.VERIFIED, "Found it in your drafts folder. It was not sent.", reference=id)
            return Receipt(Outcome.FAILED, "It is not in your drafts folder.", recovery="Approve it again.")
        if mailbox.holds("sent", id):
            found = "Read it back from your sent folder by its Message-ID. Delivery itself cannot be checked."
            return Receipt(Outcome.VERIFIED, found, reference=id)
        # The copy is saved after sending, so its absence proves nothing.
        advice = "Ask the recipient, or look in your provider's log, before you send it again."
        return Receipt(Outcome.UNVERIFIED, "It is not in your sent folder.", recovery=advice, reference=id)

    @property
    def _sender(self) -> str:
        me, user = self.settings.config.me, self.options.user
        own = user if me.owns(user) else next(iter(me.addresses), user)
        if "@" not in (sender := self.options.address or own):
            raise LoomError("There is no address to send from. Set `address` for this connector.")
        return sender

    async def _login(self) -> Login:
        options = self.options
        user = options.user or options.address or next(iter(self.settings.config.me.addresses), "")
        if options.imap and not user:
            raise BadInput("`user` is needed.")
        command = options.token_command or options.password_command
        if options.imap:
            secret: str | None = await self.credentials.get(command)
        else:  # A local relay may want no login.
            secret = await self.credentials.find(command) if options.smtp else None
        return Login(user, secret, is_token=bool(options.token_command))

    def _mailbox(self, login: Login) -> Mailbox:
        if self.options.maildir:
            from loomtui.connectors.mail.maildir import Maildir

            return Maildir(self.options)
        from loomtui.connectors.mail.imap import Imap

        return Imap(self.options, login, tls_context(self.options.ca_file))

    def _smtp(self, login: Login) -> "Smtp":
        from loomtui.connectors.mail.smtp import Smtp

        return Smtp(self.options, login, tls_context(self.options.ca_file))


def _archive(mailbox: Mailbox, action: Action) -> Receipt:
    """The receipt's reference lists what was moved, so that an undo can bring back just that."""
    ids, back = [str(id) for id in action.payload.get("messages") or ()], bool(action.payload.get("back"))
    moved = mailbox.archive(ids, back=back)
    if mailbox.in_inbox(ids) != (set(ids) if back else set()):
        problem = "Not all of it could be brought back to your inbox." if back else "It is still in your inbox."
        return Receipt(Outcome.FAILED, problem)
    detail = f"Moved {count(len(moved), 'mail')} to your archive." if moved else "It had left your inbox already."
    return Receipt(Outcome.VERIFIED, detail, reference=" ".join(moved))
