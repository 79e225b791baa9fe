CREATE TABLE conversations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    title TEXT NOT NULL DEFAULT '',  -- only if the user named it
    strategy TEXT,
    model TEXT,
    options TEXT NOT NULL DEFAULT '{}',
    draft TEXT NOT NULL DEFAULT '',
    updated REAL NOT NULL,
    tokens INTEGER NOT NULL DEFAULT 0,
    cost REAL NOT NULL DEFAULT 0
);

-- A tree. `shown` marks the current branch, so that any page of it is one indexed read.
CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    parent INTEGER NOT NULL,  -- 0 for a first message
    depth INTEGER NOT NULL,
    shown INTEGER NOT NULL DEFAULT 1,
    role TEXT NOT NULL,
    status TEXT NOT NULL,
    time REAL NOT NULL,
    writer INTEGER,  -- the process that is writing it
    record INTEGER,
    strategy TEXT,
    model TEXT,
    remote INTEGER NOT NULL DEFAULT 0,
    tokens INTEGER NOT NULL DEFAULT 0,
    cost REAL NOT NULL DEFAULT 0,
    uses TEXT NOT NULL DEFAULT '[]',  -- the items that its run was given
    text TEXT NOT NULL,
    details TEXT NOT NULL DEFAULT '{}'
);
CREATE INDEX messages_branch ON messages (conversation, shown, depth);
CREATE INDEX messages_parent ON messages (conversation, parent);
CREATE INDEX messages_record ON messages (record) WHERE record IS NOT NULL;
CREATE INDEX messages_writer ON messages (writer) WHERE writer IS NOT NULL;

CREATE TABLE attachments (
    id INTEGER PRIMARY KEY,
    message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    name TEXT NOT NULL,
    media_type TEXT NOT NULL,
    text TEXT NOT NULL,
    data TEXT NOT NULL
);
CREATE INDEX attachments_message ON attachments (message);

CREATE TABLE traces (message INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE, trace TEXT NOT NULL);

-- A strategy's state as it was after a reply, so that each branch has its own.
CREATE TABLE strategy_states (
    message INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    conversation INTEGER NOT NULL,
    strategy TEXT NOT NULL,
    state TEXT NOT NULL
);
CREATE INDEX strategy_states_conversation ON strategy_states (conversation, strategy);

-- What a strategy keeps between ticks.
CREATE TABLE loop_states (strategy TEXT NOT NULL, remote INTEGER NOT NULL, state TEXT NOT NULL, UNIQUE (strategy, remote));

INSERT INTO erasable VALUES
    ('loop_states', 'state', NULL),
    ('conversations', 'title', ''),
    ('conversations', 'draft', ''),
    ('messages', 'text', '[forgotten]'),
    ('messages', 'details', '{}'),
    ('attachments', 'text', NULL),
    ('traces', 'trace', NULL),
    ('strategy_states', 'state', NULL);

CREATE TRIGGER records_leave_messages AFTER DELETE ON records BEGIN
    UPDATE messages SET text = '[forgotten]', record = NULL WHERE record = old.id;
END;

-- A reply may retell a source without citing it. Once that source is local-only, the reply leaves recall.
CREATE TRIGGER sources_withdraw_replies AFTER UPDATE OF local_only ON sources WHEN new.local_only > old.local_only BEGIN
    UPDATE records SET retired = 1 WHERE id IN (
        SELECT m.record FROM messages m, json_each(m.uses) used
        WHERE m.record IS NOT NULL AND m.time >= (SELECT min(learned) FROM records WHERE source = new.id)
            AND used.value IN (
                SELECT id FROM records WHERE source = new.id
                UNION ALL SELECT -claim FROM records r JOIN quotes q ON q.record = r.id WHERE r.source = new.id)
    ) AND source != new.id;
    DELETE FROM items WHERE changes() AND id IN (SELECT id FROM records WHERE kind = 'turn' AND retired);
END;

-- A summary in a strategy's state, or a later prompt, may hold a forgotten message in other words.
CREATE TRIGGER messages_forgotten AFTER UPDATE OF text ON messages WHEN new.text = '[forgotten]' BEGIN
    UPDATE messages SET details = '{}' WHERE id = new.id;
    DELETE FROM attachments WHERE message = new.id;
    DELETE FROM strategy_states WHERE conversation = new.conversation AND message >= new.id;
    DELETE FROM traces WHERE message IN (SELECT id FROM messages WHERE conversation = new.conversation AND id >= new.id);
END;
