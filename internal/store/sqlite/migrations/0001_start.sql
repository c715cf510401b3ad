-- +goose Up

-- A payload column holds JSON, or "#" and the number of a blob. Payloads come last, so that no read steps over them.
CREATE TABLE runs (
    key             INTEGER PRIMARY KEY,
    revision        INTEGER NOT NULL,
    turn_node       INTEGER NOT NULL DEFAULT 0,
    turn_until      INTEGER NOT NULL DEFAULT 0,
    removal         INTEGER NOT NULL,
    aliased         INTEGER NOT NULL,
    version         INTEGER NOT NULL,
    start_time      INTEGER NOT NULL,
    update_time     INTEGER NOT NULL,
    end_time        INTEGER NOT NULL,
    id              TEXT NOT NULL,
    name            TEXT NOT NULL,
    status          TEXT NOT NULL,
    correlation_id  TEXT NOT NULL,
    parent_id       TEXT NOT NULL,
    idempotency_key TEXT NOT NULL,
    classifier      TEXT NOT NULL,
    detail          BLOB NOT NULL,
    input           BLOB NOT NULL,
    output          BLOB NOT NULL,
    variables       BLOB NOT NULL
);
CREATE UNIQUE INDEX runs_by_alias ON runs (id) WHERE aliased = 1;
CREATE INDEX runs_by_name ON runs (name, status, start_time, key, update_time, end_time) WHERE removal < 2;
CREATE INDEX runs_by_start ON runs (status, start_time, key, update_time, end_time, name) WHERE removal < 2;
CREATE INDEX runs_by_update ON runs (status, update_time, key, start_time, end_time, name) WHERE removal < 2;
CREATE INDEX runs_by_end ON runs (status, end_time, key, start_time, update_time, name) WHERE removal < 2;
CREATE INDEX runs_by_correlation ON runs (substr(correlation_id, 1, 200), start_time) WHERE correlation_id <> '';
CREATE INDEX runs_by_parent ON runs (parent_id, start_time) WHERE parent_id <> '';
CREATE INDEX runs_by_idempotency ON runs (substr(idempotency_key, 1, 200), name, status, key + 0) WHERE idempotency_key <> '';

CREATE TABLE tasks (
    run            INTEGER NOT NULL,
    n              INTEGER NOT NULL,
    version        INTEGER NOT NULL,
    fork           INTEGER NOT NULL,
    owed           INTEGER NOT NULL,
    poll_count     INTEGER NOT NULL,
    callback_after INTEGER NOT NULL,
    start_time     INTEGER NOT NULL,
    update_time    INTEGER NOT NULL,
    end_time       INTEGER NOT NULL,
    status         TEXT NOT NULL,
    ending         TEXT NOT NULL,
    ref            TEXT NOT NULL,
    pass           TEXT NOT NULL,
    type           TEXT NOT NULL,
    def_name       TEXT NOT NULL,
    workflow       TEXT NOT NULL,
    worker_id      BLOB NOT NULL,
    detail         BLOB NOT NULL,
    input          BLOB NOT NULL,
    output         BLOB NOT NULL,
    params         BLOB NOT NULL,
    PRIMARY KEY (run, n)
);
CREATE INDEX tasks_by_ref ON tasks (run + 0, ref, pass, n + 0) WHERE ref IS NOT NULL;
CREATE INDEX tasks_open ON tasks (run + 0, n + 0) WHERE ending = '';
CREATE INDEX tasks_owed ON tasks (run + 0, n + 0) WHERE owed = 1;
CREATE INDEX tasks_troubled ON tasks (ending, run + 0, n + 0) WHERE ending <> '' AND ending <> 'COMPLETED';
CREATE INDEX tasks_by_type ON tasks (type, run, n) WHERE type IS NOT NULL;

-- state is 0 for work that waits for its deadline, 1 for ready and 2 for held. n is 0 for a run's own deadline.
-- version is the record's, for as long as the work is ready.
CREATE TABLE work (
    run        INTEGER NOT NULL,
    n          INTEGER NOT NULL,
    state      INTEGER NOT NULL,
    priority   INTEGER NOT NULL,
    since      INTEGER NOT NULL,
    due        INTEGER NOT NULL,
    hold       INTEGER NOT NULL,
    version    INTEGER NOT NULL,
    attempts   INTEGER NOT NULL DEFAULT 0,
    queue      TEXT NOT NULL,
    lane       TEXT NOT NULL,
    limit_name TEXT NOT NULL,
    PRIMARY KEY (run, n)
) WITHOUT ROWID;
CREATE INDEX work_ready ON work (queue, lane, priority DESC, since, run, n) WHERE state = 1;
CREATE INDEX work_held ON work (limit_name) WHERE state = 2 AND limit_name <> '';
CREATE INDEX work_due ON work (due, run, n) WHERE due > 0;

CREATE TABLE handouts (
    name    TEXT NOT NULL,
    at      INTEGER NOT NULL,
    expires INTEGER NOT NULL,
    amount  INTEGER NOT NULL,
    PRIMARY KEY (name, at, expires)
) WITHOUT ROWID;

CREATE TABLE places (
    run         INTEGER PRIMARY KEY,
    capacity    INTEGER NOT NULL,
    waiting     INTEGER NOT NULL,
    place_group TEXT NOT NULL
);
CREATE INDEX places_by_group ON places (place_group, waiting, run + 0);

CREATE TABLE outbox (
    sender   INTEGER NOT NULL,
    seq      INTEGER NOT NULL,
    due      INTEGER NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    body     BLOB NOT NULL,
    PRIMARY KEY (sender, seq)
);
CREATE INDEX outbox_due ON outbox (due, sender, seq) WHERE due > 0;

CREATE TABLE blobs (
    run  INTEGER NOT NULL,
    id   INTEGER NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (run, id)
);

CREATE TABLE plans (
    hash   TEXT NOT NULL PRIMARY KEY,
    source BLOB NOT NULL
);

CREATE TABLE logs (
    id      INTEGER PRIMARY KEY,
    run     INTEGER NOT NULL,
    at      INTEGER NOT NULL,
    task_id TEXT NOT NULL,
    line    BLOB NOT NULL
);
CREATE INDEX logs_by_task ON logs (task_id, at);
CREATE INDEX logs_by_run ON logs (run);

CREATE TABLE polls (
    task_type TEXT NOT NULL,
    domain    TEXT NOT NULL,
    at        INTEGER NOT NULL,
    worker_id BLOB NOT NULL,
    PRIMARY KEY (task_type, domain)
) WITHOUT ROWID;

CREATE TABLE documents (
    kind    TEXT NOT NULL,
    name    TEXT NOT NULL,
    version INTEGER NOT NULL,
    body    BLOB NOT NULL,
    PRIMARY KEY (kind, name, version)
);

CREATE TABLE metadata (
    id       INTEGER PRIMARY KEY,
    revision INTEGER NOT NULL
);
INSERT INTO metadata (id, revision) VALUES (1, 1);
