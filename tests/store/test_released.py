"""A store from each release must open, whole, for ever. Each is the fictional demo, so its key is no secret.

To add one: `python -m tests.store.test_released`.
"""

import asyncio
import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from loomtui import __version__
from loomtui.demo.story import build
from loomtui.domain.plain import plain
from loomtui.domain.records import Layer
from loomtui.loom import Loom
from loomtui.settings.paths import Paths
from loomtui.settings.settings import Settings
from loomtui.store import backups, index, migrate, readings, records, sources
from loomtui.store.custody import Custody
from loomtui.store.db import Db
from loomtui.store.listing import Filter
from tests.support.programs import ROOT
from tests.support.scenes import TODAY

RELEASED = Path(__file__).with_name("released")
WORDED = ("/will", "tasks/why", "tasks/detail", "choices/label")
REWRITTEN = ("/title", "/why")  # A conflict card is written anew from its claims.


async def contents(loom):
    """What a user would miss, in its public form."""
    browse = loom.memory.browse
    ids = [id for layer in Layer for id in await browse.ids(layer, Filter())]
    found = {
        "items": await browse.fetch(ids),
        "cards": {card.id: card for card in await loom.cards.list(every_status=True)},
        "messages": [await loom.chat.messages(conversation.id) for conversation in await loom.chat.list()],
        "tasks": (await loom.runtime.frontier.tree()).tasks,
        "people": await loom.memory.people.every(),
        "pinned": await loom.memory.retention.pinned(),
    }
    return plain(found, loom.settings.clock.zone)


def assert_holds(now, then, where=""):
    """A later release may add fields, and word what it does not store in another way."""
    if isinstance(then, dict):
        worded = WORDED + REWRITTEN if then.get("type") == "conflict" else WORDED
        for key, value in then.items():
            if not f"{where}/{key}".endswith(worded):
                assert_holds(now[key], value, f"{where}/{key}")
    elif where == "/people":
        known = {person["id"]: person for person in now}
        for person in then:  # Mail may bring more people, and more addresses for each.
            assert set(person.pop("aliases")) <= set(known[person["id"]]["aliases"])
            assert_holds(known[person["id"]], person, "/person")
    elif isinstance(then, list):
        for one, other in zip(now, then, strict=True):
            assert_holds(one, other, where)
    else:
        assert now == then, where


@pytest.mark.parametrize("way", ["store", "export"])
@pytest.mark.parametrize("release", sorted(RELEASED.iterdir()), ids=lambda folder: folder.name)
async def test_it_opens_whole(release, way, home):
    shutil.copytree(release, home, dirs_exist_ok=True)
    settings = Settings()
    if way == "export":
        Custody(settings, None, str).load(home / "export.jsonl", replace=True)

    async with Loom.open(settings) as loom:
        assert_holds(await contents(loom), json.loads((release / "contents.json").read_text()))
        assert (await loom.runtime.activity.verify()).ok
        assert await loom.store.maintain(lambda db: (backups.damage(db.connection), index.strays(db))) == ([], 0)
        assert "night cover" in (await loom.memory.recall.search("night cover"))[0].text


async def test_an_upgraded_store_has_its_last_30_days_read(home):
    shutil.copytree(RELEASED / "0.1.0", home, dirs_exist_ok=True)
    async with Loom.open(Settings()) as loom:
        loom.settings.update({"embedding.name": "none"})
        await loom.memory.reader.run()
        mails = await loom.store.read(records.select, "r.kind = 'mail'")
        read = await loom.store.read(readings.many, [mail.id for mail in mails])
        ages = {mail.id: (loom.settings.clock.now() - mail.when).days for mail in mails}
        assert set(read) == {id for id, days in ages.items() if days < 30} != set(ages)


def test_no_two_migrations_share_a_number():
    """One of them would silently never run."""
    assert sorted(migrate.FOLDER.glob("*.sql")) == list(migrate.migrations().values())


async def add_this_release():
    os.environ.update(LOOMTUI_NOW=TODAY, TZ="Europe/Berlin")
    (target := RELEASED / __version__).mkdir()
    with tempfile.TemporaryDirectory(prefix="demo-") as folder:
        await build(home := Path(folder))
        settings = Settings(Paths.under(home))
        settings.update({"me.timezone": "Europe/Berlin", "embedding": None})
        async with Loom.open(settings) as loom:
            for source in await loom.memory.intake.sources():
                await loom.store.write(sources.rename, source.name, source.name.replace(folder, "/fictional"))
            cards = {card.type: card.id for card in await loom.cards.list()}
            await loom.cards.edit(cards["reply"], "Yes, it can.")
            await loom.cards.approve(cards["reply"])
            await loom.cards.skip(cards["invitation"], "Too far")
            await loom.memory.retention.pin("c2", True)
            await loom.memory.eraser.forget((await loom.memory.recall.search("ready for spring"))[0].id)
            await loom.runtime.loop.tick()
            for table, column, path in (("traces", "trace", ROOT), ("intents", "receipt", folder)):
                statement = f"UPDATE {table} SET {column} = replace({column}, ?, '/fictional')"
                await loom.store.write(Db.run, statement, str(path))
            settings.update({"embedding.name": "none"})  # The vectors stay, and the tests need no model.
            (home / "contents.json").write_text(json.dumps(await contents(loom), separators=(",", ":")))
            await loom.copies.export(home / "export.jsonl")
        for name in ("loom.db", "loom.key", "config.toml", "contents.json", "export.jsonl"):
            shutil.copyfile(home / name, target / name)


if __name__ == "__main__":
    asyncio.run(add_this_release())
