-- Readings, what they did to the claims, and what the user has taught the built-in reader.

ALTER TABLE claims ADD COLUMN owed TEXT;  -- JSON: who owes it to whom
CREATE INDEX claims_owed ON claims (status) WHERE owed IS NOT NULL;

CREATE TABLE readings (
    record INTEGER PRIMARY KEY REFERENCES records ON DELETE CASCADE,
    time REAL NOT NULL,  -- the record's
    reader TEXT NOT NULL,
    needs TEXT NOT NULL,
    why TEXT NOT NULL,
    stakes INTEGER NOT NULL,
    at_stake TEXT NOT NULL,
    origin TEXT NOT NULL,
    for_me INTEGER NOT NULL,
    acts TEXT NOT NULL,  -- JSON; its only text is quoted from the record, and goes with it
    last_claim INTEGER NOT NULL,  -- the newest claim that there was when it was read
    matched INTEGER NOT NULL DEFAULT 0  -- whether it has been compared with the open claims
);
CREATE INDEX readings_time ON readings (time);
CREATE INDEX readings_unmatched ON readings (time) WHERE NOT matched;
INSERT INTO erasable VALUES ('readings', 'why', ''), ('readings', 'at_stake', '');

-- What each reading did, so that a better reading can take it back. `effect` is "made" or an outcome.
CREATE TABLE effects (
    record INTEGER NOT NULL REFERENCES records ON DELETE CASCADE,
    claim INTEGER NOT NULL REFERENCES claims ON DELETE CASCADE,
    effect TEXT NOT NULL,
    PRIMARY KEY (record, claim)
) WITHOUT ROWID;
CREATE INDEX effects_claim ON effects (claim);

-- A row outlives the user's ruling on it, so that the same words never raise the same doubt twice.
CREATE TABLE doubts (
    claim INTEGER NOT NULL REFERENCES claims ON DELETE CASCADE,
    record INTEGER NOT NULL REFERENCES records ON DELETE CASCADE,
    quote TEXT NOT NULL,
    settles INTEGER NOT NULL,
    reason TEXT NOT NULL,  -- the claim's `review_reason` while this doubt is open
    PRIMARY KEY (claim, record)
) WITHOUT ROWID;
CREATE INDEX doubts_record ON doubts (record);
CREATE TRIGGER doubt_removed AFTER DELETE ON doubts BEGIN
    UPDATE claims SET review_reason = NULL WHERE id = old.claim AND review_reason = old.reason;
END;

-- The user's word on what a mail needed.
CREATE TABLE lessons (
    record INTEGER PRIMARY KEY REFERENCES records ON DELETE CASCADE,
    needs TEXT NOT NULL,
    time REAL NOT NULL
);

-- Records that the built-in reader has yet to read: all that is first-hand prose.
CREATE TABLE unread (record INTEGER PRIMARY KEY REFERENCES records ON DELETE CASCADE, time REAL NOT NULL);
CREATE INDEX unread_time ON unread (time);
CREATE VIEW prose AS
    SELECT id, coalesce(time, learned) AS time FROM records
    WHERE layer != 'summaries' AND voice != 'inference' AND kind NOT IN ('statement', 'tool', 'event', 'row', 'commit');
CREATE TRIGGER record_unread AFTER INSERT ON records BEGIN
    INSERT INTO unread SELECT id, time FROM prose WHERE id = new.id;
END;
-- A mail that turns out to be the user's own asks and promises the other way round.
CREATE TRIGGER record_owned AFTER UPDATE OF voice ON records WHEN new.voice != old.voice BEGIN
    DELETE FROM unread WHERE record = new.id;
    INSERT INTO unread SELECT id, time FROM prose WHERE id = new.id;
END;
INSERT INTO unread SELECT id, time FROM prose WHERE time >= (SELECT max(learned) FROM records) - 30 * 86400;
