-- Bearer tokens of the HTTP API. Only a hash of each is kept.
CREATE TABLE tokens (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    hash BLOB NOT NULL UNIQUE,
    scopes TEXT NOT NULL,
    mine INTEGER NOT NULL,
    created REAL NOT NULL,
    revoked REAL
);
CREATE UNIQUE INDEX tokens_name ON tokens (name) WHERE revoked IS NULL;

-- Work handed to an outside agent. Any process can follow it here, or ask for it to stop.
CREATE TABLE delegations (
    card INTEGER PRIMARY KEY REFERENCES cards ON DELETE CASCADE,
    agent TEXT NOT NULL,
    task TEXT NOT NULL,
    state TEXT NOT NULL,
    started REAL NOT NULL,
    progress TEXT NOT NULL DEFAULT ''
);
INSERT INTO erasable VALUES ('delegations', 'progress', '[forgotten]');
