import threading

import keyring
import pytest
from keyring.backend import KeyringBackend
from keyring.backends import fail, null

from loomtui.domain.errors import Refused
from loomtui.loom import Loom
from loomtui.settings import keyring as patience
from loomtui.settings.paths import Paths
from loomtui.settings.settings import Settings
from loomtui.store.custody import Custody
from loomtui.store.errors import KeyProblem, StoreError
from loomtui.store.keys import Place, recovery_key
from tests.support.claims import holding, say


class Desktop(KeyringBackend):
    """A keyring that never answers while it is locked."""

    priority = 1

    def __init__(self):
        self.held, self.unlocked = {}, threading.Event()
        self.unlocked.set()

    def get_password(self, service, name):
        self.unlocked.wait()
        return self.held.get(name)

    def set_password(self, service, name, value):
        self.unlocked.wait()
        self.held[name] = value

    def delete_password(self, service, name):
        del self.held[name]


@pytest.fixture
def desktop(monkeypatch):
    backend = Desktop()
    keyring.set_keyring(backend)
    yield backend
    backend.unlocked.set()
    keyring.set_keyring(fail.Keyring())


@pytest.fixture
def usual(home):
    """Settings as without LOOMTUI_HOME, which may use the keyring."""
    return Settings(Paths(home, home, use_keyring=True))


async def seed(settings):
    async with Loom.open(settings) as loom:
        await say(loom, "Launch on 9 April")
        return loom.store.key


async def reopened(settings, prompt=None):
    async with Loom.open(settings, prompt=prompt) as loom:
        assert [hit.text for hit in await loom.memory.recall.search("launch")] == await holding(loom) != []
        return loom.store.key


async def test_the_files_are_private_and_unreadable(settings, home):
    async with Loom.open(settings) as loom:
        await say(loom, "Launch on 9 April")
        assert {path.stat().st_mode & 0o777 for path in home.glob("loom.*")} == {0o600}
        assert await loom.store.read(lambda db: db.value("PRAGMA journal_mode")) == "wal"
    stored = (home / "loom.db").read_bytes()
    assert b"Launch" not in stored
    assert not stored.startswith(b"SQLite")


@pytest.mark.parametrize("content", [None, "", "nonsense", "ab" * 32, "keyring", "passphrase zz zz"])
async def test_a_missing_or_wrong_key_changes_nothing(settings, home, content):
    await seed(settings)
    (home / "loom.key").unlink() if content is None else (home / "loom.key").write_text(content)
    before = {path: path.read_bytes() for path in home.iterdir()}

    with pytest.raises(KeyProblem, match="key"):
        await reopened(settings)

    assert {path: path.read_bytes() for path in home.iterdir()} == before


async def test_the_key_and_api_keys_go_in_a_keyring_that_answers(usual, home, desktop):
    key = await seed(usual)
    async with Loom.open(usual) as loom:
        assert await loom.secrets.set("SOME_API_KEY", "s3") == "keyring"
        assert await loom.secrets.get("SOME_API_KEY") == "s3"

    assert key.place is Place.KEYRING
    assert key.secret.hex() not in (home / "loom.key").read_text()
    Custody(usual, None, str).move(Place.FILE)
    assert list(desktop.held) == ["SOME_API_KEY"]


@pytest.mark.parametrize("backend", [null.Keyring, fail.Keyring, None])
async def test_a_keyring_that_drops_fails_or_hangs_means_a_key_file(usual, desktop, backend, monkeypatch):
    monkeypatch.setattr(patience, "_PATIENCE", 0.05)
    monkeypatch.setattr(patience, "_DIALOG_PATIENCE", 0.05)
    keyring.set_keyring(backend()) if backend else desktop.unlocked.clear()

    assert (await seed(usual)).place is Place.FILE
    async with Loom.open(usual) as loom:
        assert await loom.secrets.set("SOME_API_KEY", "s3") == "store"
        assert await loom.secrets.get("SOME_API_KEY") == "s3"


async def test_the_recovery_key_is_a_way_past_a_locked_keyring(usual, desktop, monkeypatch):
    recovery = recovery_key((await seed(usual)).secret)
    monkeypatch.setattr(patience, "_PATIENCE", 0.05)
    monkeypatch.setattr(patience, "_DIALOG_PATIENCE", 0.05)
    desktop.unlocked.clear()
    with pytest.raises(KeyProblem, match="key recover"):
        await reopened(usual)

    with monkeypatch.context() as once:
        once.setenv("LOOMTUI_RECOVERY_KEY", recovery)
        assert (await reopened(usual)).place is Place.RECOVERY
    with pytest.raises(KeyProblem):
        Custody(usual, None, str).recover("00" * 32, Place.FILE)
    Custody(usual, None, str).recover(recovery.upper(), Place.FILE)

    assert (await reopened(usual)).place is Place.FILE


async def test_a_passphrase_comes_from_a_prompt_or_a_command(settings):
    await seed(settings)
    Custody(settings, None, lambda: "tall ships").move(Place.PASSPHRASE)

    with pytest.raises(KeyProblem, match="key_command"):
        await reopened(settings)
    with pytest.raises(KeyProblem, match="not the store's passphrase"):
        await reopened(settings, lambda label: "small ships")
    await reopened(settings, lambda label: "tall ships")
    settings.update({"store.key_command": "echo tall ships"})
    assert (await reopened(settings)).place is Place.PASSPHRASE


async def test_rotating_and_turning_encryption_off_and_on_keep_everything(settings, home):
    first, custody = await seed(settings), Custody(settings, None, str)

    custody.rotate()
    assert (await reopened(settings)).secret != first.secret
    custody.turn_off()
    assert (await reopened(settings)).place is Place.NONE
    assert (home / "loom.db").read_bytes().startswith(b"SQLite")
    custody.move(Place.FILE)
    await reopened(settings)
    assert b"Launch" not in (home / "loom.db").read_bytes()


async def test_a_key_change_is_refused_while_the_store_is_open_or_would_expose_a_secret(settings):
    async with Loom.open(settings) as loom:
        await loom.secrets.set("SOME_API_KEY", "s3")
        with pytest.raises(StoreError, match="Another loomtui process"):
            Custody(settings, None, str).rotate()
    with pytest.raises(Refused, match="SOME_API_KEY"):
        Custody(settings, None, str).turn_off()


async def test_at_a_desktop_the_keyring_may_take_its_time_over_a_dialog(usual, desktop, monkeypatch, capsys):
    await seed(usual)
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.setattr(patience, "_PATIENCE", 0.01)
    monkeypatch.setattr(patience, "SPEAK_AFTER", 0.01)
    desktop.unlocked.clear()
    threading.Timer(0.5, desktop.unlocked.set).start()
    assert (await reopened(usual)).place is Place.KEYRING
    assert "Waiting for the system keyring" in capsys.readouterr().err
