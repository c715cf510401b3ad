-- +goose Up

CREATE INDEX runs_failed ON runs (name, end_time, key) WHERE removal = 0 AND status IN ('FAILED', 'TIMED_OUT');
