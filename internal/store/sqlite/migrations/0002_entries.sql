-- +goose Up

CREATE TABLE entries (
    id       TEXT NOT NULL,
    kind     TEXT NOT NULL,
    version  INTEGER NOT NULL,
    at       INTEGER NOT NULL,
    due      INTEGER NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    run      INTEGER NOT NULL,
    topic    TEXT NOT NULL,
    subject  TEXT NOT NULL,
    source   TEXT NOT NULL,
    status   TEXT NOT NULL,
    body     BLOB NOT NULL,
    PRIMARY KEY (id, kind)
);
CREATE INDEX entries_by_time ON entries (kind, at, id) WHERE at > 0;
CREATE INDEX entries_by_run ON entries (kind, run, at, id) WHERE run <> 0;
CREATE INDEX entries_by_topic ON entries (kind, topic, at, id) WHERE topic <> '';
CREATE INDEX entries_by_subject ON entries (kind, subject, at, id) WHERE subject <> '';
CREATE INDEX entries_by_source ON entries (kind, source, at, id) WHERE source <> '';
CREATE INDEX entries_by_status ON entries (kind, status, at, id) WHERE status <> '';
CREATE INDEX entries_due ON entries (due, id, kind) WHERE due > 0;
