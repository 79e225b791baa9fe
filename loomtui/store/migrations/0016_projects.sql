-- A project is a name. What has none is general, and belongs with every project.
ALTER TABLE claims ADD COLUMN project TEXT;
ALTER TABLE sources ADD COLUMN project TEXT;
ALTER TABLE conversations ADD COLUMN project TEXT;
CREATE INDEX claims_project ON claims (project) WHERE project IS NOT NULL;
CREATE INDEX sources_project ON sources (project) WHERE project IS NOT NULL;

-- A claim that named one project now belongs to it. Its topic stays as it is, so its status does too.
UPDATE claims SET project = named.name
FROM (
    SELECT m.claim, min(lower(e.name)) AS name FROM mentions m JOIN entities e ON e.id = m.entity
    WHERE e.kind = 'project' GROUP BY m.claim HAVING count(*) = 1
) AS named
WHERE named.claim = claims.id AND named.name NOT GLOB '*[^ -~]*';
