-- +goose Up

CREATE INDEX runs_failed ON runs (name, end_time, key) WHERE removal = 0 AND status IN ('FAILED', 'TIMED_OUT');

-- A task type that holds a colon gets a mark in its queue's name, which tells it from a domain.
UPDATE work SET queue = CASE WHEN work.queue = t.type THEN ':' ELSE substr(work.queue, 1, length(work.queue) - length(t.type)) END || chr(1) || t.type
FROM tasks t
WHERE work.queue LIKE '%:%' AND substr(work.queue, 1, 1) <> chr(1) AND t.run = work.run AND t.n = work.n AND t.type LIKE '%:%';

-- A blob with a size holds a manifest: the list of its pieces, of which the larger ones are parts.
-- A run stores each part once, for as long as any of its blobs uses it.
ALTER TABLE blobs ADD COLUMN size bigint NOT NULL DEFAULT 0;
CREATE TABLE parts (
    run  bigint NOT NULL,
    hash bytea NOT NULL,
    uses bigint NOT NULL,
    data bytea NOT NULL,
    PRIMARY KEY (run, hash)
);

-- A registered definition's plan is shared. Any other is stored for each run that uses it, and goes with that run.
ALTER TABLE plans ADD COLUMN shared bigint NOT NULL DEFAULT 0;
CREATE TABLE own_plans (
    run    bigint NOT NULL,
    hash   text COLLATE "C" NOT NULL,
    source bytea NOT NULL,
    PRIMARY KEY (run, hash)
);

-- Earlier plans may be of either kind. Each stays where it is for as long as a row without a source names it.
INSERT INTO own_plans (run, hash, source) SELECT run, hash, '' FROM (
    SELECT key AS run, substring(encode(detail, 'escape') FROM '"plan":"([^"]+)"') AS hash FROM runs
    UNION SELECT run, substring(encode(detail, 'escape') FROM '"plan":"([^"]+)"') FROM tasks
    UNION SELECT run, substring(encode(detail, 'escape') FROM '"shape":"([^"]+)"') FROM tasks
    UNION SELECT run, substring(encode(body, 'escape') FROM '"plan":"([^"]+)"') FROM items WHERE kind = 'skill'
) uses WHERE hash <> '';
CREATE INDEX own_plans_by_hash ON own_plans (hash) WHERE hash <> '';
DELETE FROM plans WHERE NOT EXISTS (SELECT 1 FROM own_plans WHERE own_plans.hash = plans.hash AND own_plans.hash <> '');

-- The runs whose data an entry holds, and what is left of its body once one is removed. If nothing is, the entry goes too.
CREATE TABLE entry_owners (
    id      text COLLATE "C" NOT NULL,
    kind    text COLLATE "C" NOT NULL,
    run     bigint NOT NULL,
    remains bytea NOT NULL,
    PRIMARY KEY (id, kind, run)
);
CREATE INDEX entry_owners_by_run ON entry_owners ((run + 0));
INSERT INTO entry_owners (id, kind, run, remains) SELECT id, kind, run, '' FROM entries WHERE kind = 'delivery' AND run <> 0;

-- Logs of tasks that no present run has.
DELETE FROM logs WHERE NOT EXISTS (SELECT 1 FROM runs WHERE runs.key = logs.run AND runs.removal = 0);
