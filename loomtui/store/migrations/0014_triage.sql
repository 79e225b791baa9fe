-- By how many steps the user has raised a card. Negative where they lowered it.
ALTER TABLE cards ADD COLUMN raised INTEGER NOT NULL DEFAULT 0;

-- Mail that has left the user's inbox: archived, filed or deleted.
CREATE TABLE put_away (record INTEGER PRIMARY KEY REFERENCES records ON DELETE CASCADE);

-- The mail of a card that is still open is read, however old it is.
INSERT OR IGNORE INTO unread SELECT id, time FROM prose WHERE 'r' || id IN (
    SELECT cited.value FROM cards, json_each(proposal, '$.evidence') cited
    WHERE proposer IN ('mail', 'sent mail') AND status IN ('waiting', 'failed', 'snoozed', 'muted'));
