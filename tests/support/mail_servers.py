"""Real mail servers on loopback: Dovecot for IMAP, aiosmtpd for SMTP, under a throw-away certificate authority."""

import grp
import imaplib
import ipaddress
import os
import pwd
import shutil
import socket
import socketserver
import ssl
import subprocess
import tempfile
import threading
import time
from base64 import b64decode
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from email import message_from_bytes, policy
from pathlib import Path

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

PASSWORD = "correct-horse-battery"

# Its static password database also answers XOAUTH2, with the token as the password.
_DOVECOT = """\
base_dir = {root}/run
state_dir = {root}/run
log_path = {root}/log
protocols = imap
listen = 127.0.0.1
default_login_user = {user}
default_internal_user = {user}
default_internal_group = {group}
first_valid_uid = 1
auth_failure_delay = 0
auth_mechanisms = plain xoauth2
ssl = yes
ssl_cert = <{root}/cert.pem
ssl_key = <{root}/key.pem
mail_location = maildir:{root}/mail/%n
mail_fsync = never
passdb {{
  driver = static
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={root}/mail/%n
}}
namespace inbox {{
  inbox = yes
  mailbox "Sent Items" {{
    special_use = \\Sent
    auto = create
  }}
  mailbox Drafts {{
    special_use = \\Drafts
    auto = create
  }}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
    ssl = yes
  }}
}}
"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for_port(port, process):
    while process.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.02)
    raise AssertionError(f"{process.args} ended with status {process.returncode}")


def write_certificate(folder):
    """`cert.pem` is its own authority, and is good for 127.0.0.1 only."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=loomtui test")
    now, day, pem = datetime.now(UTC), timedelta(days=1), serialization.Encoding.PEM
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    builder = builder.add_extension(
        x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]), False
    )
    (folder / "cert.pem").write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem))
    (folder / "key.pem").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return folder / "cert.pem"


def server_tls(certificate):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate, certificate.with_name("key.pem"))
    return context


class Dovecot:
    """Any user name is an account, so each test takes its own."""

    def __init__(self, program):
        # Not under pytest's folder: Dovecot will not handle mail as root, and socket paths must be short.
        self.root = Path(tempfile.mkdtemp(prefix="dovecot-"))
        self.port, self.tls_port = free_port(), free_port()
        self.certificate = write_certificate(self.root)
        account = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
        self.root.chmod(0o755)
        (self.root / "mail").mkdir()
        os.chown(self.root / "mail", account.pw_uid, -1)
        values = {"root": self.root, "user": account.pw_name, "group": grp.getgrgid(account.pw_gid).gr_name}
        config = self.root / "dovecot.conf"
        config.write_text(_DOVECOT.format(password=PASSWORD, port=self.port, tls_port=self.tls_port, **values))
        self._process = subprocess.Popen([program, "-F", "-c", config])
        wait_for_port(self.port, self._process)

    def stop(self):
        self._process.terminate()
        self._process.wait()
        shutil.rmtree(self.root, ignore_errors=True)

    @contextmanager
    def session(self, user):
        with imaplib.IMAP4("127.0.0.1", self.port) as imap:
            imap.login(user, PASSWORD)
            yield imap

    def deliver(self, user, *mails, folder="INBOX"):
        with self.session(user) as imap:
            for mail in mails:
                assert imap.append(f'"{folder}"', None, None, mail)[0] == "OK"

    def mails(self, user, folder):
        with self.session(user) as imap:
            if imap.select(f'"{folder}"', readonly=True)[1] == [b"0"]:
                return []
            parts = imap.fetch("1:*", "(BODY.PEEK[])")[1]
        return [message_from_bytes(part[1], policy=policy.default) for part in parts if isinstance(part, tuple)]


class ScriptedImap:
    """An empty account, for what Dovecot cannot be made to do: look like Gmail, or stall while it says "still here"."""

    def __init__(self):
        self.capabilities = "IMAP4rev1"
        self.stalls_at = None  # a command
        self.heard = []
        answer = self._answer

        class Handler(socketserver.StreamRequestHandler):
            def handle(self):
                self.wfile.write(b"* OK Ready\r\n")
                for line in self.rfile:
                    for said in answer(line.decode().strip()):
                        self.wfile.write(f"{said}\r\n".encode())

        self._server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler)
        self._server.daemon_threads = True
        self._server.handle_error = lambda *_: None  # Clients hang up on purpose.
        self.table = {"kind": "mail", "imap": f"imap+plain://127.0.0.1:{self._server.server_address[1]}"}
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, line):
        self.heard.append(line)
        tag, command = line.replace(" UID ", " ", 1).split()[:2]
        while command == self.stalls_at:
            yield "* OK Still here"
            time.sleep(0.1)
        yield from {
            "CAPABILITY": [f"* CAPABILITY {self.capabilities}"],
            "LIST": ['* LIST () "/" INBOX', r'* LIST (\Sent) "/" Sent', r'* LIST (\All) "/" "[Gmail]/All Mail"'],
            "EXAMINE": ["* 0 EXISTS", "* OK [UIDVALIDITY 1] Valid"],
            "SEARCH": ["* SEARCH"],
            "LOGOUT": ["* BYE"],
        }.get(command, ())
        yield f"{tag} OK Done"


class SmtpServer:
    """Wants STARTTLS (or TLS from the start) and a login. `fault` makes it refuse a mail or hang up on it."""

    def __init__(self, certificate, *, implicit_tls=False):
        self.received = []
        self.fault = None
        self.port = free_port()
        tls = server_tls(certificate)
        security = {"ssl_context": tls, "auth_require_tls": False} if implicit_tls else {"tls_context": tls}
        self._controller = Controller(
            self, "127.0.0.1", self.port, server_hostname="localhost", authenticator=self._check, **security
        )
        self._controller.start()

    def stop(self):
        self._controller.stop()

    @property
    def mails(self):
        return [message_from_bytes(envelope.content, policy=policy.default) for envelope in self.received]

    def _check(self, server, session, envelope, mechanism, login):
        return AuthResult(success=login.password == PASSWORD.encode(), handled=False)

    async def auth_XOAUTH2(self, server, arguments):  # noqa: N802
        return AuthResult(success=f"\1auth=Bearer {PASSWORD}\1\1".encode() in b64decode(arguments[1]), handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        if not session.authenticated:
            return "530 Log in first"
        if address.startswith("nobody@"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        if self.fault == "refuse":
            return "554 Looks like spam"
        self.received.append(envelope)
        if self.fault == "hang up":
            server.transport.abort()
        return "250 Queued as 1"
