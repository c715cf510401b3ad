-- +goose Up

CREATE TABLE entries (
    id       text COLLATE "C" NOT NULL,
    kind     text COLLATE "C" NOT NULL,
    version  bigint NOT NULL,
    at       bigint NOT NULL,
    due      bigint NOT NULL,
    attempts bigint NOT NULL DEFAULT 0,
    run      bigint NOT NULL,
    topic    text COLLATE "C" NOT NULL,
    subject  text COLLATE "C" NOT NULL,
    source   text COLLATE "C" NOT NULL,
    status   text COLLATE "C" NOT NULL,
    body     bytea NOT NULL,
    PRIMARY KEY (id, kind)
);
CREATE INDEX entries_by_time ON entries (kind, at, id) WHERE at > 0;
CREATE INDEX entries_by_run ON entries (kind, run, at, id) WHERE run <> 0;
CREATE INDEX entries_by_topic ON entries (kind, topic, at, id) WHERE topic <> '';
CREATE INDEX entries_by_subject ON entries (kind, subject, at, id) WHERE subject <> '';
CREATE INDEX entries_by_source ON entries (kind, source, at, id) WHERE source <> '';
CREATE INDEX entries_by_status ON entries (kind, status, at, id) WHERE status <> '';
CREATE INDEX entries_due ON entries (due, id, kind) WHERE due > 0;
