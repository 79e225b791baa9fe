-- Where each connector has got to. Its settings are in config.toml.
CREATE TABLE connectors (
    name TEXT PRIMARY KEY,
    setup BLOB NOT NULL, -- a hash of the settings that this row holds for
    cursor TEXT NOT NULL DEFAULT '{}',
    last_sync REAL,
    error TEXT,
    failures INTEGER NOT NULL DEFAULT 0,
    retry_at REAL,
    skipped TEXT -- what the last sync that passed over anything could not read
);

INSERT INTO erasable VALUES ('connectors', 'skipped', '');
