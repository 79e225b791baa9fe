-- Records up to this one were made by older readers. Reading their file again corrects them.
INSERT INTO meta SELECT 'intake.outdated_through', max(id) FROM records HAVING count(*);

-- A keyed hash of the first words of each mail, by which a quotation of it is recognised in any thread.
CREATE TABLE mail_openings (record INTEGER PRIMARY KEY REFERENCES records ON DELETE CASCADE, opening BLOB NOT NULL);
CREATE INDEX mail_openings_opening ON mail_openings (opening);
CREATE INDEX records_quoted ON records (thread) WHERE kind = 'quoted';

-- What a file held when it was last read to its end, so that it need not be parsed again until it changes.
CREATE TABLE file_stamps (
    source INTEGER PRIMARY KEY REFERENCES sources ON DELETE CASCADE,
    digest BLOB NOT NULL,
    records INTEGER NOT NULL,
    skipped TEXT NOT NULL,  -- JSON: the path and the reason of each thing that was left out
    day TEXT                -- the only day on which it holds, for a file with repeating events
);
INSERT INTO erasable VALUES ('file_stamps', 'skipped', NULL);

-- The people who are known from an address book, though no claim may mention them yet.
CREATE TABLE contacts (
    record INTEGER PRIMARY KEY REFERENCES records ON DELETE CASCADE,
    entity INTEGER NOT NULL REFERENCES entities ON DELETE CASCADE
);
CREATE INDEX contacts_entity ON contacts (entity);
