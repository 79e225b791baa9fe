CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    "trigger" TEXT NOT NULL,
    actor TEXT NOT NULL,
    started REAL NOT NULL,
    dry INTEGER NOT NULL,
    outcome TEXT
);
CREATE INDEX runs_started ON runs (started);

CREATE TABLE cards (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    status TEXT NOT NULL,
    proposer TEXT NOT NULL,
    run TEXT,
    proposal TEXT NOT NULL,  -- JSON
    grounds TEXT NOT NULL DEFAULT '',
    explicit INTEGER NOT NULL DEFAULT 0,
    stale INTEGER NOT NULL DEFAULT 0,
    choice INTEGER,
    goal TEXT,  -- apart from the proposal, so that forgetting a goal does not take its cards along
    parent INTEGER REFERENCES cards ON DELETE SET NULL,
    created REAL NOT NULL,
    changed REAL NOT NULL,
    until REAL,
    note TEXT
);
CREATE INDEX cards_status ON cards (status);
CREATE INDEX cards_changed ON cards (changed);
CREATE INDEX cards_parent ON cards (parent) WHERE parent IS NOT NULL;

-- Keyed hashes of every cause that ever made a card. They outlive a forgotten card, so that it is not made again.
CREATE TABLE causes (hash BLOB PRIMARY KEY, card INTEGER REFERENCES cards ON DELETE SET NULL) WITHOUT ROWID;
CREATE INDEX causes_card ON causes (card);

CREATE TABLE rulings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    card INTEGER NOT NULL REFERENCES cards ON DELETE CASCADE,
    what TEXT NOT NULL,
    channel TEXT NOT NULL,
    time REAL NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0,
    before TEXT NOT NULL  -- JSON, without text
);
CREATE INDEX rulings_card ON rulings (card);
CREATE INDEX rulings_time ON rulings (time);

-- An intent is written before its action is tried, so that a crash cannot hide a try.
CREATE TABLE intents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    card INTEGER REFERENCES cards ON DELETE CASCADE,
    run TEXT,
    key TEXT NOT NULL,
    action TEXT NOT NULL,  -- JSON
    state TEXT NOT NULL,  -- queued, acting, finished or undone
    tried INTEGER NOT NULL,  -- whether this key may already have reached the world
    not_before REAL NOT NULL,
    snapshot TEXT,  -- JSON: what reverting it restores
    receipt TEXT  -- JSON
);
CREATE INDEX intents_card ON intents (card);
CREATE INDEX intents_state ON intents (state, not_before);

-- Drafts of a card, and plans and work of a goal, hypothesis or task.
CREATE TABLE versions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    card INTEGER REFERENCES cards ON DELETE CASCADE,
    claim INTEGER REFERENCES claims ON DELETE CASCADE,
    author TEXT NOT NULL,
    time REAL NOT NULL,
    text TEXT NOT NULL,
    evidence TEXT NOT NULL
);
CREATE INDEX versions_card ON versions (card);
CREATE INDEX versions_claim ON versions (claim);

-- What scheduled briefs and jobs had to say.
CREATE TABLE briefs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    time REAL NOT NULL,
    text TEXT NOT NULL,
    read INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE goals (claim INTEGER PRIMARY KEY REFERENCES claims ON DELETE CASCADE, success TEXT, stop TEXT);
CREATE TABLE tasks (
    claim INTEGER PRIMARY KEY REFERENCES claims ON DELETE CASCADE,
    mark TEXT NOT NULL,  -- JSON
    reason TEXT,
    why TEXT
);

-- The user's standing rules. `class` is "level", "mute" or "confirm".
CREATE TABLE rules (
    class TEXT NOT NULL,
    subject TEXT NOT NULL,
    target TEXT NOT NULL,
    value TEXT NOT NULL,
    since REAL NOT NULL,
    PRIMARY KEY (class, subject, target)
) WITHOUT ROWID;

CREATE INDEX claims_due ON claims (due) WHERE due IS NOT NULL;
CREATE INDEX claims_review ON claims (id) WHERE review_reason IS NOT NULL;
CREATE INDEX claims_hypotheses ON claims (status) WHERE basis = 'hypothesis';
CREATE INDEX records_mail_sender ON records (details ->> '$.mail.sender', time) WHERE kind = 'mail';
CREATE INDEX records_requests ON records (id) WHERE details ->> '$.request.open';
CREATE INDEX records_events ON records (details ->> '$.event.uid') WHERE details ->> '$.event.uid' IS NOT NULL;

INSERT INTO erasable VALUES
    ('cards', 'proposal', NULL),
    ('cards', 'note', '[forgotten]'),
    ('intents', 'action', NULL),
    ('intents', 'receipt', '{"outcome":"unverified","detail":"[forgotten]"}'),
    ('versions', 'text', NULL),
    ('versions', 'evidence', NULL),
    ('briefs', 'text', NULL),
    ('goals', 'success', '[forgotten]'),
    ('goals', 'stop', '[forgotten]'),
    ('tasks', 'reason', '[forgotten]'),
    ('tasks', 'why', '[forgotten]');
