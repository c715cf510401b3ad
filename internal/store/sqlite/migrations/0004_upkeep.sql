-- +goose Up

CREATE INDEX runs_failed ON runs (name, end_time, key) WHERE removal = 0 AND status IN ('FAILED', 'TIMED_OUT');

-- A task type that holds a colon gets a mark in its queue's name, which tells it from a domain.
UPDATE work SET queue = CASE WHEN work.queue = t.type THEN ':' ELSE substr(work.queue, 1, length(work.queue) - length(t.type)) END || char(1) || t.type
FROM tasks t
WHERE work.queue LIKE '%:%' AND substr(work.queue, 1, 1) <> char(1) AND t.run = work.run AND t.n = work.n AND t.type LIKE '%:%';

-- A blob with a size holds a manifest: the list of its pieces, of which the larger ones are parts.
-- A run stores each part once, for as long as any of its blobs uses it.
ALTER TABLE blobs ADD COLUMN size INTEGER NOT NULL DEFAULT 0;
CREATE TABLE parts (
    run  INTEGER NOT NULL,
    hash BLOB NOT NULL,
    uses INTEGER NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (run, hash)
);

-- A registered definition's plan is shared. Any other is stored for each run that uses it, and goes with that run.
ALTER TABLE plans ADD COLUMN shared INTEGER NOT NULL DEFAULT 0;
CREATE TABLE own_plans (
    run    INTEGER NOT NULL,
    hash   TEXT NOT NULL,
    source BLOB NOT NULL,
    PRIMARY KEY (run, hash)
);

-- Earlier plans may be of either kind. Each stays where it is for as long as a row without a source names it.
INSERT INTO own_plans (run, hash, source) SELECT run, hash, x'' FROM (
    SELECT key AS run, iif(json_valid(CAST(detail AS TEXT)), CAST(detail AS TEXT) ->> 'plan', '') AS hash FROM runs
    UNION SELECT run, iif(json_valid(CAST(detail AS TEXT)), CAST(detail AS TEXT) ->> 'plan', '') FROM tasks
    UNION SELECT run, iif(json_valid(CAST(detail AS TEXT)), CAST(detail AS TEXT) ->> 'shape', '') FROM tasks
    UNION SELECT run, iif(json_valid(CAST(body AS TEXT)), CAST(body AS TEXT) ->> 'plan', '') FROM items WHERE kind = 'skill'
) uses WHERE hash <> '';
CREATE INDEX own_plans_by_hash ON own_plans (hash) WHERE hash <> '';
DELETE FROM plans WHERE NOT EXISTS (SELECT 1 FROM own_plans WHERE own_plans.hash = plans.hash AND own_plans.hash <> '');

-- The runs whose data an entry holds, and what is left of its body once one is removed. If nothing is, the entry goes too.
CREATE TABLE entry_owners (
    id      TEXT NOT NULL,
    kind    TEXT NOT NULL,
    run     INTEGER NOT NULL,
    remains BLOB NOT NULL,
    PRIMARY KEY (id, kind, run)
) WITHOUT ROWID;
CREATE INDEX entry_owners_by_run ON entry_owners (run + 0);
INSERT INTO entry_owners (id, kind, run, remains) SELECT id, kind, run, x'' FROM entries WHERE kind = 'delivery' AND run <> 0;

-- Logs of tasks that no present run has.
DELETE FROM logs WHERE NOT EXISTS (SELECT 1 FROM runs WHERE runs.key = logs.run AND runs.removal = 0);
