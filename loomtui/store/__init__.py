"""The file: key, connection, migrations, and all SQL."""
