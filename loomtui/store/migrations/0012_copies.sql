-- Notes made from one template share passages, so a passage is looked up within its own source.
DROP INDEX records_fingerprint;
CREATE INDEX records_fingerprint ON records (fingerprint, source);
