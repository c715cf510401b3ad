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
