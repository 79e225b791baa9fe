-- A long record now has a vector for each of its passages, one after another in its row of `vectors` and `sketches`.
-- The vector of its opening serves until those are made.
INSERT OR IGNORE INTO unembedded SELECT id FROM items WHERE id > 0 AND length > 1000;
