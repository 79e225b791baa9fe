-- Times are seconds since 1970. AUTOINCREMENT keeps the id of something forgotten from being used again.

CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO meta VALUES ('hash_key', json_quote(lower(hex(randomblob(32)))));

CREATE TABLE secrets (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE audit (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time REAL NOT NULL,
    event TEXT NOT NULL,
    actor TEXT NOT NULL,
    subject TEXT,
    detail TEXT NOT NULL,
    hash TEXT NOT NULL
);
CREATE INDEX audit_subject ON audit (subject);

CREATE TABLE sources (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    local_only INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE records (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source INTEGER NOT NULL REFERENCES sources,
    fingerprint BLOB NOT NULL,
    layer TEXT NOT NULL,
    kind TEXT NOT NULL,
    voice TEXT NOT NULL,
    source_id TEXT,
    thread TEXT,
    author TEXT,
    time REAL,
    learned REAL NOT NULL,
    retired INTEGER NOT NULL DEFAULT 0,
    title TEXT,
    place TEXT,
    text TEXT NOT NULL,
    details TEXT  -- JSON: mail, event, request, meta
);
CREATE INDEX records_fingerprint ON records (fingerprint);
CREATE INDEX records_source ON records (source, source_id);
CREATE INDEX records_thread ON records (thread, time);
CREATE INDEX records_kind ON records (kind, time);

-- Which records a summary stands for.
CREATE TABLE covers (
    summary INTEGER NOT NULL REFERENCES records ON DELETE CASCADE,
    record INTEGER NOT NULL REFERENCES records ON DELETE CASCADE,
    PRIMARY KEY (summary, record)
) WITHOUT ROWID;
CREATE INDEX covers_record ON covers (record);

CREATE TABLE claims (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    text TEXT NOT NULL,
    fingerprint BLOB NOT NULL,
    kind TEXT NOT NULL,
    basis TEXT NOT NULL,
    about TEXT,
    topic TEXT NOT NULL,
    voice TEXT NOT NULL,
    author TEXT,
    confidence REAL NOT NULL,
    valid_from REAL NOT NULL,
    valid_until REAL,
    learned REAL NOT NULL,
    due REAL,
    accepted INTEGER NOT NULL,
    contests INTEGER NOT NULL,
    restated REAL,
    revoked_at REAL,
    done_at REAL,
    overruled_at REAL,
    overruled_by INTEGER REFERENCES claims ON DELETE SET NULL,
    review_reason TEXT,
    -- Worked out from the columns above, and right between steady_from and steady_until.
    status TEXT NOT NULL DEFAULT 'proposed',
    superseded_by INTEGER REFERENCES claims ON DELETE SET NULL,
    rivals TEXT NOT NULL DEFAULT '',
    changed REAL,
    steady_from REAL,
    steady_until REAL
);
CREATE INDEX claims_topic ON claims (topic);
CREATE INDEX claims_fingerprint ON claims (fingerprint);
CREATE INDEX claims_status ON claims (status, kind);
CREATE INDEX claims_steady_from ON claims (steady_from);
CREATE INDEX claims_steady_until ON claims (steady_until);
CREATE INDEX claims_superseded_by ON claims (superseded_by) WHERE superseded_by IS NOT NULL;
CREATE INDEX claims_overruled_by ON claims (overruled_by) WHERE overruled_by IS NOT NULL;

CREATE TABLE quotes (
    claim INTEGER NOT NULL REFERENCES claims ON DELETE CASCADE,
    record INTEGER NOT NULL REFERENCES records ON DELETE CASCADE,
    quote TEXT NOT NULL,
    PRIMARY KEY (claim, record)
) WITHOUT ROWID;
CREATE INDEX quotes_record ON quotes (record);

CREATE TABLE links (
    claim INTEGER NOT NULL REFERENCES claims ON DELETE CASCADE,
    relation TEXT NOT NULL,
    target INTEGER NOT NULL REFERENCES claims ON DELETE CASCADE,
    PRIMARY KEY (claim, relation, target)
) WITHOUT ROWID;
CREATE INDEX links_target ON links (target);

CREATE TABLE claim_events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    claim INTEGER NOT NULL REFERENCES claims ON DELETE CASCADE,
    time REAL NOT NULL,
    what TEXT NOT NULL,
    other TEXT
);
CREATE INDEX claim_events_claim ON claim_events (claim);
CREATE INDEX claim_events_time ON claim_events (time);

CREATE TABLE entities (id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, name TEXT NOT NULL);
CREATE TABLE aliases (
    kind TEXT NOT NULL,
    folded TEXT NOT NULL,
    alias TEXT NOT NULL,
    entity INTEGER NOT NULL REFERENCES entities ON DELETE CASCADE,
    PRIMARY KEY (kind, folded)
) WITHOUT ROWID;
CREATE INDEX aliases_entity ON aliases (entity);
CREATE TABLE mentions (
    entity INTEGER NOT NULL REFERENCES entities ON DELETE CASCADE,
    claim INTEGER NOT NULL REFERENCES claims ON DELETE CASCADE,
    PRIMARY KEY (entity, claim)
) WITHOUT ROWID;
CREATE INDEX mentions_claim ON mentions (claim);

-- All that recall can find: a record under its id, a claim under minus its id. The rows are narrow, so
-- filtering and ranking need not decrypt any text. Like `words`, this can be rebuilt from the tables above.
CREATE TABLE items (
    id INTEGER PRIMARY KEY,
    layer TEXT NOT NULL,
    kind TEXT NOT NULL,
    time REAL NOT NULL,
    source INTEGER,
    author TEXT,
    thread TEXT,
    length INTEGER NOT NULL  -- of its text, in bytes
);
CREATE INDEX items_layer ON items (layer, time);

CREATE VIRTUAL TABLE words USING fts5(
    text, title, author, content = '', contentless_delete = 1, tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE TRIGGER items_leave_words AFTER DELETE ON items BEGIN DELETE FROM words WHERE rowid = old.id; END;
CREATE TRIGGER records_leave_items AFTER DELETE ON records BEGIN DELETE FROM items WHERE id = old.id; END;
CREATE TRIGGER claims_leave_items AFTER DELETE ON claims BEGIN DELETE FROM items WHERE id = -old.id; END;

-- Keyed hashes of what was forgotten, so that no sync brings it back.
CREATE TABLE tombstones (fingerprint BLOB PRIMARY KEY) WITHOUT ROWID;

-- Columns elsewhere that may hold copies of remembered text; their tables must have rowids. Where such a
-- column names a forgotten id or holds the opening of forgotten text, `forget` sets it to `replacement`,
-- or deletes the row if that is NULL.
CREATE TABLE erasable (
    table_name TEXT NOT NULL,
    column_name TEXT NOT NULL,
    replacement TEXT,
    PRIMARY KEY (table_name, column_name)
) WITHOUT ROWID;
