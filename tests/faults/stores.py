"""Fills a store, and looks at what a fault left of it."""

import json
import random
from contextlib import closing, contextmanager

from loomtui.settings.settings import Settings
from loomtui.store import audit, backups, file, index
from loomtui.store.db import Db
from loomtui.store.keys import find_key

DECISION = "Launch on 9 April"
_WORDS = ["supplier", "contract", "launch", "budget", "clinic", "invoice", "office", "hiring", "pilot", "travel"]


def write_log(path, count):
    """A chat log of `count` different lines, which it returns."""
    chance = random.Random(count)
    lines = [f"Line {number}: {' '.join(chance.choices(_WORDS, k=12))}." for number in range(count)]
    path.write_text("\n".join(json.dumps({"id": f"m{number}", "text": text}) for number, text in enumerate(lines)))
    return lines


@contextmanager
def opened():
    settings = Settings()
    with closing(file.connect(settings.paths.store, find_key(settings).secret)) as connection:
        yield Db(connection, settings.clock)


def column(sql):
    with opened() as db:
        return db.column(sql)


def texts(table="records"):
    return sorted(column(f"SELECT text FROM {table}"))


def assert_sound(holding=None):
    """`holding` is the sorted texts of all its records."""
    with opened() as db:
        assert (backups.damage(db.connection), index.strays(db), audit.verify(db).ok) == ([], 0, True)
        assert holding is None or sorted(db.column("SELECT text FROM records")) == holding


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
