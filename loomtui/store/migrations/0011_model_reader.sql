-- The model reader's place in its queue.

ALTER TABLE uncurated ADD COLUMN read_to INTEGER NOT NULL DEFAULT 0;  -- characters of a long record read so far
ALTER TABLE uncurated ADD COLUMN alone INTEGER NOT NULL DEFAULT 0;  -- it shares a request only with its own thread

-- Bulk mail is not queued as it arrives. But a notice, such as a failed payment, may need the user.
CREATE TRIGGER notice_read AFTER INSERT ON readings WHEN new.reader = 'built-in' AND new.origin = 'notice' BEGIN
    INSERT OR IGNORE INTO uncurated (record, time) VALUES (new.record, new.time);
END;
-- A mail that turns out to be the user's own asks and promises the other way round.
CREATE TRIGGER record_owned_after_model AFTER UPDATE OF voice ON records WHEN new.voice != old.voice BEGIN
    DELETE FROM uncurated WHERE record = new.id AND read_to > 0;
    INSERT INTO uncurated (record, time) SELECT record, time FROM readings
    WHERE record = new.id AND reader != 'built-in' AND record NOT IN (SELECT record FROM uncurated);
END;
