import pytest

from loomtui.domain.errors import BadInput, Refused
from loomtui.domain.records import Voice
from loomtui.loom import Loom
from loomtui.settings.paths import Paths
from loomtui.settings.settings import Settings
from loomtui.store import audit, file, migrate
from loomtui.store.custody import Custody
from loomtui.store.errors import KeyProblem, StoreError
from loomtui.store.keys import find_key, recovery_key
from tests.support.claims import heard, holding, on, say


@pytest.fixture
def elsewhere(tmp_path):
    settings = Settings(Paths.under(tmp_path / "other"))
    settings.update({"embedding.name": "none"})
    return settings


@pytest.fixture
async def export(settings, tmp_path):
    async with Loom.open(settings) as loom:
        await say(loom, "Launch on 12 March", about="launch", valid_from=on(1, 1), people=("Ana",))
        await say(loom, "Launch on 2 May", Voice.OUTSIDE, about="launch", sources=(await heard(loom, "2 May? 東京"),))
        await loom.memory.eraser.forget((await say(loom, "A slip")).id)
        await loom.memory.retention.pin("c1", True)
        await loom.secrets.set("SOME_API_KEY", "sk-very-secret")
        assert await loom.cards.list()
        await loom.copies.export(tmp_path / "all.jsonl")
    return tmp_path / "all.jsonl"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
async def test_an_export_comes_back_line_for_line(export, elsewhere, tmp_path, encoding):
    (tmp_path / "saved.jsonl").write_text(export.read_text(), encoding, newline="\r\n")

    Custody(elsewhere, None, str).load(tmp_path / "saved.jsonl", replace=False)

    async with Loom.open(elsewhere) as loom:
        await loom.copies.export(tmp_path / "again.jsonl")
        assert (tmp_path / "again.jsonl").read_text() == export.read_text()
        assert "r2" in [hit.id for hit in await loom.memory.recall.search("東京")]
        assert (await loom.store.read(audit.verify)).ok
        assert (await say(loom, "New")).id == "c4"
    assert "sk-very-secret" not in export.read_text()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda lines: lines[:-1], "incomplete"),
        (lambda lines: lines[:3] + lines[4:], "incomplete"),
        (lambda lines: [*lines[:3], "{oops", *lines[3:]], "line 4"),
        (lambda lines: [*lines[:3], '{"table": "secrets", "row": {}}'], "line 4"),
        (lambda lines: ['{"loomtui_export": 1, "store_format": 999}'], "newer"),
        (lambda lines: ['{"text": "hello"}'], "ingest"),
    ],
)
async def test_a_bad_export_is_refused_whole(export, elsewhere, spoil, cause):
    export.write_text("\n".join(spoil(export.read_text().splitlines())))

    with pytest.raises(BadInput, match=cause):
        Custody(elsewhere, None, str).load(export, replace=False)

    async with Loom.open(elsewhere) as loom:
        assert await holding(loom, every_status=True) == []


async def test_an_import_replaces_a_used_store_only_when_told_and_keeps_it(export, settings):
    with pytest.raises(Refused, match="--replace"):
        Custody(settings, None, str).load(export, replace=False)

    Custody(settings, None, str).load(export, replace=True)

    assert len(list(settings.paths.backups.glob("*before-import.db"))) == 1
    async with Loom.open(settings) as loom:
        assert await loom.secrets.get("SOME_API_KEY") == "sk-very-secret"


async def test_a_backup_is_restored_after_a_key_change_over_damage_and_on_a_new_machine(settings, elsewhere):
    async with Loom.open(settings) as loom:
        await say(loom, "Before")
        backup, recovery = await loom.copies.backup(), recovery_key(loom.store.key.secret)
        await say(loom, "After")
        with pytest.raises(Refused):
            await loom.copies.backup(settings.paths.store)

    Custody(settings, None, str).rotate()
    Custody(settings, None, str).restore(backup)
    async with Loom.open(settings) as loom:
        assert await holding(loom) == ["Before"]
        second = await loom.copies.backup()

    settings.paths.store.write_bytes(b"ruined" * 9000)
    assert Custody(settings, None, str).restore(second).read_bytes().startswith(b"ruined")

    with pytest.raises(KeyProblem, match="--recovery-key"):
        Custody(elsewhere, None, str).restore(backup)
    Custody(elsewhere, None, str).restore(backup, recovery)
    for place in (settings, elsewhere):
        async with Loom.open(place) as loom:
            assert await holding(loom) == ["Before"]


async def test_an_older_store_is_backed_up_and_migrated_and_a_newer_one_is_left_alone(settings):
    connection = file.connect(settings.paths.store, key := find_key(settings).secret)
    migrate.migrate(connection, list, up_to=1)
    connection.close()

    async with Loom.open(settings) as loom:
        assert await loom.store.read(lambda db: migrate.version_of(db.connection)) == max(migrate.migrations())
        await loom.store.write(lambda db: db.run("PRAGMA user_version = 999"))

    [backup] = settings.paths.backups.glob("*before-upgrade.db")
    assert file.opens(backup, key)
    before = settings.paths.store.read_bytes()
    with pytest.raises(StoreError, match="newer loomtui"):
        async with Loom.open(settings):
            pass
    assert settings.paths.store.read_bytes() == before


@pytest.mark.parametrize("tampering", ["UPDATE audit SET actor = 'x' WHERE id = 1", "DELETE FROM audit WHERE id = 2"])
async def test_a_changed_or_shortened_audit_log_is_noticed(loom, tampering):
    for event in ("one", "two"):
        await loom.store.write(lambda db, event: audit.append(db, db.now, event, "user"), event)
    assert (await loom.store.read(audit.verify)).ok

    await loom.store.write(lambda db: db.run(tampering))

    assert not (await loom.store.read(audit.verify)).ok
