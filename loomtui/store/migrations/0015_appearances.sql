-- The people in each mail and event. Someone who is known only from these goes when the last of them is forgotten.
CREATE TABLE appearances (
    record INTEGER NOT NULL REFERENCES records ON DELETE CASCADE,
    entity INTEGER NOT NULL REFERENCES entities ON DELETE CASCADE,
    PRIMARY KEY (entity, record)
) WITHOUT ROWID;
CREATE INDEX appearances_record ON appearances (record);
