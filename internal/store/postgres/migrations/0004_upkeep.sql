-- +goose Up

CREATE INDEX runs_failed ON runs (name, end_time, key) WHERE removal = 0 AND status IN ('FAILED', 'TIMED_OUT');

-- A task type that holds a colon gets a mark in its queue's name, which tells it from a domain.
UPDATE work SET queue = CASE WHEN work.queue = t.type THEN ':' ELSE substr(work.queue, 1, length(work.queue) - length(t.type)) END || chr(1) || t.type
FROM tasks t
WHERE work.queue LIKE '%:%' AND substr(work.queue, 1, 1) <> chr(1) AND t.run = work.run AND t.n = work.n AND t.type LIKE '%:%';
