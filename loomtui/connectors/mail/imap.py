"""Mail on an IMAP server. Mail is fetched with PEEK, so nothing is marked as read."""

import re
import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, date, datetime, timedelta
from itertools import islice
from typing import Any

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientError, LoginError

from loomtui.clients.failures import explain
from loomtui.clients.tls import require_loopback
from loomtui.connectors.mail.mailbox import BATCH, MESSAGE_ID, Fetched, Role
from loomtui.connectors.mail.options import Login, MailOptions, Server
from loomtui.connectors.protocol import Cursor
from loomtui.connectors.providers import login_advice
from loomtui.domain.errors import LoomError
from loomtui.domain.text import count
from loomtui.ingest import limits
from loomtui.ingest.mail.folders import is_sent_folder

_BATCH_BYTES = 8 * limits.MB
_IDS_AT_ONCE = 500
_GMAIL = "X-GM-EXT-1"
_ARCHIVE_NAMES = ("archive", "archives", "inbox.archive", "inbox/archive")  # Exchange flags none.
_CHATTER = re.compile(rb"\* (?:OK|NO|BAD|\d+ (?:EXISTS|RECENT))\b", re.IGNORECASE)  # lines that answer no request
_FLAGS = {"sent": [rb"\Seen"], "drafts": [rb"\Seen", rb"\Draft"]}


class Imap:
    def __init__(self, options: MailOptions, login: Login, tls: ssl.SSLContext) -> None:
        self._options = options
        self._server = Server.at(options.imap, "imap")
        self._login = login
        self._tls = tls

    def describe(self) -> str:
        with self._connected() as client:
            folders = self._folders(client)
            sizes = [f"{name} ({count(_open(client, name)[b'EXISTS'], 'message')})" for name in folders]
        missing = "" if any(folders.values()) else " No sent folder was found; name it in `sent_folder`."
        return f"Logged in to {self._server} as {self._login.user}. Found {', '.join(sizes)}.{missing}"

    def news(self, cursor: Cursor, now: datetime) -> Iterator[tuple[list[Fetched], Cursor]]:
        since = cursor.get("since") or (now - timedelta(days=self._options.days)).date().isoformat()
        places: dict[str, list[int]] = dict(cursor.get("folders", {}))
        with self._connected() as client:
            for folder, sent in self._folders(client).items():
                validity = _open(client, folder)[b"UIDVALIDITY"]
                known, last = places.get(folder, (None, 0))
                # The server has numbered the folder anew. It is read again, and memory keeps each mail once.
                last = last if known == validity else 0
                wanted = ["UID", f"{last + 1}:*", "SINCE", date.fromisoformat(since), "UNDELETED", "UNDRAFT"]
                if client.has_capability(_GMAIL):  # Its All Mail holds drafts too, and does not always flag them.
                    wanted += ["X-GM-RAW", "-in:drafts"]
                found = client.search(wanted)
                # "n:*" includes the newest message even when that is below n.
                for facts in _batches(client, sorted(uid for uid in found if uid > last)):
                    places[folder] = [validity, max(facts)]
                    yield _fetch(client, folder, facts, sent), {"since": since, "folders": dict(places)}
        yield [], {"since": since, "folders": places}

    def inbox_headers(self, since: datetime) -> Iterator[bytes]:
        with self._connected() as client:
            for folder in self._options.folders:
                _open(client, folder)
                uids = client.search(["SINCE", since.date(), "UNDELETED"])
                for start in range(0, len(uids), _IDS_AT_ONCE):
                    fetched = client.fetch(
                        uids[start : start + _IDS_AT_ONCE], ["BODY.PEEK[HEADER.FIELDS (MESSAGE-ID)]"]
                    )
                    for parts in fetched.values():
                        yield from (value for name, value in parts.items() if name.startswith(b"BODY[") and value)

    def save(self, role: Role, data: bytes) -> None:
        with self._connected() as client:
            if not (folder := self._special(client, role)):
                client.create_folder(folder := role.title())
            client.append(folder, data, _FLAGS[role])

    def holds(self, role: Role, message_id: str) -> bool:
        with self._connected() as client:
            if not (folder := self._special(client, role)):
                return False
            _open(client, folder)
            return bool(client.search(["HEADER", "Message-ID", message_id]))

    def original(self, message_id: str) -> bytes | None:
        with self._connected() as client:
            for folder in dict.fromkeys(filter(None, [*self._folders(client), _archive(client)])):
                _open(client, folder)
                for parts in client.fetch(_find(client, message_id)[:1], ["BODY.PEEK[]"]).values():
                    return bytes(parts[b"BODY[]"])
        return None

    def in_inbox(self, message_ids: list[str]) -> set[str]:
        with self._connected() as client:
            _open(client, "INBOX")
            return {id for id in message_ids if _find(client, id)}

    def archive(self, message_ids: list[str], *, back: bool = False) -> list[str]:
        with self._connected() as client:
            if not (archive := _archive(client)):
                client.create_folder(archive := _beside_inbox(client, "Archive"))
                client.subscribe_folder(archive)
            source, target = (archive, "INBOX") if back else ("INBOX", archive)
            client.select_folder(source)
            found = {id: uids for id in message_ids if (uids := _find(client, id))}
            uids = [uid for some in found.values() for uid in some]
            if uids and back and client.has_capability(_GMAIL):
                client.copy(uids, target)  # All Mail holds everything, so a mail only gets its label back.
            elif uids:
                _move(client, uids, target)
            return list(found)

    def _folders(self, client: IMAPClient) -> dict[str, bool]:
        """The folders to read, and whether each is the sent folder."""
        sent = self._special(client, "sent")
        received = list(self._options.folders)
        # Someone who names other folders and not the inbox wants only those.
        if self._options.archive and "INBOX" in map(str.upper, received) and (archive := _archive(client)):
            received.append(archive)
        return ({sent: True} if sent else {}) | {name: False for name in received if name != sent}

    def _special(self, client: IMAPClient, role: Role) -> str | None:
        if named := self._options.sent_folder if role == "sent" else self._options.drafts_folder:
            return named
        found: str | None = client.find_special_folder(f"\\{role.title()}".encode())
        if not found and role == "sent":
            found = next((str(name) for _, _, name in client.list_folders() if is_sent_folder(str(name))), None)
        return found

    @contextmanager
    def _connected(self) -> Iterator[IMAPClient]:
        server, login, client = self._server, self._login, None
        if server.plain:
            require_loopback(server.host)
        try:
            client = IMAPClient(
                server.host, server.port, ssl=server.tls, ssl_context=self._tls, timeout=self._options.timeout
            )
            client.normalise_times = False
            _ignore_keep_alives(client, self._options.timeout)
            if not (server.tls or server.plain):
                if not client.has_capability("STARTTLS"):
                    raise LoomError(f"The IMAP server {server.lacking_encryption}")
                client.starttls(self._tls)
            if login.is_token:
                client.oauth2_login(login.user, login.secret)
            elif f"{login.user}{login.secret}".isascii():
                client.login(login.user, login.secret)
            else:  # LOGIN takes only ASCII.
                client.plain_login(login.user, login.secret)
            yield client
            with suppress(IMAPClientError, OSError):
                client.logout()
        except LoginError as error:
            said = str(error).removeprefix("b'").rstrip("'.")
            advice = "" if login.is_token else login_advice(server.host)
            refused = f"The IMAP server {server} refused the login of {login.user}: {said}. {advice}"
            raise LoomError(refused.strip()) from None
        except (IMAPClientError, OSError) as error:
            raise LoomError(f"The IMAP server {server} failed: {explain(error)}.") from None
        finally:
            if client:
                with suppress(OSError, ValueError):
                    client.shutdown()


def _ignore_keep_alives(client: IMAPClient, seconds: float) -> None:
    """Make the timeout hold for a server that sends "* OK Still here" for ever, which resets the socket's own."""
    connection = client._imap  # imaplib has no hook for a line that it passes over.
    send, read_line = connection.send, connection.readline
    last_progress = time.monotonic()

    def timed_send(data: bytes) -> None:
        nonlocal last_progress
        send(data)
        last_progress = time.monotonic()

    def timed_read_line() -> bytes:
        nonlocal last_progress
        line: bytes = read_line()
        if not _CHATTER.match(line):
            last_progress = time.monotonic()
        elif time.monotonic() - last_progress > seconds:
            raise TimeoutError("timed out")
        return line

    connection.send, connection.readline = timed_send, timed_read_line


def _archive(client: IMAPClient) -> str | None:
    """Gmail's archive is All Mail. Elsewhere a folder of everything may hold spam and trash, so it is not taken."""
    flag = rb"\All" if client.has_capability(_GMAIL) else rb"\Archive"
    folders = [(flags, str(name)) for flags, _, name in client.list_folders() if rb"\Noselect" not in flags]
    flagged = [name for flags, name in folders if flag in flags]
    named = [name for _, name in folders if name.lower() in _ARCHIVE_NAMES]
    return next(iter(flagged or named), None)


def _beside_inbox(client: IMAPClient, name: str) -> str:
    """Some servers keep every folder under a prefix, such as `INBOX.`."""
    personal = client.namespace().personal if client.has_capability("NAMESPACE") else None
    return f"{personal[0][0]}{name}" if personal else name


def _find(client: IMAPClient, message_id: str) -> list[int]:
    """In the open folder. The server matches any part of a header, so only a whole id is searched for."""
    if not MESSAGE_ID.fullmatch(message_id):
        return []
    return list(client.search(["UNDELETED", "HEADER", "Message-ID", message_id]))


def _move(client: IMAPClient, uids: list[int], folder: str) -> None:
    if client.has_capability("MOVE"):
        client.move(uids, folder)
        return
    client.copy(uids, folder)
    client.delete_messages(uids)
    if client.has_capability("UIDPLUS"):  # A plain EXPUNGE would also erase whatever else is marked as deleted.
        client.uid_expunge(uids)


def _open(client: IMAPClient, folder: str) -> Any:
    return client.select_folder(folder, readonly=True)


def _batches(client: IMAPClient, uids: list[int]) -> Iterator[dict[int, Any]]:
    """Each message's size and time of arrival, in groups that are small enough to hold."""
    remaining = iter(uids)
    while group := list(islice(remaining, BATCH)):
        batch: dict[int, Any] = {}
        size = 0
        for uid, facts in sorted(client.fetch(group, ["RFC822.SIZE", "INTERNALDATE"]).items()):
            if batch and size + facts[b"RFC822.SIZE"] > _BATCH_BYTES:
                yield batch
                batch, size = {}, 0
            batch[uid] = facts
            size += facts[b"RFC822.SIZE"]
        if batch:
            yield batch


def _fetch(client: IMAPClient, folder: str, facts: dict[int, Any], sent: bool) -> list[Fetched]:
    whole = all(fact[b"RFC822.SIZE"] <= limits.MESSAGE for fact in facts.values())  # One that is not comes alone.
    section = "" if whole else "HEADER"
    return [
        Fetched(f"{folder}, UID {uid}", data, sent, facts[uid][b"INTERNALDATE"].astimezone(UTC), whole)
        for uid, parts in sorted(client.fetch(list(facts), [f"BODY.PEEK[{section}]"]).items())
        if (data := parts.get(f"BODY[{section}]".encode()))  # It may have been deleted meanwhile.
    ]
