-- Vectors, retention, curation and digests. `item` is an id of the `items` table.

-- One signed byte a dimension, for sqlite-vec. meta's `vectors.space` names the one model that made them all.
CREATE TABLE vectors (item INTEGER PRIMARY KEY, vector BLOB NOT NULL);
-- One bit a dimension. Kept apart, so that reading them all decrypts an eighth as much.
CREATE TABLE sketches (item INTEGER PRIMARY KEY, bits BLOB NOT NULL);
CREATE TABLE unembedded (item INTEGER PRIMARY KEY);
INSERT INTO unembedded SELECT id FROM items;

-- The latest changes, by which each process keeps its copy of `items` and `sketches` current.
CREATE TABLE item_changes (id INTEGER PRIMARY KEY, item INTEGER NOT NULL);
CREATE TRIGGER item_changes_trimmed AFTER INSERT ON item_changes WHEN new.id % 1000 = 0 BEGIN
    DELETE FROM item_changes WHERE id < new.id - 20000;
END;

CREATE TRIGGER item_added AFTER INSERT ON items BEGIN
    INSERT OR IGNORE INTO unembedded VALUES (new.id);
    INSERT INTO item_changes (item) VALUES (new.id);
END;
CREATE TRIGGER item_updated AFTER UPDATE ON items BEGIN INSERT INTO item_changes (item) VALUES (new.id); END;
CREATE TRIGGER item_removed AFTER DELETE ON items BEGIN
    DELETE FROM vectors WHERE item = old.id;
    DELETE FROM sketches WHERE item = old.id;
    DELETE FROM unembedded WHERE item = old.id;
    INSERT INTO item_changes (item) VALUES (old.id);
END;
CREATE TRIGGER sketch_added AFTER INSERT ON sketches BEGIN INSERT INTO item_changes (item) VALUES (new.item); END;

-- Outlives a rebuild of the index, so it follows the records and claims themselves.
CREATE TABLE uses (
    item INTEGER PRIMARY KEY,
    count INTEGER NOT NULL DEFAULT 0,
    last REAL,
    pinned INTEGER NOT NULL DEFAULT 0
);
CREATE TRIGGER records_leave_uses AFTER DELETE ON records BEGIN DELETE FROM uses WHERE item = old.id; END;
CREATE TRIGGER claims_leave_uses AFTER DELETE ON claims BEGIN DELETE FROM uses WHERE item = -old.id; END;

-- Records that a model has yet to read. One with a `failure` waits for `curate --retry`.
CREATE TABLE uncurated (
    record INTEGER PRIMARY KEY REFERENCES records ON DELETE CASCADE,
    time REAL NOT NULL,
    taken_until REAL NOT NULL DEFAULT 0,
    failure TEXT
);
CREATE INDEX uncurated_time ON uncurated (time);

-- One row for each day, week and month in which a conversation has records.
CREATE TABLE digests (
    id INTEGER PRIMARY KEY,
    source INTEGER NOT NULL,  -- 0 for a named thread, which may run across sources
    thread TEXT NOT NULL,     -- '' for the records of a source that belong to no thread
    period TEXT NOT NULL,
    start REAL NOT NULL,
    finish REAL NOT NULL,
    stale INTEGER NOT NULL DEFAULT 1,  -- how many times its records have changed since it was written
    material BLOB,            -- a keyed hash of what it was written from
    record INTEGER REFERENCES records ON DELETE SET NULL,
    UNIQUE (source, thread, period, start)
);
CREATE INDEX digests_record ON digests (record) WHERE record IS NOT NULL;
CREATE INDEX digests_stale ON digests (finish) WHERE stale;
CREATE TRIGGER thread_leaves_digests AFTER DELETE ON records WHEN old.thread IS NOT NULL BEGIN
    DELETE FROM digests WHERE source = 0 AND thread = old.thread
        AND NOT EXISTS (SELECT 1 FROM records WHERE thread = old.thread);
END;

-- A digest that was erased with one of its records is written again from the rest.
CREATE TRIGGER digest_erased AFTER UPDATE OF record ON digests WHEN new.record IS NULL AND old.record IS NOT NULL BEGIN
    UPDATE digests SET stale = stale + 1 WHERE id = new.id;
END;
-- So is one whose material has become local-only, which the new one will then be too.
CREATE TRIGGER source_made_local AFTER UPDATE OF local_only ON sources WHEN new.local_only > old.local_only BEGIN
    DELETE FROM records WHERE id IN (
        SELECT summary FROM covers WHERE record IN (SELECT id FROM records WHERE source = new.id));
END;
