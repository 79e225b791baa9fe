-- The user's edits of a mail card's recipients, subject and attachments. The latest one stands.
CREATE TABLE envelopes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    card INTEGER NOT NULL REFERENCES cards ON DELETE CASCADE,
    envelope TEXT NOT NULL  -- JSON
);
CREATE INDEX envelopes_card ON envelopes (card);
INSERT INTO erasable VALUES ('envelopes', 'envelope', NULL);
