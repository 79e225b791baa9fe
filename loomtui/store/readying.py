"""Gets the store's file ready for use: made if it is missing, and upgraded if it is old."""

from contextlib import closing

from loomtui.settings.paths import replace_durably
from loomtui.settings.settings import Settings
from loomtui.store import backups, file
from loomtui.store.keys import Key
from loomtui.store.migrate import migrate


def make_ready(settings: Settings, key: Key) -> None:
    """The caller keeps other processes from doing the same."""
    path = settings.paths.store
    if file.is_new(path):
        with backups.building(path) as partial:
            with closing(file.connect(partial, key.secret)) as connection:
                migrate(connection, lambda: None)
                file.fold_log(connection)
            backups.remove_database(path)  # The log of a store that was deleted would be read into this one.
            replace_durably(partial, path)
        return
    with closing(file.connect(path, key.secret)) as connection:
        safety = backups.dated_path(settings.paths, settings.clock.now(), "before-upgrade")
        migrate(connection, lambda: backups.copy(connection, key.secret, safety))
