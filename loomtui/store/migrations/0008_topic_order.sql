-- A new claim finds its neighbours on a topic without reading the whole topic.
DROP INDEX claims_topic;
CREATE INDEX claims_topic ON claims (topic, voice, valid_from);
CREATE INDEX claims_displacing ON claims (topic, voice, valid_from) WHERE accepted AND NOT contests;
CREATE INDEX claims_live ON claims (topic, accepted, valid_from) WHERE status IN ('active', 'disputed', 'proposed');
CREATE INDEX claims_restated ON claims (topic, restated) WHERE restated IS NOT NULL;
DROP INDEX claims_fingerprint;
CREATE INDEX claims_fingerprint ON claims (fingerprint, status, topic);
