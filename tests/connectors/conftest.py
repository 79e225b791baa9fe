import itertools
import os
import ssl
import subprocess
import sys
import uuid

import httpx
import pytest

from loomtui.store import records
from tests.support.mail_servers import (
    PASSWORD,
    Dovecot,
    ScriptedImap,
    SmtpServer,
    free_port,
    wait_for_port,
    write_certificate,
)
from tests.support.programs import program
from tests.support.web_servers import Site

_accounts = itertools.count()


@pytest.fixture(scope="session")
def dovecot():
    version = subprocess.check_output([program("dovecot"), "--version"], text=True)
    if not version.startswith("2.3") and not os.environ.get("LOOMTUI_TEST_REQUIRE_PROGRAMS"):
        pytest.skip(f"the test server's config is written for Dovecot 2.3, and this is {version}")
    server = Dovecot(program("dovecot"))
    yield server
    server.stop()


@pytest.fixture
def smtp(dovecot):
    server = SmtpServer(dovecot.certificate)
    yield server
    server.stop()


@pytest.fixture
def account(dovecot, smtp):
    """The settings of a fresh mail account."""
    return {
        "kind": "mail",
        "imap": f"imaps://127.0.0.1:{dovecot.tls_port}",
        "smtp": f"smtp://127.0.0.1:{smtp.port}",
        "user": f"sam{next(_accounts)}",
        "ca_file": str(dovecot.certificate),
    }


@pytest.fixture
async def work(loom, account):
    """That account as the connector `work`. Gives its login name."""
    await loom.connectors.add("work", account, PASSWORD)
    return account["user"]


@pytest.fixture
def scripted_imap():
    server = ScriptedImap()
    yield server
    server.stop()


@pytest.fixture
def site():
    server = Site()
    yield server
    server.stop()


@pytest.fixture
def stored(loom):
    """`await stored()`: the records in recall, in order of arrival."""
    return lambda: loom.store.read(records.after, 0, 10_000)


@pytest.fixture
def sync(loom):
    """`await sync()`: one sync of the only connector, which must succeed."""

    async def run():
        (result,) = await loom.connectors.sync()
        assert result.error is None
        return result

    return run


@pytest.fixture(scope="session")
def radicale(tmp_path_factory):
    root, port = tmp_path_factory.mktemp("radicale"), free_port()
    certificate = write_certificate(root)
    (root / "users").write_text(f"sam:{PASSWORD}\n")
    (root / "config").write_text(
        f"[server]\nhosts = 127.0.0.1:{port}\nssl = True\ncertificate = {certificate}\nkey = {root}/key.pem\n"
        f"[auth]\ntype = htpasswd\nhtpasswd_filename = {root}/users\nhtpasswd_encryption = plain\ndelay = 0\n"
        f"[storage]\nfilesystem_folder = {root}/data\n[logging]\nlevel = error\n"
    )
    process = subprocess.Popen(
        [sys.executable, "-m", "radicale", "--config", root / "config"], stderr=subprocess.DEVNULL
    )
    wait_for_port(port, process)
    yield {"kind": "calendar", "url": f"https://127.0.0.1:{port}/", "user": "sam", "ca_file": str(certificate)}
    process.terminate()
    process.wait()


@pytest.fixture
async def dav(loom, radicale):
    """A fresh calendar as the connector `cal`, and another program's view of it."""
    name, tls = uuid.uuid4().hex, ssl.create_default_context(cafile=radicale["ca_file"])
    with httpx.Client(base_url=f"{radicale['url']}sam/{name}/", auth=("sam", PASSWORD), verify=tls) as client:
        client.request("MKCALENDAR", "").raise_for_status()
        await loom.connectors.add("cal", radicale | {"calendars": [f"sam/{name}"]}, PASSWORD)
        yield client
