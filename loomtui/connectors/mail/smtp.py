"""Hands a mail to an SMTP server, and tells "not sent" from "perhaps sent"."""

import smtplib
import ssl
from base64 import b64encode
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from loomtui.clients.failures import explain
from loomtui.clients.tls import require_loopback
from loomtui.connectors.mail.options import Login, MailOptions, Server
from loomtui.connectors.protocol import Unanswered
from loomtui.domain.errors import LoomError
from loomtui.domain.text import one_line

_OK = range(200, 300)


class Smtp:
    def __init__(self, options: MailOptions, login: Login, tls: ssl.SSLContext) -> None:
        self.server = Server.at(options.smtp, "smtp")
        self._timeout = options.timeout
        self._login = login
        self._tls = tls

    def describe(self) -> str:
        with self._connected():
            return f"{self.server} is ready to send."

    def send(self, sender: str, recipients: list[str], data: bytes) -> str:
        """Returns the server's answer. The mail goes to all of its recipients or to none."""
        with self._connected() as smtp:
            wide = not "".join([sender, *recipients]).isascii()
            self._require(smtp.mail(sender, ["SMTPUTF8"] if wide else []), f"the sender {sender}")
            for recipient in recipients:
                self._require(smtp.rcpt(recipient), f"the address {recipient}")
            try:
                answer = smtp.data(data)
            except smtplib.SMTPDataError as error:
                answer = error.smtp_code, str(error.smtp_error).encode()
            except OSError as error:
                raise Unanswered(f"{self.server} did not say whether it took the mail: {explain(error)}.") from None
            return self._require(answer, "the mail")

    def _require(self, answer: tuple[int, bytes], what: str) -> str:
        said = one_line(f"{answer[0]} {answer[1].decode(errors='replace')}").rstrip(".")
        if answer[0] not in _OK:
            raise LoomError(f"The SMTP server {self.server} refused {what}: {said}. Nothing was sent.")
        return said

    @contextmanager
    def _connected(self) -> Iterator[smtplib.SMTP]:
        server = self.server
        if server.plain:
            require_loopback(server.host)
        try:
            # With no name given, the library looks this machine's up in DNS, which can take long.
            if server.tls:
                smtp: smtplib.SMTP = smtplib.SMTP_SSL(
                    server.host, server.port, "[127.0.0.1]", timeout=self._timeout, context=self._tls
                )
            else:
                smtp = smtplib.SMTP(server.host, server.port, "[127.0.0.1]", self._timeout)
            with closing(smtp):
                if not (server.tls or server.plain):
                    smtp.ehlo_or_helo_if_needed()
                    if not smtp.has_extn("starttls"):
                        raise LoomError(f"The SMTP server {server.lacking_encryption} Nothing was sent.")
                    smtp.starttls(context=self._tls)
                smtp.ehlo_or_helo_if_needed()
                if self._login.secret and smtp.has_extn("auth"):
                    self._log_in(smtp, self._login.user, self._login.secret)
                yield smtp
                with suppress(OSError):
                    smtp.quit()
        except smtplib.SMTPResponseException as error:
            what = "the login" if isinstance(error, smtplib.SMTPAuthenticationError) else "the connection"
            said = error.smtp_error
            self._require((error.smtp_code, said if isinstance(said, bytes) else said.encode()), what)
            raise
        except OSError as error:
            raise LoomError(f"The SMTP server {server} failed: {explain(error)}. Nothing was sent.") from None

    def _log_in(self, smtp: smtplib.SMTP, user: str, secret: str) -> None:
        if self._login.is_token:
            # After a refusal the server sends its reason as a challenge, and expects an empty line.
            proof = f"user={user}\1auth=Bearer {secret}\1\1"
            smtp.auth("XOAUTH2", lambda challenge=None: proof if challenge is None else "")
        elif f"{user}{secret}".isascii():
            smtp.login(user, secret)
        else:  # The library's own login takes only ASCII.
            proof = b64encode(f"\0{user}\0{secret}".encode()).decode()
            self._require(smtp.docmd("AUTH", f"PLAIN {proof}"), "the login")
