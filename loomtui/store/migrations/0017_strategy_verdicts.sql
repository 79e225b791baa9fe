-- What the loop's strategies made of each mail. A row with no `strategy` says that they all agreed with the reader.
CREATE TABLE strategy_verdicts (
    record INTEGER PRIMARY KEY REFERENCES records ON DELETE CASCADE,
    reader TEXT NOT NULL,  -- whose reading they were shown
    rules TEXT NOT NULL,  -- a hash of their versions and options; empty if one failed, so that they are asked again
    strategy TEXT,  -- the last that changed the verdict
    needs TEXT,
    priority INTEGER,
    why TEXT NOT NULL,
    forward_to TEXT
);
INSERT INTO erasable VALUES ('strategy_verdicts', 'why', ''), ('strategy_verdicts', 'forward_to', NULL);
