import itertools
import os
import subprocess

import pytest

from loomtui.store import records
from tests.support.mail_servers import PASSWORD, Dovecot, ScriptedImap, SmtpServer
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
