"""The file that holds everything: its key, its connections, its migrations, and all SQL.

`Store` (`store.py`) is the open file. Other packages pass a function to its `read` or `write`, and that function gets a
`Db` (`db.py`): one connection inside one transaction. Most modules here are such functions for one subject, like
`claims.py` and `cards.py`.

Opening the store finds the key (`keys.py`), makes the file if it is missing (`readying.py`) and upgrades it
(`migrate.py`, with the SQL in `migrations/`). `backups.py` and `transfer.py` make backups and exports. `custody.py` has
the changes that need the store to themselves, such as a new key or a restore.
"""
